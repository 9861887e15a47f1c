"""How COMBINATION looks to people."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from arena.games.display import Display, Line, Span

if TYPE_CHECKING:
    from arena.games.combination.rules import CombinationState

_PLACING = (
    "Place any card that is the last digit of the sum of the two cards on either side of a "
    "position (0 counts as 10; a corner uses its two neighbours). "
)
_TAKING = (
    "A card covers its own colour, and removes the other: the opponent's colour scores its value, "
    "and yours goes into your hand. "
)
_ENDING = (
    "Who cannot place misses the turn. The hand ends with either player's last card, or when "
    "neither can place."
)
_RULES = {
    "combination": _PLACING + _TAKING + _ENDING,
    "combination-turnover": (
        f"{_PLACING}{_TAKING}Who cannot place may pass, or turn a position face down, out of play. "
        "The hand ends when neither can place."
    ),
    "combination-piles": f"{_PLACING}On the opponent's colour, it scores the whole pile. {_ENDING}",
}
_CARD = re.compile(r"(\b\d+[RB]\b)")
_CARD_STYLES = {"R": "bold red", "B": "bold blue"}  # blue shows on any background; black does not


class CombinationDisplay(Display["CombinationState"]):
    starter = "combination"
    legend = "> is the last move, +1 a card beneath, and ## face down."

    def rules_help(self) -> str:
        return _RULES.get(self.game.name) or super().rules_help()

    def read_move(self, typed: str) -> str:
        """`10b b3` serves for `10B@b3`."""
        return typed if "@" in typed else "@".join(typed.split())

    def read_deal(self, cards: list[str]) -> str:
        """A spreadsheet's row has forty cells, and no slashes."""
        if "/" not in cards and len(cards) == 40:
            cards = [*cards[:16], "/", *cards[16:28], "/", *cards[28:]]
        return " ".join(cards)

    def styled(self, text: str) -> Line:
        return [
            Span(piece, _CARD_STYLES[piece[-1]] if _CARD.fullmatch(piece) else "")
            for piece in _CARD.split(text)
        ]

    def draw(self, state: "CombinationState", names: Sequence[str]) -> list[Line]:
        lines = [[Span("   " + "".join(f"{column:>4}    " for column in "abcd").rstrip(), "dim")]]
        lines += [self._draw_row(state, row) for row in range(4)]
        width = max(map(len, names))
        for seat, hand in enumerate(state.hands):
            colour = "red" if state.colours[seat] == "R" else "black"
            heading = Span(f"{names[seat]:{width}}  {colour:5} {state.scores[seat]:3} points  ")
            lines.append([heading, *self.styled(" ".join(map(str, hand)) or "no cards")])
        return lines

    def frame(self, state: "CombinationState") -> dict[str, Any]:
        frame: dict[str, Any] = {
            "piles": "/".join([" ".join(map(str, pile)) for pile in state.piles]),
            "hands": [" ".join(map(str, hand)) for hand in state.hands],
            "colours": "".join(state.colours),
        }
        if state.history:
            frame["at"] = state.history[-1].position
        if state.face_down:
            frame["down"] = sorted(state.face_down)
        return frame

    def _draw_row(self, state: "CombinationState", row: int) -> Line:
        last_move = state.history[-1].position if state.history else None
        line = [Span(f"{row + 1}  ", "dim")]
        for at in range(4 * row, 4 * row + 4):
            pile = state.piles[at]
            top = "##" if at in state.face_down else str(pile[-1])
            below = f"+{len(pile) - 1}" if len(pile) > 1 else ""
            line += [*self.styled(f"{'>' * (at == last_move) + top:>5}"), Span(f"{below:3}", "dim")]
        return line

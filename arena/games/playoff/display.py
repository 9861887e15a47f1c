"""How PLAY-OFF looks to people."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from arena.games.display import Display, Line, Span

if TYPE_CHECKING:
    from arena.games.playoff.rules import PlayoffState

_SUMS = "Add a card that is the last digit of the sum of the row's last two or last three cards"
_SCORING = (
    " (0 counts as 10). The first who cannot play loses the hand. The other plays on while able, "
    "and scores one player's number of cards played times the other's."
)
_PRIVILEGE = " That is your privilege. When it is your only play, you may 'stop' instead."
_RULES = {
    "playoff": _SUMS + _SCORING,
    "playoff-match": f"{_SUMS}{_SCORING} Once a hand you may match the last card.{_PRIVILEGE}",
    "playoff-difference": (
        f"{_SUMS}{_SCORING} Once a match you may play the last two cards' difference.{_PRIVILEGE}"
    ),
    "playoff-sum-or-difference": (
        "Add a card that is the last digit of the sum, or the difference, of the row's last two "
        f"cards{_SCORING}"
    ),
}


class PlayoffDisplay(Display["PlayoffState"]):
    starter = "playoff"

    def rules_help(self) -> str:
        return _RULES.get(self.game.name) or super().rules_help()

    def read_deal(self, cards: list[str]) -> str:
        return " ".join(cards)

    def draw(self, state: "PlayoffState", names: Sequence[str]) -> list[Line]:
        width = max(len(name) for name in (*names, "Row"))
        lines = [[Span(f"{'Row':{width}}  "), *self.draw_in_one_line(state)]]
        for name, hand, privilege in zip(names, state.hands, state.privileges, strict=True):
            cards = (str(card) if card in hand else "·" * len(str(card)) for card in range(1, 11))
            held = Span(" ".join(cards), "green")
            lines.append([Span(f"{name:{width}}  "), held, Span("  + privilege" * privilege)])
        return lines

    def draw_in_one_line(self, state: "PlayoffState") -> Line:
        """The last three cards, which decide the next move, are in brackets."""
        earlier = "".join(f"{card} " for card in state.row[:-3])
        return [Span(earlier, "dim"), Span("[{} {} {}]".format(*state.row[-3:]), "bold cyan")]

    def frame(self, state: "PlayoffState") -> dict[str, Any]:
        frame: dict[str, Any] = {"row": state.row, "hands": state.hands}
        if state.history and state.history[-1] != "stop":
            frame["at"] = len(state.row) - 1
        if state.game.has_privilege:
            frame["privileges"] = state.privileges
        return frame

"""Positions in a terminal, with cards that are coloured but also read without colour."""

import re
from collections.abc import Sequence

from rich.text import Text

from arena.games.combination import CombinationState
from arena.games.interface import State
from arena.games.playoff import PlayoffState
from arena.text import printable

LAYOUT_KEY = "> is the last move, +1 a card beneath, and ## face down."
_CARD_STYLES = {"R": "bold red", "B": "bold blue"}
_CARD = re.compile(r"\b\d+([RB])\b")


def coloured(text: str) -> Text:
    """With COMBINATION's cards in their colours. Black is drawn blue, to show on any background."""
    styled = Text(text)
    for card in _CARD.finditer(text):
        styled.stylize(_CARD_STYLES[card[1]], *card.span())
    return styled


def draw(state: State, names: Sequence[str], placed: int | None = None) -> Text:
    """The table, and each player's cards. `placed` is a COMBINATION position to point out."""
    width = max(len(name) for name in (*names, "Row"))
    if isinstance(state, PlayoffState):
        lines = [Text(f"{'Row':{width}}  ") + draw_row(state)]
        for seat, hand in enumerate(state.hands):
            cards = " ".join(
                str(card) if card in hand else "·" * len(str(card)) for card in range(1, 11)
            )
            privilege = "  + privilege" * state.privileges[seat]
            lines.append(Text.assemble(f"{names[seat]:{width}}  ", (cards, "green"), privilege))
    elif isinstance(state, CombinationState):
        lines = _layout(state, placed)
        for seat, held in enumerate(state.hands):
            colour = "red" if state.colours[seat] == "R" else "black"
            heading = f"{names[seat]:{width}}  {colour:5} {state.scores[seat]:3} points  "
            lines.append(Text(heading) + coloured(" ".join(map(str, held)) or "no cards"))
    else:
        lines = [Text(printable(str(state), keep="\n"))]
    return Text("\n").join(lines)


def draw_row(state: PlayoffState) -> Text:
    """The last three cards, which decide the next move, are in brackets."""
    row = state.row
    earlier = "".join(f"{card} " for card in row[:-3])
    return Text.assemble((earlier, "dim"), ("[{} {} {}]".format(*row[-3:]), "bold cyan"))


def _layout(state: CombinationState, placed: int | None) -> list[Text]:
    lines = [Text("   " + "".join(f"{column:>4}    " for column in "abcd").rstrip(), "dim")]
    for row in range(4):
        line = Text.assemble((f"{row + 1}  ", "dim"))
        for at in range(4 * row, 4 * row + 4):
            pile = state.piles[at]
            top = "##" if at in state.face_down else str(pile[-1])
            below = f"+{len(pile) - 1}" if len(pile) > 1 else ""
            line += coloured(f"{'>' * (at == placed) + top:>5}")
            line.append(f"{below:3}", "dim")
        line.rstrip()
        lines.append(line)
    return lines

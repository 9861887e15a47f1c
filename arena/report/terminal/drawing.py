"""Positions in a terminal, with cards that are coloured but also read without colour."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from arena.games.display import Line, display_of
from arena.games.interface import Game, State


def as_text(line: Line) -> Text:
    text = Text.assemble(*line)
    text.rstrip()
    return text


def coloured(game: Game, text: str) -> Text:
    return as_text(display_of(game).styled(text))


def draw(state: State, names: Sequence[str]) -> Text:
    """The table, and each player's cards."""
    return Text("\n").join(map(as_text, display_of(state.game).draw(state, names)))


def key_to(game: Game) -> Table:
    """The rules and the notation, with the marks that only a terminal uses."""
    display = display_of(game)
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    for term, meaning in display.key().items():
        table.add_row(Text(term), Text(meaning))
    if display.legend:
        table.add_row("Marks", Text(display.legend))
    return table

"""Positions in a terminal, with cards that are coloured but also read without colour."""

from collections.abc import Sequence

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

"""For Pig: rolls until the pot is 20, where another roll stands to lose as much as it gains."""

from typing import Any

PLAY_VERSION = 1  # in an installed copy, raise this whenever you change how it plays
GAMES = ["pig"]


def play(state: Any) -> str:
    return "hold" if state.pot >= 20 else "roll"

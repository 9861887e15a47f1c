"""For the prisoner's dilemma: cooperates at first, and then does what the opponent did last."""

from typing import Any

PLAY_VERSION = 1  # in an installed copy, raise this whenever you change how it plays
GAMES = ["prisoners-dilemma"]


def play(state: Any) -> object:
    return state.theirs[-1] if state.theirs else "cooperate"

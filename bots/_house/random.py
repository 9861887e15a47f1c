"""Plays any legal move."""

import random

from arena import State

PLAY_VERSION = 1  # in an installed copy, raise this whenever you change how it plays


def play(state: State) -> object:
    return random.choice(state.legal_moves)

"""Plays any legal move."""

import random

from arena import State


def play(state: State) -> object:
    return random.choice(state.legal_moves)

"""Looks one move ahead: takes the most points, then leaves the opponent the fewest replies."""

import random
from typing import Any

from arena import CHANCE, State

PLAY_VERSION = 1  # in an installed copy, raise this whenever you change how it plays
MOST_OUTCOMES = 1000  # of a draw that there is time to weigh


def lead(state: Any, me: int, draws: int = 1) -> float:
    """Where chance is to move, the mean over its next draw."""
    if not draws or state.player != CHANCE or not 0 < len(state.legal_moves) <= MOST_OUTCOMES:
        return float(state.scores[me] - state.scores[1 - me])
    moves = state.legal_moves
    chances = getattr(state, "chances", None) or [1 / len(moves)] * len(moves)
    leads = [lead(state.apply(move), me, draws - 1) for move in moves]
    return sum([float(chance) * each for chance, each in zip(chances, leads, strict=True)])


def play(state: State) -> object:
    me = state.player
    options = [(move, state.apply(move)) for move in state.legal_moves]
    has_luck = CHANCE in [after.player for _, after in options]  # whose draws are no replies

    def appeal(option: tuple[object, State]) -> tuple[float, int, float]:
        after = option[1]
        choices = 0 if has_luck else len(after.legal_moves)
        return lead(after, me), choices if after.player == me else -choices, random.random()

    return max(options, key=appeal)[0]

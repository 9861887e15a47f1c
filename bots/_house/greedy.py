"""Looks one move ahead: takes the most points, then leaves the opponent the fewest replies."""

import random

from arena import State

PLAY_VERSION = 1  # in an installed copy, raise this whenever you change how it plays


def play(state: State) -> object:
    me = state.player

    def appeal(move: object) -> tuple[int, int, float]:
        after = state.apply(move)
        choices = len(after.legal_moves)
        return (
            after.scores[me] - after.scores[1 - me],
            choices if after.player == me else -choices,
            random.random(),
        )

    return max(state.legal_moves, key=appeal)

"""For liar's dice: counts its own dice, and makes the bid or call likeliest to be right."""

import random
from functools import cache
from math import comb
from typing import Any

PLAY_VERSION = 1  # in an installed copy, raise this whenever you change how it plays
GAMES = ["liars-dice"]


@cache
def at_least(count: int, dice: int) -> float:
    """The probability that so many of these unseen dice show one given face."""
    ways: int = sum(comb(dice, hits) * 5 ** (dice - hits) for hits in range(count, dice + 1))
    return ways / int(6**dice)


def play(state: Any) -> object:
    unseen = len(state.dice) * (state.players - 1)

    def truth(bid: str) -> float:
        count, face = map(int, bid.split("x"))
        return at_least(max(0, count - state.dice.count(face)), unseen)

    def appeal(move: str) -> tuple[float, float]:
        return 1 - truth(state.bids[-1]) if move == "liar" else truth(move), random.random()

    return max(state.legal_moves, key=appeal)

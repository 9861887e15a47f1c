"""Pairs bots with like scores, and never twice until all have met.

A bye is a meeting with an extra, empty place, so no bot has two before all have had one. No
matching library is used: a new version of one could break ties otherwise, and change a seed's
matches.
"""

from collections.abc import Sequence
from itertools import islice
from random import Random
from typing import Any

import numpy as np

from arena.pairing.by_results import OneMatchEach, Pair
from arena.referee.record import DRAW

_CONSIDERED = 8  # the opponents that are looked at for each bot


class Swiss(OneMatchEach):
    def __init__(self, entrants: Sequence[int], rounds: int, rng: Random) -> None:
        super().__init__(entrants, rounds)
        self._rng, self._bots = rng, len(entrants)
        self._size = self._bots + self._bots % 2
        self._scores = [0] * self._size  # wins less losses
        self._met: list[set[int]] = [set() for _ in range(self._size)]
        self._lots = rng.sample(range(self._size), self._size)
        self._unused: list[int] = []

    def learn(self, results: list[tuple[int, int, int]]) -> None:
        for *players, outcome in results:
            for seat, bot in enumerate(players):
                self._scores[bot] += 1 if outcome == seat else 0 if outcome == DRAW else -1

    def choose(self) -> list[Pair]:
        if self._size > self._bots:  # so that the bye goes to one of the lowest
            self._scores[-1] = min(self._scores[:-1]) - 1
        # While each has met fewer than half of the others, a round with no rematch always exists.
        # Past that, pairing freely could leave none, so the rounds come from a round robin's.
        pairs = self._freely() if 2 * self.last_round <= self._size else self._from_a_round_robin()
        return [pair for pair in pairs if max(pair) < self._bots]

    def _freely(self) -> list[Pair]:
        """From the top down, each takes the best of the next few that it has not met."""
        waiting = sorted(
            range(self._size), key=lambda bot: (-self._scores[bot], self._rng.random())
        )
        pairs: list[Pair] = []
        stranded = []
        while waiting:
            bot = waiting.pop(0)
            new = islice((other for other in waiting if other not in self._met[bot]), _CONSIDERED)
            if (other := min(new, key=lambda other: self._cost(bot, other), default=None)) is None:
                stranded.append(bot)
            else:
                waiting.remove(other)
                pairs.append((bot, other))
        for one, other in zip(stranded[::2], stranded[1::2], strict=True):
            self._split_a_pair(pairs, one, other)
        for one, other in pairs:
            self._met[one].add(other)
            self._met[other].add(one)
        return pairs

    def _split_a_pair(self, pairs: list[Pair], one: int, other: int) -> None:
        """Two that have met take one each from the lowest pair that allows it. One always does."""
        at, a, b = next(
            (at, a, b)
            for at in reversed(range(len(pairs)))
            for a, b in (pairs[at], pairs[at][::-1])
            if a not in self._met[one] and b not in self._met[other]
        )
        pairs[at : at + 1] = [(a, one), (b, other)]

    def _from_a_round_robin(self) -> list[Pair]:
        """Of the rounds of the circle method that are left, the one that pairs most nearly."""
        circle = self._size - 1
        self._unused = self._unused or list(range(circle))
        turns, reach = np.array(self._unused)[:, None], np.arange(self._size // 2)
        one, other = (turns + reach) % circle, (turns - reach) % circle
        other[:, 0] = circle  # the place that stays still
        lots, scores = np.array(self._lots), np.array(self._scores)
        one, other = lots[one], lots[other]
        seats = np.array([*self.seats, 0])
        costs = np.abs(scores[one] - scores[other]) + _clash(seats[one], seats[other])
        best = int(costs.sum(axis=1).argmin())
        del self._unused[best]
        return list(zip(one[best].tolist(), other[best].tolist(), strict=True))

    def _cost(self, one: int, other: int) -> int:
        seats = [self.seats[bot] if bot < self._bots else 0 for bot in (one, other)]
        return int(abs(self._scores[one] - self._scores[other]) + _clash(*seats))


def _clash(one: Any, other: Any) -> Any:
    """The cost of pairing two that are both due the same seat, as numbers or as arrays."""
    return (one * other > 0) * (one * other) ** 2 * 2

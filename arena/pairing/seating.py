"""Who shares a table in a round robin, and in what order. With two seats, a table is a pair.

What is drawn here decides a seed's matches, so it must never change.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, permutations
from random import Random

import numpy as np

from arena.pairing.seeds import derive
from arena.store.settings import has_every_table, patterns_for

Table = tuple[int, ...]
STRETCH = 120  # rounds for which drawn tables stay together
_MOST_TRIES = 8000  # at moving one member of a pattern, so that the search is short


def tables(
    bots: Sequence[int], runners: Sequence[int], seats: int, lots: Sequence[int]
) -> Iterator[Table]:
    """One round's. If they are drawn, `lots` has a number for each entry, which decides them."""
    size, wanted = len(bots), set(runners)
    if has_every_table(size, len(runners), seats):
        everyone = tuple(bots) * (seats // size)  # if there are too few, each takes several seats
        every = (everyone + rest for rest in combinations(bots, seats % size))
        return (table for table in every if not wanted or not wanted.isdisjoint(table))
    if runners:
        return (table for runner in runners for table in _gauntlet(runner, bots, seats, lots))
    circle = sorted(bots, key=lots.__getitem__)
    return (
        tuple([circle[(place + turn) % size] for place in pattern])
        for pattern in _patterns(size, seats)
        for turn in range(size)
    )


def filled(table: Table, runners: Sequence[int], seats: int) -> Table:
    """Its gauntlet takes any seats that are left."""
    if len(table) == seats:
        return table
    return table + (next(bot for bot in table if bot in runners),) * (seats - len(table))


def _gauntlet(runner: int, bots: Sequence[int], seats: int, lots: Sequence[int]) -> Iterator[Table]:
    """It joins each run of neighbours in a circle of the others."""
    others = (bot for bot in bots if bot != runner)
    circle = sorted(others, key=lambda bot: derive(lots[runner], lots[bot]))
    twice = circle * 2
    return ((runner, *twice[at : at + seats - 1]) for at in range(len(circle)))


@cache
def _patterns(size: int, seats: int) -> list[list[int]]:
    """Sets of places on a circle, in which each distance between two comes up about as often.

    Turned to every position, they give each bot as many tables, and each pair its distance's count.
    """
    rng = Random(0)
    while True:
        patterns = _search(size, seats, rng)
        turned = {
            frozenset((place - first) % size for place in pattern)
            for pattern in patterns
            for first in pattern
        }
        if len(turned) == seats * len(patterns):  # or some table would come up twice
            return patterns


def _search(size: int, seats: int, rng: Random) -> list[list[int]]:
    circle = np.arange(size)
    met = np.zeros(size, np.int64)  # by distance, either way round

    def count(place: int, others: list[int], change: int) -> None:
        for other in others:
            met[place - other] += change
            met[other - place] += change

    def add_best(pattern: list[int]) -> None:
        """The place that adds least to the sum of the squares of the counts."""
        others = np.array(pattern)
        midway = np.bincount((others[:, None] + others).ravel() % size, minlength=size)
        costs = 2 * met[circle - others[:, None]].sum(axis=0) + midway[2 * circle % size]
        costs[others] = costs.max() + 1
        best = np.flatnonzero(costs == costs.min())
        count(place := int(best[int(rng.random() * len(best))]), pattern, 1)
        pattern.append(place)

    patterns = [[0] for _ in range(patterns_for(size, seats))]
    for pattern in patterns * (seats - 1):
        add_best(pattern)
    for attempt in range(_MOST_TRIES):
        if np.ptp(met[1:]) <= 1:
            break
        pattern = patterns[attempt % len(patterns)]
        count(pattern.pop(int(rng.random() * seats)), pattern, -1)
        add_best(pattern)
    return patterns


@cache
def orders(seats: int) -> list[Table]:
    """Every order of a table, in sets of `seats` in which each bot has each place once.

    A set is a Williams square, so a bot's neighbours change within it too.
    """
    zigzag = [(place + 1) // 2 * (1 if place % 2 else -1) for place in range(seats)]
    rings = sorted(((0, *rest) for rest in permutations(range(1, seats))), key=derive)
    return [
        tuple([ring[(step + turn) % seats] for step in zigzag])
        for ring in rings
        for turn in range(seats)
    ]

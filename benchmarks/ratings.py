"""Simulations with known strengths: do the intervals and the duel keep their word?"""

from collections.abc import Iterator
from itertools import combinations, product
from math import sqrt
from random import Random

import numpy as np

from arena.ratings.elo import CONFIDENCE, estimate
from arena.ratings.sequential import (
    NOT_STRONGER,
    STRONGER,
    UNDECIDED,
    Hypotheses,
    SequentialTest,
    expected_score,
)
from benchmarks.bench import Figure

_ELO = np.array([-70.0, -30, 0, 0, 30, 70])  # the middle two are copies of one bot
_RUNS, _DUELS = 1000, 2000


def intervals() -> Iterator[Figure]:
    pairs = np.array(list(combinations(range(len(_ELO)), 2)))
    scores = np.array([expected_score(_ELO[a] - _ELO[b]) for a, b in pairs])
    rng = np.random.default_rng(1)
    for draws, rounds in product((0.0, 0.6), (20, 100, 500)):
        held = told_apart = 0.0
        for seed in range(_RUNS):
            # Half of a deal's matches share their luck, as a deal that suits a style would make.
            luck = rng.random((rounds, len(pairs)))
            luck = np.where(rng.random(luck.shape) < 0.5, rng.random((rounds, 1)), luck)
            won = ((luck < scores - draws / 2) / 2 + (luck < scores + draws / 2) / 2).astype(float)
            strengths = estimate(len(_ELO), pairs, won, 1 - won, seed)
            low, high = strengths.intervals()
            held += float(np.mean((low <= _ELO) & (high >= _ELO))) / _RUNS
            told_apart += (abs(strengths.chance_stronger(2, 3) - 0.5) >= CONFIDENCE - 0.5) / _RUNS
        setting = f"{rounds} rounds, {draws:.0%} draws"
        yield Figure(f"{setting}: truth held", f"{held:.1%}", "93–97%", 0.93 <= held <= 0.97)
        rare = 0.03 <= told_apart <= 0.07
        yield Figure(f"{setting}: copies called different", f"{told_apart:.1%}", "3–7%", rare)


def duels() -> Iterator[Figure]:
    rng, test = Random(1), Hypotheses()
    cases = ((test.elo0, STRONGER, test.alpha), (test.elo1, NOT_STRONGER, test.beta))
    for draws, (elo, wrong, rate) in product((0.0, 0.6, 0.9), cases):
        score, errors, matches = expected_score(elo), 0, 0
        odds = [1 - score - draws / 2, draws, score - draws / 2]
        for _ in range(_DUELS):
            duel = SequentialTest(test)
            while duel.verdict == UNDECIDED:
                duel.add(rng.choices(range(3), odds)[0])
            errors += duel.verdict == wrong
            matches += duel.matches
        noise = 1.96 * sqrt(rate * (1 - rate) / _DUELS)
        yield Figure(
            f"a true gap of {elo:g} Elo, {draws:.0%} draws: called {wrong}",
            f"{errors / _DUELS:.1%}, after {matches / _DUELS:.0f} matches on average",
            f"≤ {rate:.0%} ± {noise:.0%}",
            errors / _DUELS <= rate + noise,
        )

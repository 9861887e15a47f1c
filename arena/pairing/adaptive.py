"""Spends the matches where the order is in doubt: between bots whose ratings are close."""

from collections import Counter
from collections.abc import Sequence
from random import Random

import numpy as np

from arena.pairing.by_results import OneMatchEach, Pair
from arena.ratings import whole_run
from arena.referee.record import DRAW, VOID

# Each rating is blurred by its own uncertainty, and by at least this, before neighbours are paired.
LEAST_BLUR = 1.25  # about 60 Elo
# This share of the bots meets at random, which holds the scale together and exposes circles.
FAR_SHARE = 0.1


class Adaptive(OneMatchEach):
    def __init__(self, entrants: Sequence[int], rounds: int, rng: Random) -> None:
        super().__init__(entrants, rounds)
        self._rng = rng
        self._records: dict[Pair, list[int]] = {}  # the lower bot's wins, draws and losses
        self._means = np.full(len(entrants), whole_run.MU)
        self._blurs = [whole_run.SIGMA] * len(entrants)
        self._byes: Counter[int] = Counter()

    def learn(self, results: list[tuple[int, int, int]]) -> None:
        for first, second, outcome in results:
            if outcome != VOID:
                record = self._records.setdefault((min(first, second), max(first, second)), [0] * 3)
                lower_won = outcome == int(second < first)
                record[1 if outcome == DRAW else 0 if lower_won else 2] += 1
        pairs = sorted(self._records)
        records = np.array([self._records[pair] for pair in pairs], float).reshape(-1, 3)
        draws = whole_run.draw_probability(records)
        fit = whole_run.fit(
            len(self.entrants), np.array(pairs, np.intp), records, draws, self._means
        )
        self._means, self._blurs = fit.means, np.maximum(fit.sigmas, LEAST_BLUR).tolist()

    def choose(self) -> list[Pair]:
        rng, bots = self._rng, list(range(len(self.entrants)))
        rng.shuffle(bots)
        if len(bots) % 2:
            bots.remove(resting := min(bots, key=self._byes.__getitem__))
            self._byes[resting] += 1
        far = 2 * int(FAR_SHARE * len(bots) / 2 + rng.random())
        means = self._means.tolist()
        bots[far:] = sorted(bots[far:], key=lambda bot: rng.gauss(means[bot], self._blurs[bot]))
        return list(zip(bots[::2], bots[1::2], strict=True))

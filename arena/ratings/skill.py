"""TrueSkill: its model fitted to a whole run at once, or updated one match at a time.

The ratings are the posterior's mode: the skills that best explain every pair's record, given
TrueSkill's usual prior. That prior keeps a spotless record, or a field in parts, finite.
"""

import math
import warnings
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations
from math import sqrt
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np

from arena.ratings.fitting import Floats, Graph, Ints, comparison_weight
from arena.referee.record import DRAW, VOID

MU, SIGMA, BETA = 25.0, 25 / 3, 25 / 6  # TrueSkill's own
_SPREAD = math.sqrt(2) * BETA  # of the gap between two performances; skills are fitted in these
_PRIOR = (_SPREAD / SIGMA) ** 2
_FURTHEST = 30.0  # beyond this the normal's tail underflows
_erfc = np.frompyfunc(math.erfc, 1, 1)


class Fit(NamedTuple):
    means: Floats
    sigmas: Floats  # each as if the others' skills were known


def draw_probability(records: Floats) -> float:
    """The share of draws, kept away from 0 and 1, where the model fails."""
    return round(min(max(float(records[:, 1].sum() / max(records.sum(), 1)), 0.01), 0.95), 4)


def parameters(draws: float) -> dict[str, float]:
    """No drift: unlike a person, a bot is the same at the end of a run as at the start."""
    return {"mu": MU, "sigma": SIGMA, "beta": BETA, "tau": 0.0, "draw_probability": draws}


def fit(bots: int, pairs: Ints, records: Floats, draws: float, guess: Floats | None = None) -> Fit:
    """`records` has a row for each pair: its first bot's wins, draws and losses."""
    graph, margin = Graph(bots, pairs), NormalDist().inv_cdf((1 + draws) / 2)
    start = np.zeros((1, bots)) if guess is None else (guess[None] - MU) / _SPREAD
    skills, stiffness = graph.fit(
        lambda gaps, _: _likelihood(gaps[0], records, margin), _PRIOR, start, 1e-6
    )
    precision = graph.sums(stiffness, stiffness)[0] + _PRIOR
    return Fit(MU + _SPREAD * skills[0], _SPREAD / np.sqrt(precision))


def _likelihood(gaps: Floats, records: Floats, margin: float) -> tuple[Floats, Floats]:
    gaps = np.clip(gaps, -_FURTHEST, _FURTHEST)
    pull, stiffness = np.zeros((2, len(gaps)))
    for counts, sign in ((records[:, 0], 1), (records[:, 2], -1)):
        at = np.flatnonzero(counts)
        lead = sign * gaps[at] - margin
        surprise = _density(lead) / _below(lead)
        pull[at] += sign * counts[at] * surprise
        stiffness[at] += counts[at] * surprise * (surprise + lead)
    at = np.flatnonzero(counts := records[:, 1])
    upper, lower = margin - np.abs(gaps[at]), -margin - np.abs(gaps[at])
    chance = _below(upper) - _below(lower)
    at_upper, at_lower = _density(upper), _density(lower)
    surprise = (at_lower - at_upper) / chance
    pull[at] += np.sign(gaps[at]) * counts[at] * surprise
    bend = (upper * at_upper - lower * at_lower) / chance
    stiffness[at] += counts[at] * (surprise**2 + bend)
    return pull[None], stiffness[None]


def _density(x: Floats) -> Floats:
    density: Floats = np.exp(-x * x / 2) / math.sqrt(2 * math.pi)
    return density


def _below(x: Floats) -> Floats:
    """The normal distribution function, which NumPy lacks."""
    twice: Floats = np.asarray(_erfc(-x / math.sqrt(2)), float)
    return twice / 2


class SkillTable:
    """Gives what `trueskill.rate` gives, and for two seats many times faster."""

    def __init__(self, bots: int, draw_probability: float) -> None:
        # It is slow to import, and its docstrings raise a SyntaxWarning on Python 3.12 and later.
        with warnings.catch_warnings(action="ignore"):
            import trueskill

        self._system = system = trueskill.TrueSkill(**parameters(draw_probability))
        self._margin = trueskill.calc_draw_margin(draw_probability, 2, system)
        self._noise = 2 * system.beta**2
        self._means: list[float] = [system.mu] * bots
        self._variances: list[float] = [system.sigma**2] * bots

    def add(self, players: Sequence[int], outcomes: Sequence[int]) -> None:
        """A match, with `Record.compare` for each pair of its places."""
        seats = len(players)
        if seats == 2:
            self._compare(players[0], players[1], outcomes[0], 1.0)
            return
        compared = list(zip(combinations(range(seats), 2), outcomes, strict=True))
        if VOID not in outcomes:
            beaten_by = [0] * seats
            for places, outcome in compared:
                if outcome != DRAW:
                    beaten_by[places[1 - outcome]] += 1
            with suppress(FloatingPointError):  # an upset across a gulf
                self._rate(players, beaten_by)
                return
        # A forfeit gives no order of the whole table, which is all that TrueSkill can take.
        for (first, second), outcome in compared:
            if players[first] != players[second]:
                self._compare(players[first], players[second], outcome, comparison_weight(seats))

    def _rate(self, players: Sequence[int], ranks: Sequence[int]) -> None:
        """A bot in several seats stands once, at the mean of their ranks."""
        own: dict[int, list[int]] = {}
        for bot, rank in zip(players, ranks, strict=True):
            own.setdefault(bot, []).append(rank)
        means, variances, system = self._means, self._variances, self._system
        before = [(system.create_rating(means[bot], sqrt(variances[bot])),) for bot in own]
        after = system.rate(before, list(map(fmean, own.values())))
        for bot, (rating,) in zip(own, after, strict=True):
            means[bot], variances[bot] = rating.mu, rating.sigma**2

    def _compare(self, first: int, second: int, outcome: int, weight: float) -> None:
        if outcome == 1:
            self.update(second, first, False, weight)
        elif outcome != VOID:
            self.update(first, second, outcome == DRAW, weight)

    def update(self, winner: int, loser: int, drawn: bool, weight: float = 1.0) -> None:
        means, variances, system = self._means, self._variances, self._system
        winner_variance, loser_variance = variances[winner], variances[loser]
        total = self._noise + winner_variance + loser_variance
        spread = sqrt(total)
        lead, margin = (means[winner] - means[loser]) / spread, self._margin / spread
        if drawn:
            v = system.v_draw(lead, margin)
            try:
                w = system.w_draw(lead, margin)
            except FloatingPointError:  # a draw across a gulf; w tends to 1
                w = 1.0
        else:
            v = system.v_win(lead, margin)
            w = v * (v + lead - margin)  # w_win, without its second call of v_win
        if not 0.0 <= w <= 1.0:
            w = min(max(w, 0.0), 1.0)
        v, w = v * weight, w * weight
        means[winner] += winner_variance / spread * v
        means[loser] -= loser_variance / spread * v
        variances[winner] *= 1 - winner_variance / total * w
        variances[loser] *= 1 - loser_variance / total * w

    def means(self) -> list[float]:
        """Shifted so that the field's mean is 25: the first few matches make it wander."""
        shift = self._system.mu - sum(self._means) / max(len(self._means), 1)
        return [mean + shift for mean in self._means]

    def sigmas(self) -> list[float]:
        return [sqrt(variance) for variance in self._variances]

"""TrueSkill's model fitted to a whole run at once, so that the order of its matches is nothing.

The ratings are the posterior's mode: the skills that best explain every pair's record, given
TrueSkill's usual prior. That prior keeps a spotless record, or a field in parts, finite.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from arena.ratings.fitting import Floats, Graph, Ints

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

"""What a ladder needs for tables of any size: mean scores, and how far comparisons go together."""

from math import comb

import numpy as np

from arena.ratings.elo import Z
from arena.ratings.fitting import Floats, Ints
from arena.ratings.scores import student

_STEPS = 25
_IMAGINED = 5  # comparisons of the usual kind, so that a short record says little


def overlap(seats: int, pairs: Floats, lead: Floats, squares: Floats, matches: Floats) -> Floats:
    """For each version, by what factor its comparisons overstate its evidence. It is 1 for two.

    A match compares it with several rivals, and its own luck is in each comparison. Its lead in a
    match is the rivals that it beat less those that beat it. The factor is the variance of that,
    over what independent comparisons would give. It is (seats + 1) / 3 in a random order.
    """
    found = squares - lead**2 / np.maximum(matches, 1)
    independent = pairs - lead**2 / np.maximum(pairs, 1)
    factor = (found + _IMAGINED * (seats + 1) / 3) / (independent + _IMAGINED)
    clipped: Floats = np.clip(factor, 1, seats - 1)
    return clipped


def scores_in_field(
    field: int, tables: Ints, every: Floats, unlike: Floats, widest: float
) -> tuple[Floats, Floats]:
    """Each version's mean total against the whole field, and the margin of its 95% interval.

    A row of `tables` is a version and then the rivals at one of its tables, numbered from 0. The
    same row of `every` has the count of its matches there, the sum of its totals, and the sum of
    their squares. `unlike` has those of the matches that repeat no other, which alone are evidence.
    Each table counts once, however often it was played, and the tables are weighted so that each
    rival has the same say. A version with no table has NaN.
    """
    own, rivals = tables[:, 0], tables[:, 1:]
    seats = rivals.shape[1]

    def by_version(values: Floats) -> Floats:
        return np.bincount(own, values, field).astype(float)

    cells = np.unique(own[:, None] * field + rivals, return_inverse=True)[1].reshape(rivals.shape)
    weights = np.ones(len(own))
    for _ in range(_STEPS):
        say = np.bincount(cells.ravel(), weights.repeat(seats))
        weights /= np.exp(np.log(say)[cells].mean(axis=1))
    weights /= by_version(weights)[own]
    means = by_version(weights * every[:, 1] / every[:, 0])

    # Luck has two parts: which tables were drawn, and what happened at each.
    count, values = unlike[:, 0], unlike[:, 1] / unlike[:, 0]
    seen, met = np.bincount(own, minlength=field), np.zeros((field, field), bool)
    met[own[:, None], rivals] = True
    rest = values - by_version(weights * values)[own]
    # What a rival does to everyone's total is no luck for a version that has met them all.
    if (whole := (met.sum(axis=1) == field - 1)[own]).any():
        rest[whole] = _without_rivals(rest[whole], weights[whole], own[whole], rivals[whole], field)
    between = rest**2 * (seen / np.maximum(seen - 1, 1))[own]
    within = np.maximum(unlike[:, 2] / count - values**2, 0) / np.maximum(count - 1, 1)
    covered = np.minimum(seen / float(comb(field - 1, seats)), 1)
    share = covered[own]
    parts = weights**2 * ((1 - share) * between + share * np.where(count > 1, within, between))
    samples = np.round(covered * by_version(count) + (1 - covered) * seen)
    margins = np.sqrt(by_version(parts)) * [student(int(each)) if each else Z for each in samples]
    is_blind = (seen < 2) & ((covered < 1) | (samples < 2))
    return np.where(seen, means, np.nan), np.where(is_blind, widest, np.minimum(margins, widest))


def _without_rivals(rest: Floats, weights: Floats, own: Ints, rivals: Ints, field: int) -> Floats:
    """What is left of these deviations once each rival's usual effect is taken out."""
    seats, versions = rivals.shape[1], len(np.unique(own))
    if (freedom := len(own) - versions - field) < field:  # too few to tell an effect from luck
        return rest
    tables = np.maximum(np.bincount(rivals.ravel(), weights.repeat(seats), field), 1e-12)
    for _ in range(_STEPS):
        effects = np.bincount(rivals.ravel(), (weights * rest).repeat(seats), field) / tables
        rest = rest - effects[rivals].mean(axis=1)
        rest -= np.bincount(own, weights * rest)[own]
    widened: Floats = rest * ((freedom + field) / freedom) ** 0.5
    return widened

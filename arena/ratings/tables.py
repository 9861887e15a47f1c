"""What a ladder needs for tables of any size: mean scores, and how far comparisons go together."""

from math import comb

import numpy as np

from arena.ratings.fitting import Floats, Ints
from arena.ratings.scores import student

_STEPS = 50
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
    rest, freedom = values - (by_version(values) / np.maximum(seen, 1))[own], seen - 1.0
    # What a rival does to a total is no luck for a version that has met them all. That is found
    # for each version, or else for all together, if there are enough tables to tell it from luck.
    has_met_all = met.sum(axis=1) == field - 1
    whole, spare = has_met_all[own], freedom[has_met_all].sum()
    for causes in cells[whole], rivals[whole]:
        if spare > 1.25 * (unknowns := len(np.unique(causes))):
            rest[whole] = _without(causes, rest[whole], own[whole])
            freedom[has_met_all] *= 1 - unknowns / spare
            break
    between = (by_version(rest**2) / np.maximum(freedom, 1))[own]
    within = np.maximum(unlike[:, 2] / count - values**2, 0) / np.maximum(count - 1, 1)
    covered = seen / float(comb(field - 1, seats))
    # A table of one match cannot show its own spread.
    of_within = weights**2 * covered[own] * (count > 1)
    of_between = weights**2 - of_within
    variances = by_version(of_within * within + of_between * between)
    # Satterthwaite's degrees of freedom, as if every match had the same spread.
    inner, outer = of_within / count, by_version(of_between / count)
    doubt = by_version(inner**2 / np.maximum(count - 1, 1)) + outer**2 / np.maximum(freedom, 1)
    degrees = (by_version(inner) + outer) ** 2 / np.maximum(doubt, 1e-300)
    margins = np.sqrt(variances) * [student(round(each) + 1) for each in degrees]
    is_blind = (seen < 2) & (outer > 0)
    return np.where(seen, means, np.nan), np.where(is_blind, widest, np.minimum(margins, widest))


def _without(causes: Ints, rest: Floats, own: Ints) -> Floats:
    """What is left of these deviations, once the usual effect of each row's causes is taken out."""
    flat, each = causes.ravel(), causes.shape[1]
    times, tables = np.maximum(np.bincount(flat), 1), np.bincount(own)[own]
    for _ in range(_STEPS):
        rest = rest - (np.bincount(flat, rest.repeat(each)) / times)[causes].mean(axis=1)
        rest -= np.bincount(own, rest)[own] / tables
    return rest

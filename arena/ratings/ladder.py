"""Elo for a ladder: one Bradley–Terry fit of every version that has played, retired or not."""

import numpy as np

from arena.ratings.elo import ELO, bradley_terry
from arena.ratings.fitting import Floats, Graph, Ints

# Before its first match, a version is taken to be this uncertain about the mean of all versions.
# Its predecessor has no say, so no version keeps a rating that it did not earn.
PRIOR_ELO = 800.0
_PRIOR = (ELO / PRIOR_ELO) ** 2
_WIDENING = 1.1  # opponents are picked by results, which makes plain errors a little too small
_MOST_EXACT = 1000  # retired versions whose own uncertainty is followed; older ones count as known


def fit_ladder(
    pairs: Ints, won: Floats, lost: Floats, guess: Floats, current: Ints
) -> tuple[Floats, Floats]:
    """Each version's Elo about a mean of 0, and its standard error beside the `current` ones.

    Versions are numbered from the oldest. `won` and `lost` are each pair's first and second
    version's points.
    """
    graph, start = Graph(len(guess), pairs), (guess - guess.mean())[None] / ELO
    strengths, weights = graph.fit(bradley_terry(won[None], lost[None]), _PRIOR, start, 0.02)
    return strengths[0] * ELO, _errors(graph, weights, current) * ELO


def on_steady_scale(
    elo: Floats, errors: Floats, before: Floats, errors_before: Floats, current: Ints
) -> tuple[Floats, Floats]:
    """A fit, shifted so that the current versions stay where they were, on average.

    The mean is weighted as `_errors` weights it, so each interval is of the figure that is shown.
    A version with no earlier figure has an infinite error, and so no say.
    """
    for versions in (current, np.arange(len(elo))):
        if (say := 1 / np.maximum(errors_before[versions], 1)).any():
            elo = elo + float(np.average((before - elo)[versions], weights=say))
            break
    return elo, errors * _WIDENING


def _errors(graph: Graph, weights: Floats, current: Ints) -> Floats:
    information = graph.sums(weights, weights)[0] + _PRIOR
    variances = 1 / information
    chosen = np.union1d(current, np.arange(graph.bots)[-_MOST_EXACT:])
    place = np.full(graph.bots, -1)
    place[chosen] = np.arange(len(chosen))
    first, second = place[graph.first], place[graph.second]
    inside = (first >= 0) & (second >= 0)
    first, second = first[inside], second[inside]
    matrix = np.diag(information[chosen])
    matrix[first, second] = matrix[second, first] = -weights[0, inside]
    covariance = np.linalg.inv(matrix)
    # Measured from a mean in which a barely known version has little say, so it blurs no other.
    field = current if len(current) > 1 else chosen
    say = np.zeros(len(chosen))
    say[place[field]] = np.sqrt(information[field])
    say /= say.sum()
    shared = covariance @ say
    variances[chosen] = covariance.diagonal() - 2 * shared + say @ shared
    errors: Floats = np.sqrt(np.maximum(variances, 0))
    return errors

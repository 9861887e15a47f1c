"""Elo from a Bradley–Terry fit, of a run or of a ladder, and its uncertainty."""

from dataclasses import dataclass
from math import ceil, log, sqrt

import numpy as np
from numpy.typing import NDArray

from arena.ratings.fitting import Floats, Graph, Ints, Likelihood

CONFIDENCE = 0.975  # two-sided 95%
FEW_DEALS = 10
ELO = 400 / log(10)  # in one unit of log odds
Z = 1.96  # standard errors, for that confidence
_Z_TO_SETTLE = 2.8  # four chances in five of a clear result
_IMAGINED = 0.5  # wins, and as many losses, that keep a spotless record finite
_NARROWEST = 1.0
_NEGLIGIBLE = 10.0  # Elo
_CELLS_AT_ONCE = 200_000
# Before its first match, a version is taken to be this uncertain about the mean of all versions.
# Its predecessor has no say, so no version keeps a rating that it did not earn.
PRIOR_ELO = 800.0
_PRIOR = (ELO / PRIOR_ELO) ** 2
_WIDENING = 1.1  # opponents are picked by results, which makes plain errors a little too small
_MOST_EXACT = 1000  # retired versions whose own uncertainty is followed; older ones count as known


@dataclass(frozen=True)
class Strengths:
    """Each bot's Elo, about a mean of 0, and a row of the same for each resampled run.

    Mean scores are compared in the same way, with a `unit` that is about one Elo point's worth.
    """

    elo: Floats
    resampled: Floats
    unit: float = 1.0

    @staticmethod
    def mean(games: list["Strengths"], places: list[list[int]]) -> "Strengths":
        """Over several games, of the bots at these places in each."""
        parts = list(zip(games, places, strict=True))
        samples = min(len(game.resampled) for game in games)
        return Strengths(
            np.mean([game.elo[bots] for game, bots in parts], axis=0),
            np.mean([game.resampled[:samples, bots] for game, bots in parts], axis=0),
            max(game.unit for game in games),
        )

    def measured_from(self, bot: int) -> "Strengths":
        return Strengths(self.elo - self.elo[bot], self.resampled - self.resampled[:, [bot]])

    def intervals(self) -> tuple[Floats, Floats]:
        low, high = _middle(self.resampled)
        return np.minimum(low, self.elo - _NARROWEST), np.maximum(high, self.elo + _NARROWEST)

    def rank_ranges(self) -> tuple[Floats, Floats]:
        best, worst = _middle((-self.resampled).argsort(axis=1).argsort(axis=1).astype(float) + 1)
        return np.floor(best), np.ceil(worst)

    def chance_stronger(self, bot: int, other: int) -> float:
        """Never 0 or 1: a sample cannot give certainty."""
        gaps = self.resampled[:, bot] - self.resampled[:, other]
        return float(((gaps > 0).sum() + (gaps == 0).sum() / 2 + 0.5) / (len(gaps) + 1))

    def gap(self, bot: int, other: int) -> tuple[float, float, float]:
        """The difference between two bots, and its interval."""
        gaps = self.measured_from(other)
        low, high = gaps.intervals()
        return float(gaps.elo[bot]), float(low[bot]), float(high[bot])

    def rounds_to_settle(self, bot: int, other: int, rounds: int) -> int | None:
        """More rounds to tell two bots apart, if their gap is real. None if they seem equal."""
        gap = abs(self.elo[bot] - self.elo[other])
        error = float(np.std(self.resampled[:, bot] - self.resampled[:, other]))
        if gap * 100 <= error or gap < 0.05 * self.unit:
            if error < _NEGLIGIBLE * self.unit:
                return None
            gap = error  # level, but on too few matches to show it: look for a gap that could hide
        more = max(rounds * ((_Z_TO_SETTLE * error / gap) ** 2 - 1), rounds / 2, FEW_DEALS)
        step = 10 ** max(0, len(str(int(more))) - 2)
        return int(ceil(more / step) * step)


def _middle(samples: Floats) -> tuple[Floats, Floats]:
    """The bounds of each column's middle 95%."""
    ordered, outside = np.sort(samples, axis=0), int(len(samples) * (1 - CONFIDENCE))
    return ordered[outside], ordered[-1 - outside]


def estimate(
    bots: int, pairs: Ints, won: Floats, lost: Floats, seed: int, *, paired_by_results: bool = False
) -> Strengths:
    """`won` and `lost` hold the points of each pair's first and second bot, a row for each deal.

    The bootstrap is the Bayesian one: each resampled run gives every deal a random weight. So
    all the matches on a deal rise and fall together, as they did in play.
    """
    rng = np.random.default_rng(seed)
    played = (won + lost).any(axis=1)
    won, lost = won[played], lost[played]
    deals, graph = len(won), Graph(bots, pairs)
    opponents = np.bincount(pairs.ravel(), minlength=bots)
    imagined = _IMAGINED / opponents[pairs].min(axis=1)
    total_won, total_lost = won.sum(axis=0), lost.sum(axis=0)
    [best] = _fit(
        graph, (total_won + imagined)[None], (total_lost + imagined)[None], np.zeros(bots)
    )

    def weighted(points: Floats, weights: Floats) -> Floats:
        sums: Floats = weights @ points
        if deals < FEW_DEALS:  # too few to show their own spread, so shake each result as well
            totals = points.sum(axis=0)
            sums = (
                (sums + totals) / 2 * rng.gamma(totals, size=sums.shape) / np.maximum(totals, 0.5)
            )
        sums += 0.05 * imagined + 0.95 * rng.gamma(imagined, size=sums.shape)
        return sums

    wanted = 2000 if bots <= 12 else 800 if bots <= 40 else 400 if bots <= 150 else 120
    at_once = max(1, _CELLS_AT_ONCE // max(bots * bots, deals))
    batches, drawn = [], []
    for done in range(0, wanted, at_once):
        weights = rng.standard_exponential((min(at_once, wanted - done), deals))
        drawn.append((weighted(won, weights), weighted(lost, weights)))
        # Few pairs are solved in little memory, and far sooner for many data sets at once.
        if len(drawn) * at_once * len(pairs) * 4 > _CELLS_AT_ONCE or done + at_once >= wanted:
            all_won, all_lost = map(np.concatenate, zip(*drawn, strict=True))
            batches.append(_fit(graph, all_won, all_lost, best))
            drawn.clear()
    shifts = np.concatenate(batches) - best
    if deals and (won == lost).all():  # nothing but draws, so no side may be the likelier by luck
        shifts = np.concatenate([shifts, -shifts])

    [gained] = graph.sums(total_won[None], total_lost[None])
    [given] = graph.sums(total_lost[None], total_won[None])
    shifts = steadied(shifts, (gained > 0) & (given > 0))
    shifts *= _widening(deals)
    if paired_by_results:
        shifts *= _widening_for_pairing(best, float((gained + given).mean()))
    return Strengths(best * ELO, (best + shifts) * ELO)


def steadied(shifts: Floats, anchors: NDArray[np.bool_]) -> Floats:
    """Each resample's shifts, measured from those of the bots that both gained and gave points.

    A bot that never did one or the other could be anywhere. It must not blur everyone else.
    """
    steady = shifts[:, anchors] if anchors.sum() > 1 else shifts
    centre: Floats = steady.mean(axis=1, keepdims=True)
    return shifts - centre


def _widening(deals: int) -> float:
    """A bootstrap of few deals is too sure of itself: Student's correction, to first order."""
    deals = max(deals, FEW_DEALS)
    return (1 + (Z**2 + 1) / (4 * (deals - 1))) * sqrt((deals + 1) / (deals - 1))


def _widening_for_pairing(strengths: Floats, matches_a_bot: float) -> float:
    """Pairing winners with winners stretches the fit, which no resampling of its matches shows.

    It matters as far as one bot's luck is large beside the field's spread. The two bounds were
    chosen by simulation: see `coverage` in the benchmarks.
    """
    luck = 2 / sqrt(max(matches_a_bot, 1))
    return 1 + min(max(luck / max(float(strengths.std()), 1e-9) - 0.05, 0), 0.2)


def bradley_terry(won: Floats, lost: Floats) -> Likelihood:
    """Of the points of each pair's first and second bot, with a row for each data set."""
    matches = won + lost

    def likelihood(gaps: Floats, sets: Ints | slice) -> tuple[Floats, Floats]:
        chance = (1 + np.tanh(gaps / 2)) / 2
        expected = matches[sets] * chance
        return won[sets] - expected, expected * (1 - chance)

    return likelihood


def _fit(graph: Graph, won: Floats, lost: Floats, guess: Floats) -> Floats:
    """The imagined points stand in for a prior."""
    strengths, _ = graph.fit(bradley_terry(won, lost), 0, np.tile(guess, (len(won), 1)), 0.003)
    centred: Floats = strengths - strengths.mean(axis=1, keepdims=True)
    return centred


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
    elo: Floats,
    errors: Floats,
    before: Floats,
    errors_before: Floats,
    current: Ints,
    *,
    paired_by_results: bool = True,
) -> tuple[Floats, Floats]:
    """A fit, shifted so that the current versions stay where they were, on average.

    The mean is weighted as `_errors` weights it, so each interval is of the figure that is shown.
    A version with no earlier figure has an infinite error, and so no say.
    """
    for versions in (current, np.arange(len(elo))):
        if (say := 1 / np.maximum(errors_before[versions], 1)).any():
            elo = elo + float(np.average((before - elo)[versions], weights=say))
            break
    return elo, errors * (_WIDENING if paired_by_results else 1)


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

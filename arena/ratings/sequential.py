"""The generalised sequential probability ratio test (GSPRT) of one bot against another."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from arena.errors import UsageError

STRONGER, NOT_STRONGER, UNDECIDED = "stronger", "not-stronger", "undecided"
_UNSEEN = 0.001  # stands for a count of zero


@dataclass(frozen=True)
class Hypotheses:
    """Is the gap `elo0` or `elo1`? `alpha` is the rate of false yeses, and `beta` of false noes."""

    elo0: float = 0.0
    elo1: float = 30.0
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        if not -1000 <= self.elo0 < self.elo1 <= 1000:
            raise UsageError("--elo0 must be below --elo1, and both from -1000 to 1000.")
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise UsageError("--alpha and --beta must be above 0 and below 0.5.")

    @property
    def bounds(self) -> tuple[float, float]:
        return log(self.beta / (1 - self.alpha)), log((1 - self.beta) / self.alpha)


def expected_score(elo: float) -> float:
    return float(1 / (1 + 10 ** (-elo / 400)))


def log_likelihood_ratio(counts: Sequence[int], elo0: float, elo1: float) -> float:
    """`counts` are of evenly spaced scores from 0 to 1, such as losses, draws and wins."""
    seen = [count or _UNSEEN for count in counts]
    scores = [place / (len(seen) - 1) for place in range(len(seen))]
    return _misfit(seen, scores, expected_score(elo0)) - _misfit(seen, scores, expected_score(elo1))


def _misfit(counts: Sequence[float], scores: Sequence[float], mean: float) -> float:
    """N Σ p ln(p/q) for the likeliest q with this mean, which is q = p / (1 + θ(score − mean))."""
    terms = [(count, score - mean) for count, score in zip(counts, scores, strict=True)]
    low, high, theta = -1 / (1 - mean), 1 / mean, 0.0
    for _ in range(100):  # Newton's method, kept inside a shrinking bracket
        value = sum(count * gap / (1 + theta * gap) for count, gap in terms)
        slope = sum(count * (gap / (1 + theta * gap)) ** 2 for count, gap in terms)
        if value * value < 1e-12 * slope:
            break
        low, high = (theta, high) if value > 0 else (low, theta)
        theta += value / slope
        if not low < theta < high:
            theta = (low + high) / 2
    return sum(count * log(1 + theta * gap) for count, gap in terms)


class SequentialTest:
    """Fed in schedule order, it stops at the same match however the run was played."""

    def __init__(self, hypotheses: Hypotheses) -> None:
        self._hypotheses = hypotheses
        self.counts = [0, 0, 0]  # the tested bot's losses, draws and wins
        self.matches = 0
        self.ratio = 0.0
        self.verdict = UNDECIDED

    def add(self, half_points: int | None) -> None:
        """One more match: 0, 1 or 2, or None if it is not rated."""
        self.matches += 1
        if half_points is not None:
            self.counts[half_points] += 1
        # Only after each second match, when both bots have had both seats equally.
        if self.matches % 2 == 0 and any(self.counts):
            self.ratio = log_likelihood_ratio(
                self.counts, self._hypotheses.elo0, self._hypotheses.elo1
            )
            lower, upper = self._hypotheses.bounds
            if not lower < self.ratio < upper:
                self.verdict = STRONGER if self.ratio > 0 else NOT_STRONGER

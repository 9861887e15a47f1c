"""The generalised sequential probability ratio test (GSPRT) of one bot against another."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log, sqrt

from arena.errors import UsageError

STRONGER, NOT_STRONGER, UNDECIDED = "stronger", "not-stronger", "undecided"
NORMALISED_ELO = 800 / log(10)  # for a lead of one standard deviation, as in fastchess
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


@dataclass
class Margins:
    """One bot's total less the other's, over many matches.

    A forfeit counts as the widest margin so far, so that no bot gains by one.
    """

    matches: int = 0
    forfeits: int = 0
    net_forfeits: int = 0  # the opponent's, less its own
    total: float = 0
    squares: float = 0
    widest: float = 0

    def add(self, half_points: int, margin: float | None) -> None:
        self.matches += 1
        if margin is None:
            self.forfeits += 1
            self.net_forfeits += half_points - 1
        else:
            self.total += margin
            self.squares += margin * margin
            self.widest = max(self.widest, abs(margin))

    def moments(self) -> tuple[float, float]:
        """The mean, and the mean square."""
        forfeit, matches = self.widest or 1, max(self.matches, 1)
        return (
            (self.total + self.net_forfeits * forfeit) / matches,
            (self.squares + self.forfeits * forfeit**2) / matches,
        )

    def log_likelihood_ratio(self, elo0: float, elo1: float) -> float:
        """Wald's sequential t-test: each claim is of the mean, in standard deviations."""
        mean, square = self.moments()
        lead = mean / sqrt(square) if square else 0

        def fit(elo: float) -> float:
            claimed = elo / NORMALISED_ELO
            # The root mean square, over the deviation that suits this claim best.
            ratio = (claimed * lead + sqrt((claimed * lead) ** 2 + 4)) / 2
            return log(ratio) - ratio**2 / 2 + claimed * lead * ratio - claimed**2 / 2

        return self.matches * (fit(elo1) - fit(elo0))


class SequentialTest:
    """Fed in schedule order, it stops at the same match however the run was played.

    Repeats on one start keep their share of the results, since to drop them would favour a bot's
    rare lines over its usual one. But all together weigh only as much as the distinct matches.
    """

    def __init__(self, hypotheses: Hypotheses, *, by_score: bool = False) -> None:
        self._hypotheses, self._by_score = hypotheses, by_score
        self.counts = [0, 0, 0]  # the tested bot's losses, draws and wins
        self.margins = Margins()
        self.matches = self.distinct = 0
        self._seen: set[int] = set()
        self.ratio = 0.0
        self.verdict = UNDECIDED

    def add(
        self, half_points: int | None, margin: float | None = None, moves: int | None = None
    ) -> None:
        """One more match: 0, 1 or 2, or None if it is not rated. A forfeit has no margin.

        `moves` is its fingerprint, in a game with one start.
        """
        self.matches += 1
        self.distinct += moves not in self._seen
        if moves is not None:
            self._seen.add(moves)
        if half_points is not None:
            self.counts[half_points] += 1
            self.margins.add(half_points, margin)
        # Only after each second match, when both bots have had both seats equally.
        if self.matches % 2 == 0 and any(self.counts):
            claims = self._hypotheses.elo0, self._hypotheses.elo1
            self.ratio = (self.distinct / self.matches) * (
                self.margins.log_likelihood_ratio(*claims)
                if self._by_score
                else log_likelihood_ratio(self.counts, *claims)
            )
            lower, upper = self._hypotheses.bounds
            if not lower < self.ratio < upper:
                self.verdict = STRONGER if self.ratio > 0 else NOT_STRONGER

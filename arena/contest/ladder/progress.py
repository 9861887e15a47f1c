"""Is a version better than another? By the ladder's matches, or by a duel."""

from statistics import NormalDist
from typing import NamedTuple

from arena.contest.contest import Contest
from arena.contest.handing_in.versions import Version
from arena.contest.ladder.duels import CLAIMS
from arena.contest.ladder.standings import Ratings
from arena.ratings.elo import Z
from arena.ratings.scores import student
from arena.report.analysis.summary import DuelResult
from arena.store.settings import SCORE

BETTER, WORSE, CLOSE = "better", "worse", "too close to tell"
_LEAST_MATCHES = 20  # of each version, since with fewer an interval is itself unsure


class Comparison(NamedTuple):
    verdict: str
    gap: tuple[float, float, float] | None = None  # with its 95% interval
    by_score: bool = False
    chance: float | None = None  # that it is the better


def on_the_ladder(contest: Contest, ratings: Ratings, new: Version, old: Version) -> Comparison:
    now, then = ratings.of(new.id), ratings.of(old.id)
    if new.digest == old.digest or min(now.matches, then.matches) < _LEAST_MATCHES:
        return Comparison(CLOSE)
    if ratings.by_score:
        if not (found := _gap_in_score(contest, new.id, old.id)):
            return Comparison(CLOSE)
        gap, margin = found
    else:
        gap, margin = now.elo - then.elo, Z * (now.error**2 + then.error**2) ** 0.5
    chance = NormalDist().cdf(Z * gap / margin) if margin else (gap > 0) + (gap == 0) / 2
    verdict = CLOSE if abs(gap) <= margin else BETTER if gap > 0 else WORSE
    return Comparison(verdict, (gap, gap - margin, gap + margin), ratings.by_score, chance)


def _gap_in_score(contest: Contest, new: int, old: int) -> tuple[float, float] | None:
    """At the tables that both have sat at, since a score depends on who else is there."""
    lowest = contest.database.value("SELECT lowest FROM periods WHERE id = ?", contest.period) or 0
    tables: dict[int, dict[tuple[int, ...], tuple[int, float, float]]] = {new: {}, old: {}}
    for version, listed, forfeits, scored, total, squares in contest.database.tuples(
        "SELECT version, versions, forfeits, scored, total, squares FROM table_scores "
        "WHERE period = ? AND version IN (?, ?) AND NOT is_repeat AND forfeits + scored",
        *(contest.period, new, old),
    ):
        rivals = tuple(each for each in map(int, listed[1:-1].split(",")) if each != version)
        matches, total = scored + forfeits, total + forfeits * lowest
        spread = squares + forfeits * lowest**2 - total**2 / matches
        tables[version][rivals] = matches, total / matches, max(spread, 0)
    common = tables[new].keys() & tables[old].keys()
    cells = [tables[version][rivals] for version in tables for rivals in common]
    if (freedom := sum(matches - 1 for matches, _, _ in cells)) < _LEAST_MATCHES:
        return None
    pooled = sum(spread for _, _, spread in cells) / freedom
    variance = sum((spread / (n - 1) if n > 1 else pooled) / n for n, _, spread in cells)
    gap = sum(tables[new][rivals][1] - tables[old][rivals][1] for rivals in common)
    return gap / len(common), student(freedom + 1) * variance**0.5 / len(common)


def in_a_duel(duel: DuelResult) -> Comparison:
    stronger = duel.stronger(CLAIMS)
    verdict = CLOSE if not stronger else BETTER if stronger == duel.challenger else WORSE
    return Comparison(verdict, duel.lead if duel.matches else None, duel.by == SCORE)

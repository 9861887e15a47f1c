"""Each version's record and rating on the ladder, and the ranking that every page gives."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from itertools import chain
from math import inf
from typing import Any, NamedTuple

import numpy as np

from arena.contest.contest import Contest
from arena.contest.handing_in.versions import Version, current_versions
from arena.contest.ladder.matches import last_match
from arena.contest.people.teams import Team, all_teams, fold
from arena.games.interface import traits_of
from arena.games.registry import load_game
from arena.pairing.ladder import PROVISIONAL_MATCHES
from arena.ratings.elo import PRIOR_ELO, Strengths, Z, fit_ladder, on_steady_scale
from arena.ratings.tables import overlap, scores_in_field
from arena.report.analysis.ranking import tenths
from arena.runs.request import has_one_start

SCALE = "The scale is held steady as new versions come, and 0 has no special meaning."
_BY_SCORE = (
    "A score is the mean total in a match against today’s versions, each of which counts equally. "
    "A forfeit scores the lowest total that anyone made."
)
_MANY_SEATS = (
    "Each match has {} seats, and a win, a draw or a loss is against one other at the table."
)
COMPARISONS = (
    "Each match has {} seats, so wins, draws and losses count comparisons of totals: one with "
    "each rival at the table."
)
_ONE_START = (
    "This game has one start, so the same moves again by the same players are no new evidence, "
    "and narrow no interval."
)
FROZEN = "frozen"  # the fact that holds the public standings while they are frozen
_ELO_A_POINT = 50  # of `mu`, which makes it about as a run's TrueSkill rating would be
_SAMPLES = 400
_DIGITS = 6  # of a score


class Rating(NamedTuple):
    matches: int = 0
    wins: int = 0
    draws: int = 0
    losses: int = 0
    forfeits: int = 0
    seconds: float = 0.0
    elo: float = 0.0
    error: float = PRIOR_ELO
    score: float | None = None  # a replaced version keeps its last
    margin: float = 0.0
    rests_on: int | None = None  # the matches that its score does

    @property
    def elo_low(self) -> float:
        return self.elo - Z * self.error

    @property
    def elo_high(self) -> float:
        return self.elo + Z * self.error

    @property
    def score_low(self) -> float | None:
        return None if self.score is None else self.score - self.margin

    @property
    def score_high(self) -> float | None:
        return None if self.score is None else self.score + self.margin

    @property
    def is_provisional(self) -> bool:
        return (self.matches if self.rests_on is None else self.rests_on) < PROVISIONAL_MATCHES


class Ratings:
    """As last fitted."""

    def __init__(self, contest: Contest, only_team: int | None = None) -> None:
        """With `only_team`, which is far quicker, it knows no other team's versions."""
        only = f"AND version IN (SELECT id FROM versions WHERE team = {only_team or 0:d})"
        self._rows = {
            version: row
            for version, *row in contest.database.tuples(
                "SELECT version, matches, wins, draws, losses, forfeits, seconds, "
                "coalesce(elo, 0), coalesce(error, ?1), score, coalesce(margin, 0), rests_on "
                "FROM ratings WHERE period = ?2 " + (only if only_team else ""),
                *(PRIOR_ELO, contest.period),
            )
        }
        select = "SELECT matches FROM periods WHERE id = ?"
        self.matches: int = contest.database.value(select, contest.period)
        self.by_score = traits_of(load_game(contest.settings.game)).by_score

    def of(self, version: int) -> Rating:
        return Rating(*self._rows.get(version, ()))

    def strength_of(self, version: int) -> float:
        """The figure that gives the order. A version with no score yet is below all others."""
        rating = self.of(version)
        return (-inf if rating.score is None else rating.score) if self.by_score else rating.elo


def refit(contest: Contest, period: int | None = None) -> None:
    """Fit the ratings to all the matches so far, unless they are so already."""
    database, period = contest.database, period or contest.period
    [state] = database.rows("SELECT * FROM periods WHERE id = ?", period)
    is_stale, has_scores = state["matches"] != state["fitted_matches"], state["lowest"] is not None
    if not (is_stale or has_scores):
        return
    field = sorted(version.id for _, version in current_versions(contest))
    if not is_stale and json.dumps(field) == state["fitted_field"]:
        return
    elo = _fit_elo(contest, period, field, state["seats"], has_scores)
    scores = _fit_scores(contest, state, field) if has_scores else []
    with database.transaction():
        where = f"WHERE period = {period:d} AND version = ?"
        database.run_many(f"UPDATE ratings SET elo = ?, error = ? {where}", elo)
        database.run_many(f"UPDATE ratings SET score = ?, margin = ?, rests_on = ? {where}", scores)
        fitted = {"fitted_matches": state["matches"], "fitted_field": json.dumps(field)}
        database.update("periods", period, **fitted)


def _fit_elo(
    contest: Contest, period: int, field: list[int], seats: int, by_score: bool
) -> list[tuple[Any, ...]]:
    # In this order, so that every version in a result is known though the ladder is playing.
    rows = contest.database.tuples(
        "SELECT version, opponent, 2 * wins + draws, 2 * losses + draws, evidence FROM results "
        "WHERE period = ? AND evidence",
        period,
    )
    known = contest.database.tuples(
        "SELECT version, coalesce(elo, 0), coalesce(error, ?), pairs, lead, squares, matches "
        "FROM ratings WHERE period = ? ORDER BY version",
        *(inf, period),
    )
    results = np.fromiter(chain.from_iterable(rows), np.intp, 5 * len(rows)).reshape(-1, 5)
    versions, before, errors_before, *sums = map(np.array, zip(*known, strict=True))
    current, points = np.flatnonzero(np.isin(versions, field)), results[:, 2:4]
    # A pair has one point for each match that is evidence, however many seats they took in it.
    won, lost = points.T * results[:, 4] / points.sum(axis=1)
    pairs = np.searchsorted(versions, results[:, :2])
    fit = fit_ladder(pairs, won, lost, before.astype(float), current)
    is_close = seats == 2 and not by_score
    elo, errors = on_steady_scale(*fit, before, errors_before, current, paired_by_results=is_close)
    errors *= np.sqrt(overlap(seats, *sums))
    return list(zip(elo.tolist(), errors.tolist(), versions.tolist(), strict=True))


def tables_of_field(
    contest: Contest, period: int, field: Sequence[int]
) -> Iterator[tuple[int, list[int], list[Any]]]:
    """Each version, its rivals and its sums, at the tables that this field could sit at today."""
    present = set(field)
    for version, listed, *sums in contest.database.tuples(
        "SELECT version, versions, is_repeat, matches, forfeits, scored, total, squares "
        "FROM table_scores WHERE period = ? AND version IN (SELECT value FROM json_each(?))",
        *(period, json.dumps(field)),
    ):
        table = json.loads(listed)
        if (seated := {*table}) <= present and len(seated) == min(len(table), len(present)):
            yield version, sorted(seated - {version}), sums


def _fit_scores(contest: Contest, period: Any, field: list[int]) -> list[tuple[Any, ...]]:
    lowest, places = period["lowest"], {version: at for at, version in enumerate(field)}
    tables, parts = [], []
    for version, rivals, row in tables_of_field(contest, period["id"], field):
        is_repeat, _, forfeits, scored, total, squares = row
        if forfeits or scored:
            sums = scored + forfeits, total + forfeits * lowest, squares + forfeits * lowest**2
            tables.append([places[each] for each in (version, *rivals)])
            parts.append(sums + ((0, 0, 0) if is_repeat else sums))
    if not tables:
        return [(None, None, 0, version) for version in field]
    distinct, which = np.unique(tables, axis=0, return_inverse=True)
    summed = np.zeros((len(distinct), 6))
    np.add.at(summed, which.ravel(), parts)
    means, margins = scores_in_field(
        len(field), distinct, summed[:, :3], summed[:, 3:], period["highest"] - lowest
    )
    matches = np.bincount(distinct[:, 0], summed[:, 0], len(field))
    # SQLite stores NaN as NULL.
    return list(zip(means.tolist(), margins.tolist(), matches.tolist(), field, strict=True))


@dataclass(frozen=True)
class TeamStanding:
    """Ranks are among teams, so a baseline has none."""

    rank: int | None
    team: str
    version: int
    baseline: bool
    matches: int
    mu: float
    elo: float
    elo_low: float
    elo_high: float
    provisional: bool
    best_rank: int | None
    worst_rank: int | None
    wins: int
    draws: int
    losses: int
    forfeits: int
    score: float | None = None
    score_low: float | None = None
    score_high: float | None = None


@dataclass(frozen=True)
class Standings:
    name: str
    game: str
    matches: int
    scale: str  # how to read the figures, in sentences
    ranking: list[TeamStanding]
    frozen_at: float | None = None
    last_match: int | None = None  # that the public may see, while frozen
    by_score: bool = False

    def row_of(self, team: Team) -> TeamStanding | None:
        return next((row for row in self.ranking if row.team == team.name), None)

    @property
    def teams(self) -> int:
        return sum(not row.baseline for row in self.ranking)

    @property
    def keys(self) -> list[str]:
        """Of a row in the JSON and the CSV."""
        names = [each.name for each in fields(TeamStanding)]
        return [name for name in names if self.by_score or not name.startswith("score")]

    def to_json(self) -> dict[str, Any]:
        keys = self.keys
        return {
            "name": self.name,
            "game": self.game,
            "matches": self.matches,
            "by": "score" if self.by_score else "elo",
            "scale": self.scale,
            "frozen": self.frozen_at is not None,
            "ranking": [{key: getattr(row, key) for key in keys} for row in self.ranking],
        }


def standings(contest: Contest) -> Standings:
    ratings, settings = Ratings(contest), contest.settings
    ranking = rank_versions(current_versions(contest), ratings)
    game, by_score = load_game(settings.game), ratings.by_score
    seats = traits_of(game).seats
    notes = [_BY_SCORE if by_score else SCALE]
    notes += [_MANY_SEATS.format(seats)] * (seats > 2) + [_ONE_START] * has_one_start(game)
    return Standings(
        settings.name, settings.game, ratings.matches, " ".join(notes), ranking, by_score=by_score
    )


def public_standings(contest: Contest) -> Standings:
    if not (frozen := contest.database.fact(FROZEN)):
        return standings(contest)
    teams = all_teams(contest)
    rows = [
        TeamStanding(**row | {"team": teams[row["team"]].name})
        for row in frozen["ranking"]
        if teams[row["team"]].is_active
    ]
    return Standings(**frozen | {"name": contest.settings.name, "ranking": rows})


def snapshot_to_freeze(contest: Contest) -> dict[str, Any]:
    """With teams as their ids, so that a change of name reaches it."""
    now, ids = standings(contest), {team.name: team.id for team, _ in current_versions(contest)}
    ranking = [vars(row) | {"team": ids[row.team]} for row in now.ranking]
    moment = {"frozen_at": time.time(), "last_match": last_match(contest)}
    return asdict(now) | {"ranking": ranking} | moment


def rank_versions(
    versions: Sequence[tuple[Team, Version]], ratings: Ratings, *, for_marks: bool = False
) -> list[TeamStanding]:
    """Level ones share a place by score, and for marks. Those with no score yet come last."""

    def merit(version: Version) -> float:
        strength = ratings.strength_of(version.id)
        return round(strength, _DIGITS) if ratings.by_score else tenths(strength)

    def spread(version: Version) -> tuple[float, float]:
        rating = ratings.of(version.id)
        return (
            (merit(version), rating.margin / Z) if ratings.by_score else (rating.elo, rating.error)
        )

    rated = sorted(versions, key=lambda each: (-merit(each[1]), fold(each[0].name)))
    of_teams = [version for team, version in rated if not team.baseline]
    merits = list(map(merit, of_teams))
    middles, errors = np.array(list(map(spread, of_teams))).reshape(-1, 2).T
    # Errors are measured from the field's mean, and in a small field one's rise is another's fall.
    errors = errors * (len(rated) / max(len(rated) - 1, 1)) ** 0.5
    samples = np.random.default_rng(0).normal(middles, errors, (_SAMPLES, len(middles)))
    ranges = enumerate(zip(*Strengths(middles, samples).rank_ranges(), strict=True), 1)
    rows = []
    for team, version in rated:
        rating = ratings.of(version.id)
        rank = best = worst = None
        if not team.baseline:
            rank, (low, high) = next(ranges)
            if ratings.by_score or for_marks:
                rank = merits.index(merit(version)) + 1
            if ratings.by_score and rating.score is None:
                low, high = 1, len(merits)
            best, worst = min(int(low), rank), max(int(high), rank)
        rows.append(
            TeamStanding(
                rank=rank,
                team=team.name,
                version=version.number,
                baseline=team.baseline,
                matches=rating.matches,
                mu=round(25 + tenths(rating.elo) / _ELO_A_POINT, 3),
                elo=tenths(rating.elo),
                elo_low=tenths(rating.elo_low),
                elo_high=tenths(rating.elo_high),
                provisional=rating.is_provisional,
                best_rank=best,
                worst_rank=worst,
                wins=rating.wins,
                draws=rating.draws,
                losses=rating.losses,
                forfeits=rating.forfeits,
                score=_rounded(rating.score),
                score_low=_rounded(rating.score_low),
                score_high=_rounded(rating.score_high),
            )
        )
    return rows


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(score, _DIGITS) + 0.0

"""Each version's record and rating on the ladder, and the ranking that every page gives."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from math import inf
from typing import Any, NamedTuple

import numpy as np

from arena.contest.contest import Contest
from arena.contest.handing_in.versions import Version, current_versions
from arena.contest.ladder.matches import last_match
from arena.contest.people.teams import Team, all_teams, fold
from arena.pairing.ladder import PROVISIONAL_MATCHES
from arena.ratings.elo import PRIOR_ELO, Strengths, Z, fit_ladder, on_steady_scale
from arena.report.analysis.ranking import tenths

SCALE = "The scale is held steady as new versions come, and 0 has no special meaning."
FROZEN = "frozen"  # the fact that holds the public standings while they are frozen
_ELO_A_POINT = 50  # of `mu`, which makes it about as a run's TrueSkill rating would be
_SAMPLES = 400


class Rating(NamedTuple):
    matches: int = 0
    wins: int = 0
    draws: int = 0
    losses: int = 0
    forfeits: int = 0
    seconds: float = 0.0
    elo: float = 0.0
    error: float = PRIOR_ELO

    @property
    def low(self) -> float:
        return self.elo - Z * self.error

    @property
    def high(self) -> float:
        return self.elo + Z * self.error

    @property
    def is_provisional(self) -> bool:
        return self.matches < PROVISIONAL_MATCHES


class Ratings:
    """As last fitted."""

    def __init__(self, contest: Contest, only_team: int | None = None) -> None:
        """With `only_team`, which is far quicker, it knows no other team's versions."""
        only = f"AND version IN (SELECT id FROM versions WHERE team = {only_team or 0:d})"
        self._rows = {
            version: row
            for version, *row in contest.database.tuples(
                "SELECT version, matches, wins, draws, losses, forfeits, seconds, "
                "coalesce(elo, 0), coalesce(error, ?1) FROM ratings WHERE period = ?2 "
                + (only if only_team else ""),
                *(PRIOR_ELO, contest.period),
            )
        }
        self.matches: int = sum(row[0] for row in self._rows.values()) // 2

    def of(self, version: int) -> Rating:
        return Rating(*self._rows.get(version, ()))


def refit(contest: Contest, period: int | None = None) -> None:
    """Fit the ratings to all the matches so far, unless they are so already."""
    database, period = contest.database, period or contest.period
    matches = database.value("SELECT sum(matches) / 2 FROM ratings WHERE period = ?", period)
    if not matches or matches == database.value(
        "SELECT fitted_matches FROM periods WHERE id = ?", period
    ):
        return
    # In this order, so that every version in a result is known though the ladder is playing.
    rows = database.tuples(
        "SELECT version, opponent, 2 * wins + draws, 2 * losses + draws FROM results "
        "WHERE period = ?",
        period,
    )
    known = database.tuples(
        "SELECT version, coalesce(elo, 0), coalesce(error, ?) FROM ratings WHERE period = ? "
        "ORDER BY version",
        *(inf, period),
    )
    results = np.fromiter(chain.from_iterable(rows), np.intp, 4 * len(rows)).reshape(-1, 4)
    versions, before, errors_before = map(np.array, zip(*known, strict=True))
    current = np.flatnonzero(np.isin(versions, [each.id for _, each in current_versions(contest)]))
    fit = fit_ladder(
        np.searchsorted(versions, results[:, :2]),
        results[:, 2] / 2,
        results[:, 3] / 2,
        before.astype(float),
        current,
    )
    elo, errors = on_steady_scale(*fit, before, errors_before, current)
    with database.transaction():
        database.run_many(
            f"UPDATE ratings SET elo = ?, error = ? WHERE period = {period:d} AND version = ?",
            zip(elo.tolist(), errors.tolist(), versions.tolist(), strict=True),
        )
        database.update("periods", period, fitted_matches=matches)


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


@dataclass(frozen=True)
class Standings:
    name: str
    game: str
    matches: int
    scale: str  # how it is fixed, as a sentence
    ranking: list[TeamStanding]
    frozen_at: float | None = None
    last_match: int | None = None  # that the public may see, while frozen

    def row_of(self, team: Team) -> TeamStanding | None:
        return next((row for row in self.ranking if row.team == team.name), None)

    @property
    def teams(self) -> int:
        return sum(not row.baseline for row in self.ranking)

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "game": self.game,
            "matches": self.matches,
            "scale": self.scale,
            "frozen": self.frozen_at is not None,
            "ranking": [vars(row) for row in self.ranking],
        }


def standings(contest: Contest) -> Standings:
    ratings, settings = Ratings(contest), contest.settings
    ranking = rank_versions(current_versions(contest), ratings)
    return Standings(settings.name, settings.game, ratings.matches, SCALE, ranking)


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


def rank_versions(versions: Sequence[tuple[Team, Version]], ratings: Ratings) -> list[TeamStanding]:
    rated = sorted(
        ((team, version, ratings.of(version.id)) for team, version in versions),
        key=lambda each: (-tenths(each[2].elo), fold(each[0].name)),
    )
    of_teams = [rating for team, _, rating in rated if not team.baseline]
    elo, errors = np.array([each[-2:] for each in of_teams]).reshape(-1, 2).T
    # Errors are measured from the field's mean, and in a small field one's rise is another's fall.
    errors = errors * (len(rated) / max(len(rated) - 1, 1)) ** 0.5
    samples = np.random.default_rng(0).normal(elo, errors, (_SAMPLES, len(elo)))
    ranges = enumerate(zip(*Strengths(elo, samples).rank_ranges(), strict=True), 1)
    rows = []
    for team, version, rating in rated:
        rank = best = worst = None
        if not team.baseline:
            rank, (low, high) = next(ranges)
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
                elo_low=tenths(rating.low),
                elo_high=tenths(rating.high),
                provisional=rating.is_provisional,
                best_rank=best,
                worst_rank=worst,
                wins=rating.wins,
                draws=rating.draws,
                losses=rating.losses,
                forfeits=rating.forfeits,
            )
        )
    return rows

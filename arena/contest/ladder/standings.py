"""The ladder's ranking, as the command, the site and the server all give it."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from arena.contest.contest import Contest
from arena.contest.handing_in.versions import Version, current_versions
from arena.contest.ladder.matches import last_match
from arena.contest.ladder.ratings import SCALE, Ratings
from arena.contest.people.teams import Team, all_teams, fold
from arena.ratings.elo import Strengths
from arena.report.analysis.ranking import tenths

FROZEN = "frozen"  # the fact that holds the public standings while they are frozen
_ELO_A_POINT = 50  # of `mu`, which makes it about as a run's TrueSkill rating would be
_SAMPLES = 400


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

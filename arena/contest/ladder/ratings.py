"""Each version's record and rating on the ladder, under today's rules."""

from itertools import chain
from math import inf
from typing import NamedTuple

import numpy as np

from arena.contest.contest import Contest
from arena.contest.handing_in.versions import current_versions
from arena.pairing.ladder import PROVISIONAL_MATCHES
from arena.ratings.elo import Z
from arena.ratings.ladder import PRIOR_ELO, fit_ladder, on_steady_scale

SCALE = "The scale is held steady as new versions come, and 0 has no special meaning."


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

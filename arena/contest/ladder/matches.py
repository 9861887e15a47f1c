"""Reads the ladder's matches back."""

import json
import sqlite3
import struct
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cache, partial
from statistics import fmean
from typing import Any, NamedTuple

import msgspec

from arena.contest.contest import Contest
from arena.contest.handing_in.logs import matches_with_prints, prints_of
from arena.contest.people.teams import Team, all_teams
from arena.referee.journal import Printed
from arena.referee.record import Record
from arena.report.analysis.named_match import Dice, NamedMatch
from arena.report.tables import exported, exported_for_author
from arena.store.rows import unpack_record

LAST = 2**62
WON, DREW, LOST = "won", "drew", "lost"
_MOST_SEARCHED = 3000  # matches, at one go, for those with one result
_NEAR = 50


class MatchFilter(NamedTuple):
    """Of one team's matches. Each is an id, but for the result."""

    rival: int | None = None
    version: int | None = None
    result: str = ""


class LadderMatch(NamedTuple):
    """Each tuple is by seat. Prints and faults' details are there only for a trusted reader."""

    game: str
    record: Record
    teams: tuple[Team, ...]
    versions: tuple[int, ...]  # their ids
    numbers: tuple[int, ...]  # their numbers within their teams
    dice: tuple[Dice, ...]
    period: int
    played_at: float
    read_prints: Callable[[], Mapping[int, list[Printed]]]  # few readers want them

    @property
    def named(self) -> NamedMatch:
        return self._named({})

    @property
    def named_with_prints(self) -> NamedMatch:
        return self._named(self.read_prints())

    def _named(self, prints: Mapping[int, list[Printed]]) -> NamedMatch:
        names = [team.name for team in self.teams]
        return NamedMatch(self.game, names, self.record, prints=prints, params=("",) * len(names))

    def seat_of(self, team: int) -> int:
        """Of several, the one at fault, or else the first."""
        seats = [seat for seat, each in enumerate(self.teams) if each.id == team]
        return (
            seats[0]
            if len(seats) == 1
            else min(seats, key=lambda seat: seat not in self.record.faults)
        )

    def seated(self) -> dict[int, tuple[Team, int]]:
        """Each version at the table, once, with its team and its number."""
        return dict(zip(self.versions, zip(self.teams, self.numbers, strict=True), strict=True))

    def totals(self) -> dict[int, float]:
        return totals_by_version(self.versions, self.record)

    def exported(self, for_team: int | None = None) -> dict[str, Any]:
        """An export's row, with the versions that played, and with that team's own dice."""
        if for_team in [each.id for each in self.teams]:
            row = exported_for_author(
                self.named_with_prints, self.dice[self.seat_of(for_team or 0)]
            )
        else:
            row = exported(self.named)
        row["versions"] = self.numbers
        return row

    def as_line(self, team: int) -> bytes:
        """Of that team's matches.jsonl."""
        return msgspec.json.encode(self.exported(team)) + b"\n"


def result_of(record: Record, versions: Sequence[int], version: int) -> str:
    """Below any rival, it has lost. It is empty where another's forfeit ended a table."""
    if record.faults:
        at_fault = {versions[seat] for seat in record.faults}
        return LOST if version in at_fault else WON * (at_fault | {version} == {*versions})
    totals = totals_by_version(versions, record)
    own, best = totals.pop(version), max(totals.values())
    return WON if own > best else LOST if own < best else DREW


def totals_by_version(versions: Sequence[int], record: Record) -> dict[int, float]:
    """One in several seats makes the mean of their totals."""
    seats = list(zip(versions, record.totals(), strict=True))
    if len(totals := dict(seats)) == len(seats):
        return {own: float(total) for own, total in totals.items()}
    return {own: fmean([total for each, total in seats if each == own]) for own in versions}


def last_match(contest: Contest) -> int:
    return contest.database.value("SELECT max(id) FROM matches") or 0


class MatchReader:
    """`trusted` are the teams whose prints and faults' details this reader may see."""

    def __init__(self, contest: Contest, trusted: Container[int] = ()) -> None:
        self._database, self._trusted = contest.database, trusted
        self._contest = contest
        self._seated: dict[int, tuple[Any, ...]] = {}
        self._table = cache(self._read_table)
        self._with_prints = cache(partial(matches_with_prints, contest))
        self._read_names()

    def match(self, number: int) -> LadderMatch | None:
        select = "SELECT * FROM matches WHERE id = ?"
        row = self._database.row(select, number) if 0 < number < LAST else None
        return self._match(row) if row else None

    def newest(self, team: int | None, most: int, before: int = LAST) -> list[LadderMatch]:
        return list(self.each_newest(team, most, before))

    def each_newest(self, team: int | None, most: int, before: int = LAST) -> Iterator[LadderMatch]:
        """Of one team, or of all, under today's rules."""
        select = "SELECT * FROM matches WHERE id < ?2 AND period = ?4 ORDER BY id DESC LIMIT ?3"
        if team is not None:
            select = (
                "SELECT matches.* FROM appearances CROSS JOIN matches ON id = match "
                "WHERE team = ?1 AND match < ?2 AND period = ?4 "
                "GROUP BY match ORDER BY match DESC LIMIT ?3"
            )
        rows = self._database.tuples(select, team, before, most, self._contest.period)
        return map(self._match, rows)

    def filtered(
        self, team: int, most: int, before: int, only: MatchFilter
    ) -> tuple[list[LadderMatch], int | None]:
        """Its newest that pass, and if there may be more, the number to look before."""
        searched = _MOST_SEARCHED if only.result else most + 1
        rows = self._database.rows(
            "SELECT matches.*, version FROM appearances AS own CROSS JOIN matches ON id = match "
            "WHERE team = ?1 AND match < ?2 AND period = ?3 AND version = coalesce(?4, version) "
            "AND (?5 IS NULL OR EXISTS (SELECT 1 FROM appearances WHERE team = ?5 AND match = id)) "
            "GROUP BY match ORDER BY match DESC LIMIT ?6",
            *(team, before, self._contest.period, only.version, only.rival, searched),
        )
        found: list[LadderMatch] = []
        for row in rows:
            if only.result:
                versions = json.loads(row["versions"])
                record = unpack_record(row["id"], row["record"], len(versions))
                if result_of(record, versions, row["version"]) != only.result:
                    continue
            if len(found) == most:
                return found, found[-1].record.match
            found.append(self._match(row))
        return found, rows[-1]["id"] if len(rows) == searched else None

    def _read_names(self) -> None:
        self._teams, self._rules = all_teams(self._contest), self._contest.rules_of_periods()

    def _version(self, version: int) -> tuple[Team, int, int]:
        if version not in self._seated:  # its neighbours are likely to be wanted next
            select = "SELECT id, team, number, load_seed FROM versions WHERE id BETWEEN ? AND ?"
            near = self._database.tuples(select, version - _NEAR, version + _NEAR)
            self._seated |= {row[0]: row for row in near}
        _, team, number, load_seed = self._seated[version]
        if team not in self._teams:
            self._read_names()  # it was added a moment ago
        return self._teams[team], number, int(load_seed)

    def _read_table(self, listed: str) -> tuple[Any, ...]:
        """The versions, their teams, numbers and seeds, and the trusted versions by seat."""
        versions = tuple(json.loads(listed))
        teams, *others = zip(*map(self._version, versions), strict=True)
        seats = [seat for seat, team in enumerate(teams) if team.id in self._trusted]
        return versions, teams, *others, {seat: versions[seat] for seat in seats}

    def _prints(self, trusted: Mapping[int, int], match: int) -> dict[int, list[Printed]]:
        return {
            seat: prints_of(self._contest, version, match, self._with_prints(version))
            for seat, version in trusted.items()
        }

    def _match(self, row: sqlite3.Row | tuple[Any, ...]) -> LadderMatch:
        number, period, played_at, listed, seeds, packed = row[:6]
        versions, teams, numbers, load_seeds, trusted = self._table(listed)
        if period not in self._rules:
            self._read_names()
        record, rules = unpack_record(number, packed, len(versions)), self._rules[period]
        for seat, fault in record.faults.items():
            if seat in trusted:
                select = "SELECT detail FROM faults WHERE match = ? AND seat = ?"
                detail = self._database.value(select, number, seat) or ""
                record.faults[seat] = fault._replace(detail=detail)
        dice = [
            Dice(seat, load_seeds[seat], seed, rules["move_time"])
            for seat, (seed,) in enumerate(struct.iter_unpack("<Q", seeds))
        ]
        prints = partial(self._prints, trusted, number)
        return LadderMatch(
            rules["game"], record, teams, versions, numbers, tuple(dice), period, played_at, prints
        )

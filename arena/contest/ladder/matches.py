"""The ladder's matches: storing them with their sums, and reading them back."""

import sqlite3
import struct
import time
from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from arena.contest.contest import Contest
from arena.contest.handing_in.logs import print_log_of
from arena.contest.people.teams import Team, all_teams
from arena.errors import ArenaError
from arena.referee.journal import Printed
from arena.referee.record import DRAW, VOID, Record
from arena.report.analysis.named_match import Dice, NamedMatch
from arena.report.tables import exported, exported_for_author
from arena.sandbox.limits import Fault
from arena.store.rows import pack_record, unpack_record

LAST = 2**62
_SEEDS = struct.Struct("<2Q")
_SELECT = (
    "SELECT m.*, a.number, b.number, a.load_seed, b.load_seed FROM matches AS m "
    "JOIN versions AS a ON a.id = version0 JOIN versions AS b ON b.id = version1"
)


class Played(NamedTuple):
    """A match to be stored. Its record's players are the ids of two versions."""

    record: Record
    seeds: tuple[int, ...]


class LadderMatch(NamedTuple):
    """Each pair is by seat. Prints and faults' details are there only for a trusted reader."""

    game: str
    record: Record
    teams: tuple[Team, Team]
    versions: tuple[int, int]  # their ids
    numbers: tuple[int, int]  # their numbers within their teams
    dice: tuple[Dice, Dice]
    period: int
    played_at: float
    read_prints: Callable[[], Mapping[int, list[Printed]]]  # few readers want them

    @property
    def named(self) -> NamedMatch:
        return NamedMatch(self.game, [team.name for team in self.teams], self.record)

    @property
    def named_with_prints(self) -> NamedMatch:
        return self.named._replace(prints=self.read_prints())

    def seat_of(self, team: int) -> int:
        return [each.id for each in self.teams].index(team)

    def exported(self, for_team: int | None = None) -> dict[str, Any]:
        """An export's row, with the versions that played, and with that team's own dice."""
        if for_team in [each.id for each in self.teams]:
            row = exported_for_author(
                self.named_with_prints, self.dice[self.seat_of(for_team or 0)]
            )
        else:
            row = exported(self.named)
        return row | {"versions": list(self.numbers)}


def seconds_used(record: Record) -> list[float]:
    """Roughly, each seat's CPU time."""
    moves = sum(hand.text.count("\t") + 1 for hand in record.hands) / 2
    return [timing.mean * moves / 1e6 if timing else 0 for timing in record.timings]


def store_matches(contest: Contest, period: int, matches: Sequence[Played]) -> None:
    """Within a transaction, so that the sums always agree with the matches."""
    database, now, rows, faults = contest.database, time.time(), [], []
    results: defaultdict[tuple[int, int], list[int]] = defaultdict(lambda: [0] * 3)
    by_team: defaultdict[tuple[int, int], list[int]] = defaultdict(lambda: [0] * 3)
    totals: defaultdict[int, list[float]] = defaultdict(lambda: [0] * 6)
    # Since they were played, a version may have moved to another team, or have been erased.
    select = "SELECT team, entry IS NOT NULL FROM versions WHERE id = ?"
    players = {version for record, _ in matches for version in record.players}
    today = {version: database.tuples(select, version)[0] for version in players}
    for record, seeds in matches:
        teams = [today[version][0] for version in record.players]
        reasons = {seat: Fault(fault.reason, "") for seat, fault in record.faults.items()}
        packed = pack_record(record._replace(players=(0, 1), faults=reasons))
        rows.append(
            (record.match, period, now, *teams, *record.players, _SEEDS.pack(*seeds), packed)
        )
        outcome, seconds = record.outcome, seconds_used(record)
        for seat, version in enumerate(record.players):
            total, opponent = totals[version], record.players[1 - seat]
            total[0] += 1
            total[5] += seconds[seat]
            if fault := record.faults.get(seat):
                total[4] += 1
                detail = fault.detail * today[version][1]
                faults.append((record.match, seat, version, fault.reason, detail))
            if outcome != VOID:
                column = 1 if outcome == DRAW else 0 if outcome == seat else 2
                total[1 + column] += 1
                if teams[0] != teams[1]:
                    by_team[teams[seat], teams[1 - seat]][column] += 1
                if version < opponent:
                    results[version, opponent][column] += 1
    try:
        database.run_many("INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    except sqlite3.IntegrityError:  # no lock kept it out
        raise ArenaError(
            "Another program is playing this ladder. Stop it: it may be an older Arena."
        ) from None
    database.run_many("INSERT INTO faults VALUES (?, ?, ?, ?, ?)", faults)
    for table, key, sums in (
        ("results", "version, opponent", results),
        ("team_results", "team, rival", by_team),
    ):
        database.run_many(
            f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (period, {key}) "
            "DO UPDATE SET wins = wins + ?4, draws = draws + ?5, losses = losses + ?6",
            [(period, *pair, *record) for pair, record in sums.items()],
        )
    database.run_many(
        "INSERT INTO ratings VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL) "
        "ON CONFLICT (period, version) DO UPDATE SET "
        "matches = matches + ?3, wins = wins + ?4, draws = draws + ?5, losses = losses + ?6, "
        "forfeits = forfeits + ?7, seconds = seconds + ?8",
        [(period, version, *total) for version, total in totals.items()],
    )


def move_matches(contest: Contest, moved: Mapping[int, tuple[int, int]]) -> None:
    """After these versions have each gone from one team to another."""
    database = contest.database
    for seat in (0, 1):
        database.run_many(
            f"UPDATE matches SET team{seat} = ?3 WHERE team{seat} = ?2 AND version{seat} = ?1",
            [(version, *teams) for version, teams in moved.items()],
        )
    database.run("DELETE FROM team_results")
    database.run(
        "INSERT INTO team_results SELECT period, a.team, b.team, "
        "sum(wins), sum(draws), sum(losses) FROM (SELECT * FROM results UNION ALL "
        "SELECT period, opponent, version, losses, draws, wins FROM results) "
        "JOIN versions AS a ON a.id = version JOIN versions AS b ON b.id = opponent "
        "WHERE a.team != b.team GROUP BY period, a.team, b.team"
    )


def last_match(contest: Contest) -> int:
    return contest.database.value("SELECT max(id) FROM matches") or 0


class MatchReader:
    """`trusted` are the teams whose prints and faults' details this reader may see."""

    def __init__(self, contest: Contest, trusted: Container[int] = ()) -> None:
        self._database, self._trusted = contest.database, trusted
        self._contest, self._print_log = contest, cache(partial(print_log_of, contest))
        self._read_names()

    def match(self, number: int) -> LadderMatch | None:
        row = self._database.row(f"{_SELECT} WHERE m.id = ?", number) if 0 < number < LAST else None
        return self._match(row) if row else None

    def newest(self, team: int | None, most: int, before: int = LAST) -> list[LadderMatch]:
        """Of one team, or of all."""
        page = "SELECT id FROM (SELECT id FROM matches WHERE {} id < ?2 ORDER BY id DESC LIMIT ?3)"
        wheres = ["?1 IS NULL AND"] if team is None else ["team0 = ?1 AND", "team1 = ?1 AND"]
        numbers = " UNION ALL ".join(map(page.format, wheres))
        select = f"{_SELECT} WHERE m.id IN ({numbers}) ORDER BY m.id DESC LIMIT ?3"
        return list(map(self._match, self._database.rows(select, team, before, most)))

    def _read_names(self) -> None:
        self._teams, self._rules = all_teams(self._contest), self._contest.rules_of_periods()

    def _match(self, row: sqlite3.Row) -> LadderMatch:
        number, period, played_at, team0, team1, version0, version1, seeds, packed, *rest = row
        if period not in self._rules or not self._teams.keys() >= {team0, team1}:
            self._read_names()  # they were added a moment ago
        record, rules = unpack_record(number, packed, 2), self._rules[period]
        for seat, fault in record.faults.items():
            if (team0, team1)[seat] in self._trusted:
                select = "SELECT detail FROM faults WHERE match = ? AND seat = ?"
                detail = self._database.value(select, number, seat) or ""
                record.faults[seat] = fault._replace(detail=detail)
        seats = enumerate([(team0, version0), (team1, version1)])
        trusted = {seat: version for seat, (team, version) in seats if team in self._trusted}
        first, second = (
            Dice(seat, int(rest[2 + seat]), seed, rules["move_time"])
            for seat, seed in enumerate(_SEEDS.unpack(seeds))
        )
        return LadderMatch(
            rules["game"],
            record,
            (self._teams[team0], self._teams[team1]),
            (version0, version1),
            (rest[0], rest[1]),
            (first, second),
            period,
            played_at,
            lambda: {seat: self._print_log(each).of(number) for seat, each in trusted.items()},
        )

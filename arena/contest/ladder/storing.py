"""Stores the ladder's matches, with the sums that the standings need."""

import json
import sqlite3
import struct
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from itertools import combinations
from typing import NamedTuple

from arena.contest.contest import Contest
from arena.contest.ladder.matches import (
    totals_by_version,
)
from arena.errors import ArenaError
from arena.ratings.repeats import course_of
from arena.referee.record import DRAW, VOID, Record
from arena.sandbox.limits import Fault
from arena.store.rows import pack_record

_SUMMED = {  # each table of sums: its key after the period, and what is added up
    "results": ("version opponent", "wins draws losses matches evidence"),
    "team_results": ("team rival", "wins draws losses"),
    "ratings": ("version", "wins draws losses pairs lead squares matches forfeits seconds"),
    "table_scores": ("version versions is_repeat", "matches forfeits scored total squares"),
}


class Played(NamedTuple):
    """A match to be stored. Its record's players are the ids of versions."""

    record: Record
    seeds: tuple[int, ...]


def seconds_used(record: Record) -> list[float]:
    """Roughly, each seat's CPU time."""
    moves = sum(hand.text.count("\t") + 1 for hand in record.hands) / len(record.players)
    return [timing.mean * moves / 1e6 if timing else 0 for timing in record.timings]


def store_matches(
    contest: Contest,
    period: int,
    matches: Sequence[Played],
    *,
    by_score: bool = False,
    one_start: bool = False,
) -> None:
    """Within a transaction, so that the sums always agree with the matches."""
    database, now, sums = contest.database, time.time(), _Sums()
    rows, appearances, faults = [], [], []
    # Since they were played, a version may have moved to another team, or have been erased.
    select = "SELECT team, entry IS NOT NULL FROM versions WHERE id = ?"
    players = {version for record, _ in matches for version in record.players}
    today = {version: database.tuples(select, version)[0] for version in players}
    teams = {version: team for version, (team, _) in today.items()}
    for record, seeds in matches:
        reasons = {seat: Fault(fault.reason, "") for seat, fault in record.faults.items()}
        packed = pack_record(record._replace(players=tuple(range(len(seeds))), faults=reasons))
        dice = struct.pack(f"<{len(seeds)}Q", *seeds)
        rows.append((record.match, period, now, _as_json(record.players), dice, packed))
        appearances += [(teams[each], record.match, each) for each in {*record.players}]
        for seat, fault in record.faults.items():
            version = record.players[seat]
            detail = fault.detail * today[version][1]
            faults.append((record.match, seat, version, fault.reason, detail))
        is_repeat = one_start and not database.run(
            "INSERT OR IGNORE INTO plays VALUES (?, ?)", period, _digest_of_play(record)
        )
        sums.add_results(record, teams, is_repeat)
        if by_score:
            sums.add_scores(record, is_repeat)
    try:
        database.run_many("INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?)", rows)
    except sqlite3.IntegrityError:  # no lock kept it out
        raise ArenaError(
            "Another program is playing this ladder. Stop it: it may be an older Arena."
        ) from None
    database.run_many("INSERT INTO appearances VALUES (?, ?, ?)", appearances)
    database.run_many("INSERT INTO faults VALUES (?, ?, ?, ?, ?)", faults)
    for table, (key, columns) in _SUMMED.items():
        names = ["period", *key.split(), *columns.split()]
        added = ", ".join(f"{each} = {each} + excluded.{each}" for each in columns.split())
        database.run_many(
            f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))}) "
            f"ON CONFLICT (period, {', '.join(key.split())}) DO UPDATE SET {added}",
            [(period, *row, *values) for row, values in sums.of[table].items()],
        )
    if matches:
        database.run(
            "UPDATE periods SET matches = matches + ?2, seats = ?3, "
            "lowest = coalesce(min(lowest, ?4), lowest, ?4), "
            "highest = coalesce(max(highest, ?5), highest, ?5) WHERE id = ?1",
            *(period, len(matches), len(matches[0].seeds)),
            *(min(sums.totals, default=None), max(sums.totals, default=None)),
        )


class _Sums:
    """What some matches add to each table of `_SUMMED`, by a row's key."""

    def __init__(self) -> None:
        self.of: dict[str, dict[tuple[object, ...], list[float]]] = {
            table: defaultdict(([0.0] * len(columns.split())).copy)
            for table, (_, columns) in _SUMMED.items()
        }
        self.totals: list[float] = []

    def add_results(self, record: Record, teams: Mapping[int, int], is_repeat: bool) -> None:
        players, ratings = record.players, self.of["ratings"]
        pairs: dict[tuple[int, int], list[int]] = {}  # the lower version's wins, draws and losses
        for first, second in combinations(sorted(range(len(players)), key=players.__getitem__), 2):
            if players[first] != players[second]:
                results = pairs.setdefault((players[first], players[second]), [0, 0, 0])
                if (outcome := record.compare(first, second)) != VOID:
                    results[1 if outcome == DRAW else 2 * outcome] += 1
        leads: defaultdict[int, float] = defaultdict(float)
        for pair, results in pairs.items():
            compared = sum(results)
            _add(self.of["results"][pair], *results, 1, compared and not is_repeat)
            for (own, other), (won, drawn, lost) in (pair, results), (pair[::-1], results[::-1]):
                if compared:
                    leads[own] += (won - lost) / compared
                    _add(ratings[own,], won, drawn, lost, 1)
                    if teams[own] != teams[other]:
                        _add(self.of["team_results"][teams[own], teams[other]], won, drawn, lost)
        for version in {*players}:
            has_forfeited = any(players[seat] == version for seat in record.faults)
            lead = leads[version]
            _add(ratings[version,], 0, 0, 0, 0, lead, lead**2, 1, has_forfeited)
        for version, seconds in zip(players, seconds_used(record), strict=True):
            ratings[version,][-1] += seconds

    def add_scores(self, record: Record, is_repeat: bool) -> None:
        table = _as_json(sorted(record.players))
        self.totals += [] if record.faults else map(float, record.totals())
        for version, total in totals_by_version(record.players, record).items():
            row = self.of["table_scores"][version, table, is_repeat]
            if record.faults:
                _add(row, 1, any(record.players[seat] == version for seat in record.faults))
            else:
                _add(row, 1, 0, 1, total, total**2)


def _add(sums: list[float], *values: float) -> None:
    for at, value in enumerate(values):
        sums[at] += value


def _as_json(versions: Sequence[int]) -> str:
    return f"[{','.join(map(str, versions))}]"


def _digest_of_play(record: Record) -> bytes:
    return blake2b(json.dumps(course_of(record)).encode(), digest_size=16).digest()


def move_matches(contest: Contest, moved: Mapping[int, tuple[int, int]]) -> None:
    """After these versions have each gone from one team to another."""
    database = contest.database
    database.run_many(
        "UPDATE appearances SET team = ?3 WHERE team = ?2 AND version = ?1",
        [(version, *teams) for version, teams in moved.items()],
    )
    database.run("DELETE FROM team_results")
    database.run(
        "INSERT INTO team_results SELECT period, a.team, b.team, "
        "sum(wins), sum(draws), sum(losses) FROM ("
        "SELECT period, version, opponent, wins, draws, losses FROM results UNION ALL "
        "SELECT period, opponent, version, losses, draws, wins FROM results) "
        "JOIN versions AS a ON a.id = version JOIN versions AS b ON b.id = opponent "
        "WHERE a.team != b.team AND wins + draws + losses "
        "GROUP BY period, a.team, b.team"
    )

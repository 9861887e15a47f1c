"""Today's format. A match is one row that says who played what, with a checksum.

`record` is an outline, and then a line for each hand, one for the faults and one for the deal. A
hand is its scores and its moves, with tabs between, and is empty if it never began. One packed
value is read several times more quickly than as many columns. A row does not say how many seats it
has, since that is the same all through a run. Format 2 had the same rows, and always two seats.

`batch` numbers the transaction that stored the row. A reader leaves out the batches that came
after it opened, so it has a steady view without holding a lock.
"""

import json
import sqlite3
import struct
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import chain, combinations, islice
from math import comb, isnan, nan
from typing import Any, NamedTuple
from zlib import crc32

import msgspec
import numpy as np
from numpy.typing import NDArray

from arena.referee.record import Hand, Record
from arena.sandbox.clock import Timing
from arena.sandbox.limits import Fault
from arena.store.connection import APPLICATION, FORMAT, Damage

_SCHEMA = [
    "CREATE TABLE facts (name TEXT PRIMARY KEY, checksum INTEGER NOT NULL, json TEXT NOT NULL)",
    "CREATE TABLE matches (match INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, "
    "record BLOB NOT NULL, batch INTEGER NOT NULL)",
]
_LONGEST_TIME = 65_504.0  # the most that 16 bits hold
_AT_ONCE = 2000


class Rows(NamedTuple):
    """Some matches, in order of number, still packed."""

    numbers: list[int]
    checksums: list[int]
    packed: list[bytes]


class Outlines(NamedTuple):
    """Some matches, in order of number, without their moves."""

    numbers: NDArray[np.int64]
    table: NDArray[Any]  # of `outline_for`
    faults: list[dict[int, Fault]]  # of those that were forfeited
    deals: list[str]  # only if asked for


class Extent(NamedTuple):
    """Stored with every batch of matches, so that a reader can tell if any has gone missing."""

    matches: int = 0
    checksum: int = 0  # the sum of theirs
    batch: int = 0


@cache
def outline_for(seats: int) -> np.dtype[Any]:
    """All of a match that a ranking needs. It is how a row begins, so NumPy reads it at once."""
    return np.dtype(
        [
            ("game", "<u2"),
            ("round", "<u4"),
            ("players", "<u2", (seats,)),
            ("outcomes", "u1", (comb(seats, 2),)),  # for each of `combinations(range(seats), 2)`
            ("forfeited", "?"),
            ("totals", "<f4", (seats,)),
            ("seconds", "<f2", (seats, 2)),  # each one's mean and worst move; NaN if it made none
        ]
    )


@cache
def _packer(seats: int) -> struct.Struct:
    return struct.Struct(f"<H I {seats}H {comb(seats, 2)}B ? {seats}f {2 * seats}e")


def lay_out(connection: sqlite3.Connection, facts: Mapping[str, object]) -> None:
    """A new database, with no match in it."""
    connection.execute(f"PRAGMA application_id = {APPLICATION}")
    connection.execute(f"PRAGMA user_version = {FORMAT}")
    for statement in _SCHEMA:
        connection.execute(statement)
    unknown = dict.fromkeys(["lineup", "planned", "reuse"])
    write_facts(connection, {"not_enforced": [], "progress": Extent(), **unknown, **facts})


def write_facts(connection: sqlite3.Connection, facts: Mapping[str, object]) -> None:
    for name, value in facts.items():
        text = json.dumps(value)
        row = name, _checksum_of_fact(name, text), text
        connection.execute("REPLACE INTO facts VALUES (?, ?, ?)", row)


def read_facts(connection: sqlite3.Connection) -> dict[str, Any]:
    tables = connection.execute("SELECT sql FROM sqlite_master WHERE type = 'table'")
    if not set(_SCHEMA) <= {sql for (sql,) in tables}:
        raise Damage("its tables are not a run's")
    rows = connection.execute("SELECT name, checksum, json FROM facts").fetchall()
    if any(checksum != _checksum_of_fact(name, text) for name, checksum, text in rows):
        raise Damage("its settings fail their checksum")
    return {name: json.loads(text) for name, _, text in rows}


def read_extent(connection: sqlite3.Connection) -> Extent:
    [[text]] = connection.execute("SELECT json FROM facts WHERE name = 'progress'")
    return Extent(*json.loads(text))


def add_records(
    connection: sqlite3.Connection, records: Iterable[Record], before: Extent
) -> Extent:
    matches, checksum, batch = before.matches, before.checksum, before.batch + 1
    remaining = iter(records)
    while some := list(islice(remaining, _AT_ONCE)):
        numbers, packed = [record.match for record in some], list(map(pack_record, some))
        checksums = list(map(crc32, packed, numbers))
        rows = zip(numbers, checksums, packed, strict=True)
        connection.executemany(f"INSERT INTO matches VALUES (?, ?, ?, {batch:d})", rows)
        matches, checksum = matches + len(some), checksum + sum(checksums)
    extent = Extent(matches, checksum, batch)
    write_facts(connection, {"progress": extent})
    return extent


def read_rows(connection: sqlite3.Connection, first: int, last: int, batch: int) -> Rows:
    """A page of them, from batches up to this one. Each has passed its checksum."""
    rows = connection.execute(
        "SELECT match, checksum, record FROM matches "
        f"WHERE match BETWEEN ? AND ? AND batch <= ? ORDER BY match LIMIT {4 * _AT_ONCE}",
        (first, last, batch),
    )
    values = list(chain.from_iterable(rows))  # quicker than rows
    numbers, checksums, packed = values[::3], values[1::3], values[2::3]
    try:
        found = list(map(crc32, packed, numbers))  # starting from its number ties a row to it
    except TypeError:
        raise Damage("a match is garbled") from None
    if found != checksums:
        wrong = next(n for n, a, b in zip(numbers, found, checksums, strict=True) if a != b)
        raise Damage(f"match {wrong} fails its checksum")
    if numbers and (numbers[0] < first or numbers != sorted(numbers)):
        raise Damage("its matches are out of order")
    return Rows(numbers, checksums, packed)


def outlines_of(rows: Rows, seats: int, with_deals: bool) -> Outlines:
    (numbers, _, packed), outline = rows, outline_for(seats)
    table = np.array(packed, f"S{outline.itemsize}").view(outline)  # which keeps the start of each
    forfeited = np.flatnonzero(table["forfeited"])
    faults = [read_faults(_lines(packed[at], seats)[-2], seats) for at in forfeited]
    deals = [_lines(each, seats)[-1] for each in packed] if with_deals else []
    return Outlines(np.array(numbers, np.int64), table, faults, deals)


def _checksum_of_fact(name: object, text: object) -> int | None:
    return crc32(f"{name}\0{text}".encode()) if isinstance(text, str) else None


def pack_record(record: Record) -> bytes:
    seconds = [
        min(time / 1e6, _LONGEST_TIME) for timing in record.timings for time in timing or (nan, nan)
    ]
    seats = len(record.players)
    outcomes = [record.compare(*places) for places in combinations(range(seats), 2)]
    outline = _packer(seats).pack(
        record.game, record.round, *record.players, *outcomes, bool(record.faults),
        *record.totals(), *seconds,
    )  # fmt: skip
    faults = [[place, fault.reason, fault.detail] for place, fault in record.faults.items()]
    lines = [""] * seats + [json.dumps(faults) if faults else "", record.deal]
    for at, (moves, scores) in enumerate(record.hands):
        # Adding 0 makes True a number.
        lines[at] = "".join([f"{score + 0}\t" for score in scores]) + moves
    return outline + "\n".join(lines).encode()


def unpack_record(number: int, packed: bytes, seats: int) -> Record:
    outline = _packer(seats).unpack_from(packed)
    *hands, faults, deal = _lines(packed, seats)
    return Record(
        number,
        outline[0],
        outline[1],
        deal,
        outline[2 : 2 + seats],
        [_hand(line, seats) for line in hands if line],
        read_faults(faults, seats),
        tuple(map(_timing, outline[-2 * seats :: 2], outline[1 - 2 * seats :: 2])),
    )


def read_faults(text: str | None, seats: int) -> dict[int, Fault]:
    return dict(_listed_faults(text, seats)) if text else {}


@lru_cache(maxsize=1024)  # a broken bot makes the same fault in match after match
def _listed_faults(text: str, seats: int) -> list[tuple[int, Fault]]:
    try:
        listed = msgspec.convert(json.loads(text), list[tuple[int, str, str]])
    except (ValueError, msgspec.ValidationError):
        listed = None
    if listed is None or not all(0 <= place < seats for place, _, _ in listed):
        raise Damage("a forfeit cannot be read")
    return [(place, Fault(reason, detail)) for place, reason, detail in listed]


def _lines(packed: bytes, seats: int) -> list[str]:
    return packed[_packer(seats).size :].decode().split("\n", seats + 1)


def _hand(line: str, seats: int) -> Hand:
    *scores, moves = line.split("\t", seats)
    return Hand(moves, tuple(map(_score, scores)))


def _score(text: str) -> Any:
    try:
        return int(text)
    except ValueError:  # a plug-in's may be fractions
        return float(text)


def _timing(mean: float, worst: float) -> Timing | None:
    return None if isnan(mean) else Timing(round(mean * 1e6), round(worst * 1e6))

"""Today's format. A match is one row that says who played what, with a checksum.

`record` is an OUTLINE, and then four lines: hand 1, hand 2, the faults and the deal. A hand is its
two scores and its moves, with tabs between, and is empty if it never began. One packed value is
read several times more quickly than as many columns.

`batch` numbers the transaction that stored the row. A reader leaves out the batches that came
after it opened, so it has a steady view without holding a lock.
"""

import json
import sqlite3
import struct
from collections.abc import Mapping
from itertools import chain
from math import isnan, nan
from typing import Any
from zlib import crc32

import numpy as np

from arena.referee.record import Hand, Record
from arena.sandbox.clock import Timing
from arena.store.connection import Damage
from arena.store.rows import (
    LONGEST_TIME,
    OUTLINE,
    Outlines,
    Progress,
    Span,
    faults_as_text,
    read_faults,
)

SCHEMA = [
    "CREATE TABLE facts (name TEXT PRIMARY KEY, checksum INTEGER NOT NULL, json TEXT NOT NULL)",
    "CREATE TABLE matches (match INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, "
    "record BLOB NOT NULL, batch INTEGER NOT NULL)",
]
_OUTLINE = struct.Struct("<H I 2H B ? 2f 4e")
_SIZE = OUTLINE.itemsize
_SELECT = (
    "SELECT match, checksum, record FROM matches "
    "WHERE match BETWEEN ? AND ? AND batch <= ? ORDER BY match LIMIT ?"
)


def write_facts(connection: sqlite3.Connection, facts: Mapping[str, object]) -> None:
    for name, value in facts.items():
        text = json.dumps(value)
        row = name, _checksum_of_fact(name, text), text
        connection.execute("REPLACE INTO facts VALUES (?, ?, ?)", row)


def read_facts(connection: sqlite3.Connection) -> dict[str, Any]:
    tables = connection.execute("SELECT sql FROM sqlite_master WHERE type = 'table'")
    if not set(SCHEMA) <= {sql for (sql,) in tables}:
        raise Damage("its tables are not a run's")
    rows = connection.execute("SELECT name, checksum, json FROM facts").fetchall()
    if any(checksum != _checksum_of_fact(name, text) for name, checksum, text in rows):
        raise Damage("its settings fail their checksum")
    return {name: json.loads(text) for name, _, text in rows}


def read_progress(connection: sqlite3.Connection) -> Progress:
    [[text]] = connection.execute("SELECT json FROM facts WHERE name = 'progress'")
    return Progress(*json.loads(text))


def write_records(connection: sqlite3.Connection, records: list[Record], batch: int) -> int:
    """Returns the sum of their checksums."""
    numbers, packed = [record.match for record in records], list(map(pack_record, records))
    checksums = list(map(crc32, packed, numbers))
    rows = zip(numbers, checksums, packed, strict=True)
    connection.executemany(f"INSERT INTO matches VALUES (?, ?, ?, {batch:d})", rows)
    return sum(checksums)


def read_records(connection: sqlite3.Connection, span: Span) -> list[Record]:
    numbers, _, packed = _checked_rows(connection, span)
    return list(map(unpack_record, numbers, packed))


def read_outlines(connection: sqlite3.Connection, span: Span, with_deals: bool) -> Outlines:
    numbers, checksums, packed = _checked_rows(connection, span)
    table = np.array(packed, f"S{_SIZE}").view(OUTLINE)  # which keeps the start of each
    faults = [read_faults(_lines(packed[at])[2]) for at in np.flatnonzero(table["forfeited"])]
    deals = [_lines(each)[3] for each in packed] if with_deals else []
    return Outlines(np.array(numbers, np.int64), table, faults, deals, sum(checksums))


def _checked_rows(
    connection: sqlite3.Connection, span: Span
) -> tuple[list[int], list[int], list[bytes]]:
    values = list(chain.from_iterable(connection.execute(_SELECT, span)))  # quicker than rows
    numbers, checksums, packed = values[::3], values[1::3], values[2::3]
    try:
        found = list(map(crc32, packed, numbers))  # starting from its number ties a row to it
    except TypeError:
        raise Damage("a match is garbled") from None
    if found != checksums:
        first = next(n for n, a, b in zip(numbers, found, checksums, strict=True) if a != b)
        raise Damage(f"match {first} fails its checksum")
    return numbers, checksums, packed


def _checksum_of_fact(name: object, text: object) -> int | None:
    return crc32(f"{name}\0{text}".encode()) if isinstance(text, str) else None


def pack_record(record: Record) -> bytes:
    seconds = [
        min(time / 1e6, LONGEST_TIME) for timing in record.timings for time in timing or (nan, nan)
    ]
    outline = _OUTLINE.pack(
        record.game, record.round, *record.players, record.outcome, bool(record.faults),
        *record.totals(), *seconds,
    )  # fmt: skip
    lines = ["", "", faults_as_text(record.faults), record.deal]
    for place, (moves, (first, second)) in enumerate(record.hands):
        lines[place] = f"{first + 0}\t{second + 0}\t{moves}"  # adding 0 makes True a number
    return outline + "\n".join(lines).encode()


def unpack_record(number: int, packed: bytes) -> Record:
    game, round_, first, second, _, _, _, _, *seconds = _OUTLINE.unpack_from(packed)
    *hands, faults, deal = _lines(packed)
    return Record(
        number,
        game,
        round_,
        deal,
        (first, second),
        [_hand(line) for line in hands if line],
        read_faults(faults),
        (_timing(*seconds[:2]), _timing(*seconds[2:])),
    )


def _lines(packed: bytes) -> list[str]:
    return packed[_SIZE:].decode().split("\n", 3)


def _hand(line: str) -> Hand:
    first, second, moves = line.split("\t", 2)
    return Hand(moves, (_score(first), _score(second)))


def _score(text: str) -> Any:
    try:
        return int(text)
    except ValueError:  # a plug-in's may be fractions
        return float(text)


def _timing(mean: float, worst: float) -> Timing | None:
    return None if isnan(mean) else Timing(round(mean * 1e6), round(worst * 1e6))

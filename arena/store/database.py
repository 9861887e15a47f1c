"""`run.sqlite`: a run's settings and matches. One process writes; any number may read."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

from arena.entries.entry import Entry
from arena.errors import ArenaError
from arena.referee.record import DRAW, VOID, Hand, Record
from arena.sandbox.clock import Timing
from arena.sandbox.forfeits import Fault
from arena.store.settings import Lineup, Settings

FILE = "run.sqlite"
DRAFT = FILE + ".new"
FORMAT = 1
_APPLICATION = int.from_bytes(b"AREN")
_COLUMNS = """
    game, round, deal, player0, player1, outcome, faults, moves1, points1_0, points1_1,
    moves2, points2_0, points2_1, mean_time0, worst_time0, mean_time1, worst_time1
"""
_SCHEMA = f"""
    PRAGMA application_id = {_APPLICATION};
    PRAGMA user_version = {FORMAT};
    CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT NOT NULL);
    CREATE TABLE matches (match INTEGER PRIMARY KEY, {_COLUMNS});
"""
_INSERT = f"INSERT INTO matches VALUES ({', '.join('?' * 18)})"
# Who has met in which game. A row that makes no sense gives a pairing that no run has.
_PAIRINGS = f"""
    SELECT DISTINCT
        CASE WHEN outcome IN (0, 1, {DRAW}, {VOID}) AND typeof(round) = 'integer' AND round > 0
            AND typeof(deal) = 'text' AND (faults IS NULL OR json_valid(faults)) THEN game END,
        min(player0, player1), max(player0, player1)
    FROM matches
"""
_PAGE_OF_ROWS = 2000


def create_database(
    folder: Path, settings: Settings, entries: Sequence[Entry], provenance: dict[str, Any]
) -> None:
    """Build it under another name, so that a `run.sqlite` is always a run."""
    facts = {
        "settings": asdict(settings),
        "entries": [asdict(entry) for entry in entries],
        "provenance": provenance,
        "gaps": [],
    }
    try:
        with contextlib.closing(sqlite3.connect(folder / DRAFT)) as connection:
            connection.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {_SCHEMA}")
            rows = [(name, json.dumps(value)) for name, value in facts.items()]
            connection.executemany("INSERT INTO facts VALUES (?, ?)", rows)
            connection.commit()
    except sqlite3.Error as error:
        raise ArenaError(f"Cannot write in {folder}: {error}. Choose another --out.") from None
    os.rename(folder / DRAFT, folder / FILE)


@contextlib.contextmanager
def open_checked(folder: Path) -> Iterator["Database"]:
    """A run that may have come from anywhere, once it has been read through for damage."""
    with Database(folder) as database:
        database.check()
        yield database


class Database:
    """Opens for reading. A reader sees the matches that were stored when it opened."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / FILE
        self._writing = False
        self._check_header()
        with self._reading():
            self._connection = self._connect("ro")
            try:
                self._connection.execute("BEGIN")
                self._read_facts()
            except BaseException:
                self._connection.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._writing:
            # One self-contained file again, which opens even on a read-only disk.
            with contextlib.suppress(sqlite3.Error):
                self._connection.execute("PRAGMA busy_timeout = 200")
                self._connection.execute("PRAGMA journal_mode = DELETE")
        self._connection.close()

    def check(self) -> None:
        """Raise ArenaError if any page of the file is damaged, or any row is no match of its."""
        with self._reading():
            [[verdict]] = self._connection.execute("PRAGMA quick_check(1)")
            if verdict != "ok":
                raise sqlite3.DatabaseError(verdict.splitlines()[-1])
            pairings = self._connection.execute(_PAIRINGS).fetchall()
        if not set(pairings) <= set(self.lineup.pairings() if self.lineup else ()):
            raise self._damaged("it holds a match that is not in its schedule")

    def start_writing(self) -> None:
        """Only under the folder's lock, and checked unless the file is new."""
        self._connection.close()
        with self._storing():
            self._connection, self._writing = self._connect("rw"), True
            self._connection.execute("PRAGMA journal_mode = WAL")
            self._connection.execute("PRAGMA synchronous = NORMAL")

    def add(self, records: Iterable[Record]) -> None:
        with self._storing(), self._connection:
            self._connection.executemany(_INSERT, map(_as_row, records))

    def set_lineup(self, lineup: Lineup) -> None:
        self._set("lineup", lineup.to_json())
        self.lineup: Lineup | None = lineup

    def set_rounds(self, rounds: int) -> None:
        self.settings: Settings = replace(self.settings, rounds=rounds)
        self._set("settings", asdict(self.settings))

    def add_not_enforced(self, not_enforced: Iterable[str]) -> None:
        """Remember everything that any machine, at any time, left unenforced."""
        self.not_enforced: list[str] = sorted({*self.not_enforced, *not_enforced})
        self._set("gaps", self.not_enforced)

    def count(self) -> int:
        return int(self._one("SELECT count(*) FROM matches"))

    def last_match(self) -> int:
        return int(self._one("SELECT coalesce(max(match), 0) FROM matches"))

    def first_missing(self) -> int:
        return int(
            self._one(
                "SELECT match + 1 FROM (SELECT 0 AS match UNION ALL SELECT match FROM matches) AS m"
                " WHERE NOT EXISTS (SELECT 1 FROM matches WHERE match = m.match + 1) LIMIT 1"
            )
        )

    def numbers(self, first: int, last: int) -> set[int]:
        """Which of these matches are stored."""
        query = "SELECT match FROM matches WHERE match BETWEEN ? AND ?"
        with self._reading():
            return {number for (number,) in self._connection.execute(query, (first, last))}

    def draws_and_rated(self, game: int) -> tuple[int, int]:
        query = "SELECT total(outcome = ?), total(outcome != ?) FROM matches WHERE game = ?"
        with self._reading():
            draws, rated = self._connection.execute(query, (DRAW, VOID, game)).fetchone()
        return int(draws), int(rated)

    def records(self, first: int = 1, last: int = 2**62) -> Iterator[Record]:
        """In order of match number."""
        query = "SELECT * FROM matches WHERE match BETWEEN ? AND ? ORDER BY match"
        with self._reading():
            cursor = self._connection.execute(query, (first, last))
            while rows := cursor.fetchmany(_PAGE_OF_ROWS):
                yield from map(_as_record, rows)

    def record(self, number: int) -> Record:
        found = list(self.records(number, number)) if 0 < number < 2**62 else []
        if not found:
            last = self.last_match()
            held = f"Its matches go from 1 to {last}." if last else "None has been played."
            gap = " That one is still to be played." if 0 < number < last else ""
            raise ArenaError(f"This run has no match {number}. {held}{gap}")
        return found[0]

    def _connect(self, mode: str) -> sqlite3.Connection:
        address = f"{self._path.resolve().as_uri()}?mode={mode}"
        return sqlite3.connect(address, uri=True, timeout=30, check_same_thread=False)

    def _check_header(self) -> None:
        """Read it as plain bytes first: SQLite may leave files beside a database that it opens."""
        with self._path.open("rb") as file:
            header = file.read(100)
        if not header.startswith(b"SQLite format 3\0") or len(header) < 100:
            raise self._damaged("it is not a database")
        if int.from_bytes(header[68:72]) != _APPLICATION:
            raise ArenaError(f"{self._path} is another program's database, not an Arena run.")
        self._check_format(int.from_bytes(header[60:64]))

    def _check_format(self, version: int) -> None:
        if version > FORMAT:
            raise ArenaError(
                f"{self._path} has format {version}, from a newer Arena; this one reads up to "
                f"format {FORMAT}. Upgrade Arena to open it."
            )

    def _read_facts(self) -> None:
        self._check_format(self._one("PRAGMA user_version"))
        rows = self._connection.execute("SELECT name, json FROM facts").fetchall()
        try:
            facts = {name: json.loads(text) for name, text in rows}
            self.settings = Settings.from_json(facts["settings"])
            self.entries = [Entry(**entry) for entry in facts["entries"]]
            self.provenance: dict[str, Any] = facts["provenance"]
            self.not_enforced = facts["gaps"]
            self.lineup = Lineup.from_json(facts["lineup"]) if "lineup" in facts else None
        except (KeyError, TypeError, ValueError):
            raise self._damaged("its settings cannot be read") from None

    def _one(self, query: str) -> Any:
        with self._reading():
            return self._connection.execute(query).fetchone()[0]

    def _set(self, name: str, value: object) -> None:
        with self._storing(), self._connection:
            self._connection.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def _damaged(self, cause: object) -> ArenaError:
        return ArenaError(
            f"{self._path} is damaged ({cause}), and has been left as it is. "
            "Restore it from a copy, or play the run again with its seed, which is in arena.log."
        )

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(
                ("SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_READONLY")
            ):
                raise ArenaError(
                    f"Cannot open {self._path}: {error}. Check for a full or read-only disk."
                ) from None
            raise self._damaged(error) from None

    @contextlib.contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise ArenaError(
                f"Cannot write to {self._path}: {error}. What was stored is whole. "
                "If the disk is full, make room."
            ) from None


def _as_row(record: Record) -> Sequence[object]:
    faults = [[seat, fault.reason, fault.detail] for seat, fault in record.faults.items()]
    row = [*record[:4], *record.players, record.outcome, json.dumps(faults) if faults else None]
    row += [field for hand in record.hands for field in (hand.text, *hand.scores)]
    row += [None] * 3 * (2 - len(record.hands))
    return row + [time for timing in record.timings for time in timing or (None, None)]


def _as_record(row: Sequence[Any]) -> Record:
    match, game, round_, deal, first, second, _, faults = row[:8]
    hands = [Hand(text, (a, b)) for text, a, b in (row[8:11], row[11:14]) if text is not None]
    by_seat = {seat: Fault(*fault) for seat, *fault in json.loads(faults or "[]")}
    one, other = (
        None if mean is None else Timing(mean, worst) for mean, worst in (row[14:16], row[16:])
    )
    return Record(match, game, round_, deal, (first, second), hands, by_seat, (one, other))

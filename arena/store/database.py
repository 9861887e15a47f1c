"""Reads and writes `run.sqlite`. One process writes, and whatever is read is checked."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import repeat
from pathlib import Path
from typing import Any, Self, TypeVar

from arena.entries.entry import Entry
from arena.errors import ArenaError
from arena.referee.record import Record
from arena.store.connection import (
    FILE,
    Damage,
    check_structure,
    connect,
    damaged,
    format_of,
    inspect_at_rest,
    is_network_folder,
    overwrite,
    reading,
    roll_back_if_asked,
    storing,
)
from arena.store.rows import (
    Extent,
    Outlines,
    Rows,
    add_records,
    lay_out,
    outlines_of,
    read_extent,
    read_facts,
    read_rows,
    unpack_record,
    write_facts,
)
from arena.store.settings import KNOCKOUT, UNREADABLE, Lineup, Settings, stored_as

T = TypeVar("T")
_NUMBERS_AT_ONCE = 8000
_LAST = 2**62
DRAFT = FILE + ".new"


@contextlib.contextmanager
def open_checked(folder: Path) -> Iterator["Database"]:
    """A run that may have come from anywhere, once it has been read through for damage."""
    with Database(folder) as database:
        database.check()
        yield database


class Database:
    """A run as it was when it was opened. No lock is held between reads, so no writer waits."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / FILE
        self.is_converted = False  # from a format that had no checksums; the file is unchanged
        with reading(self.path):
            inspect_at_rest(self.path)
            self._connection = self._file = connect(self.path, "mode=ro")
        try:
            self._read(self._open)
        except BaseException:
            self._file.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.entries]

    def count(self) -> int:
        return self._extent.matches

    def check(self) -> None:
        """Raise ArenaError if any of the file is damaged."""
        self.check_structure()
        for _ in self._pages():
            pass

    def check_structure(self) -> None:
        self._read(lambda: check_structure(self._connection))

    def keep_conversion(self) -> None:
        """Only under the folder's lock, and once its matches have been vouched for."""
        overwrite(self.path, self._connection)

    def outlines(self, *, with_deals: bool = False) -> Iterator[Outlines]:
        """Every match, a page at a time."""
        seats = self.settings.seats
        with reading(self.path):
            yield from (outlines_of(rows, seats, with_deals) for rows in self._pages())

    def records(self, first: int = 1, last: int = _LAST) -> Iterator[Record]:
        """In order of match number."""
        with reading(self.path):
            for rows in self._pages(first, last):
                yield from map(
                    unpack_record, rows.numbers, rows.packed, repeat(self.settings.seats)
                )

    def record(self, number: int) -> Record:
        found = list(self.records(number, number)) if 0 < number < _LAST else []
        if not found:
            last = self.last_match()
            held = f"Its matches go from 1 to {last}." if last else "None has been played."
            gap = " That one is still to be played." if 0 < number < last else ""
            raise ArenaError(f"This run has no match {number}. {held}{gap}")
        return found[0]

    def last_match(self) -> int:
        return next(iter(self._numbers("ORDER BY match DESC LIMIT 1")), 0)

    def numbers(self, first: int = 1, last: int = _LAST) -> list[int]:
        """Which of these matches are stored."""
        return self._numbers("AND match BETWEEN ? AND ? ORDER BY match", first, last)

    def first_missing(self) -> int:
        """Gaps lie near the end, so it looks back only until it has passed them all."""
        first, gaps = self.last_match() + 1, self.last_match() - self.count()
        while gaps > 0 and first > 1:
            span = range(max(first - _NUMBERS_AT_ONCE, 1), first)
            missing = set(span).difference(self.numbers(span[0], span[-1]))
            gaps -= len(missing)
            first = span[0] if gaps > 0 else min(missing)
        return first

    def last_ranked(self) -> int:
        """A block leaves some pairs far ahead of others, so a ranking ends with a whole round."""
        lineup, pairing = self.lineup, self.settings.pairing
        if not (self.in_blocks and lineup) or pairing == KNOCKOUT or self.count() == self.planned:
            return self.last_match()
        size = lineup.round_size(self.settings)
        return (self.first_missing() - 1) // size * size

    def _pages(self, first: int = 1, last: int = _LAST) -> Iterator[Rows]:
        """That none of a whole run is missing is proven only at the end."""
        extent, start, found, checksum = self._extent, first, 0, 0

        def next_page() -> Rows:
            return read_rows(self._connection, start, last, extent.batch)

        while (rows := self._read(next_page)).numbers:
            start = min(rows.numbers[-1], _LAST) + 1
            found, checksum = found + len(rows.numbers), checksum + sum(rows.checksums)
            yield rows
        if (first, last) == (1, _LAST) and (found, checksum) != extent[:2]:
            raise damaged(self.path, f"its {found:,} matches are not the {extent.matches:,} stored")

    def _numbers(self, clauses: str, *values: int) -> list[int]:
        select = f"SELECT match FROM matches WHERE batch <= {self._extent.batch:d} {clauses}"
        return self._read(lambda: [match for (match,) in self._connection.execute(select, values)])

    def _read(self, query: Callable[[], T]) -> T:
        with reading(self.path):
            while True:
                try:
                    return query()
                except sqlite3.Error as error:
                    if not roll_back_if_asked(self.path, error):
                        raise

    def _open(self) -> None:
        with self._file:
            self._file.execute("BEGIN")
            if format_of(self._file, self.path) == 1:  # a run of format 2 is sound as it stands
                from arena.store.upgrade import copy_of

                self._connection, self.is_converted = copy_of(self._file, self.path), True
        try:
            facts = read_facts(self._connection)
            self.settings = stored_as(Settings, facts["settings"])
            self.entries = [stored_as(Entry, entry) for entry in facts["entries"]]
            self.provenance: dict[str, Any] = facts["provenance"]
            self.not_enforced: list[str] = facts["not_enforced"]
            # These two are unknown until the trials are over.
            self.lineup: Lineup | None = facts["lineup"] and Lineup.from_json(facts["lineup"])
            self.planned: int | None = facts["planned"]
            self.to_reuse: list[str] | None = facts["reuse"]  # where to look for that run
            self.in_blocks: bool = facts.get("in_blocks", False)  # or else a round at a time
            self._extent = Extent(*facts["progress"])
        except UNREADABLE:
            raise Damage("its settings cannot be read") from None


class FolderMoved(ArenaError):
    """Whatever is now at the run's old path is not ours to touch."""


def create_database(
    folder: Path,
    settings: Settings,
    entries: Sequence[Entry],
    provenance: dict[str, Any],
    to_reuse: list[str] | None = None,
) -> None:
    """Build it under another name, so that a `run.sqlite` is always a run."""
    facts = {
        "settings": asdict(settings),
        "entries": [entry._asdict() for entry in entries],
        "provenance": provenance,
        "reuse": to_reuse,
    }
    try:
        with contextlib.closing(connect(folder / DRAFT, "mode=rwc")) as connection:
            connection.executescript("PRAGMA journal_mode = OFF; BEGIN")
            lay_out(connection, facts)
            connection.commit()
    except sqlite3.Error as error:
        raise ArenaError(f"Cannot write in {folder}: {error}. Choose another --out.") from None
    os.rename(folder / DRAFT, folder / FILE)


class Writer(Database):
    """Only under the folder's lock, and checked unless the file is new. It reads what it writes."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder.absolute())
        self._file.close()
        assert not self.is_converted, "it has yet to be vouched for"
        self._place = self.folder.stat()
        with storing(self.path):
            self._connection = self._file = connect(self.path, "mode=rw")
            # WAL is quicker, and never keeps a reader waiting. The other needs only file locks.
            journal = "DELETE" if is_network_folder(folder) else "WAL"
            self._connection.execute(f"PRAGMA journal_mode = {journal}")
            self._connection.execute("PRAGMA synchronous = NORMAL")
            self._connection.execute("PRAGMA wal_autocheckpoint = 250")  # a few seconds' pages

    def __exit__(self, *exception: object) -> None:
        # One self-contained file again, which opens even on a read-only disk.
        with contextlib.suppress(sqlite3.Error):
            self._connection.execute("PRAGMA busy_timeout = 200")
            self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            self._connection.execute("PRAGMA journal_mode = DELETE")
        super().__exit__(*exception)

    def add(self, records: Iterable[Record]) -> None:
        with self._transaction():
            extent = add_records(self._connection, records, self._extent)
        self._extent = extent

    def add_reused(self, records: Iterable[Record], not_enforced: Iterable[str]) -> None:
        """All at once, with what their sandbox lacked. Nothing is then left to reuse."""
        with self._transaction():
            extent = add_records(self._connection, records, self._extent)
            brought = not_enforced if extent.matches > self.count() else ()
            lacking = sorted({*self.not_enforced, *brought})
            write_facts(self._connection, {"reuse": None, "not_enforced": lacking})
        self._extent, self.to_reuse, self.not_enforced = extent, None, lacking

    def set_lineup(self, lineup: Lineup, planned: int, entries: Sequence[Entry]) -> None:
        """It may be set again with more entries, at the end, since a match names its players."""
        self._set(
            lineup=lineup.to_json(), planned=planned, entries=[entry._asdict() for entry in entries]
        )
        self.lineup, self.planned, self.entries = lineup, planned, list(entries)

    def begin_blocks(self) -> None:
        self._set(in_blocks=True)
        self.in_blocks = True

    def end_early(self, rounds: int, planned: int) -> None:
        # With no new field, so that the release that began the run can still read it.
        stored = self._read(lambda: read_facts(self._connection))["settings"]
        self._set(settings=stored | {"rounds": rounds}, planned=planned)
        self.settings, self.planned = replace(self.settings, rounds=rounds), planned

    def add_not_enforced(self, not_enforced: Iterable[str]) -> None:
        """Remember everything that any machine, at any time, left unenforced."""
        self.not_enforced = sorted({*self.not_enforced, *not_enforced})
        self._set(not_enforced=self.not_enforced)

    def check_in_place(self) -> None:
        """Bots read their files by path, so nothing that they played since a move can be kept."""
        with contextlib.suppress(OSError):
            if os.path.samestat(self._place, self.folder.stat()):
                return
        raise FolderMoved(
            f"The run's folder, {self.folder}, was moved or deleted during play. What was stored "
            "is whole. To go on, type 'arena resume' and the folder's new name."
        )

    def _set(self, **facts: object) -> None:
        with self._transaction():
            write_facts(self._connection, facts)

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        self.check_in_place()
        with storing(self.path), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            # The folder's lock does not reach from one machine to another.
            if read_extent(self._connection) != self._extent:
                raise ArenaError(f"Another program is writing to {self.path}. Let it finish.")
            yield

"""Makes `run.sqlite`, and adds to it. One process writes; any number may read meanwhile."""

import contextlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from arena.entries.entry import Entry
from arena.errors import ArenaError
from arena.referee.record import Record
from arena.store import rows
from arena.store.connection import FILE, connect, storing
from arena.store.database import Database
from arena.store.network import is_network_folder
from arena.store.settings import Lineup, Settings

DRAFT = FILE + ".new"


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
            rows.lay_out(connection, facts)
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
            extent = rows.add_records(self._connection, records, self._extent)
        self._extent = extent

    def add_reused(self, records: Iterable[Record], not_enforced: Iterable[str]) -> None:
        """All at once, with what their sandbox lacked. Nothing is then left to reuse."""
        with self._transaction():
            extent = rows.add_records(self._connection, records, self._extent)
            brought = not_enforced if extent.matches > self.count() else ()
            lacking = sorted({*self.not_enforced, *brought})
            rows.write_facts(self._connection, {"reuse": None, "not_enforced": lacking})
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
        settings = replace(self.settings, rounds=rounds)
        self._set(settings=asdict(settings), planned=planned)
        self.settings, self.planned = settings, planned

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
            rows.write_facts(self._connection, facts)

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        self.check_in_place()
        with storing(self.path), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            # The folder's lock does not reach from one machine to another.
            if rows.read_extent(self._connection) != self._extent:
                raise ArenaError(f"Another program is writing to {self.path}. Let it finish.")
            yield

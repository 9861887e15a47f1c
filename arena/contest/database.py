"""Opens `contest.sqlite`. Any number of processes may read it and take turns to write."""

import contextlib
import json
import os
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.store.connection import connect, is_network_folder

FILE = "contest.sqlite"
MARK = ".contest"  # an empty file, which shows that there has been a database here
FORMAT = 4
INHERITED = "inherited settings"  # the fact: the defaults of a contest that began in format 1
UPGRADED = "upgraded"  # the fact: whether all else of format 1 has gone from such a contest
APPLICATION = int.from_bytes(b"ARCO")
_OUT_OF_REACH = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")


class StorageError(ArenaError):
    """The database cannot be used just now. What it holds is whole."""

    is_full = False  # whether the disk is


def is_read_only(folder: Path) -> bool:
    return not all(os.access(each, os.W_OK) for each in (folder, *folder.glob(FILE)))


class ContestDatabase:
    def __init__(self, folder: Path, *, check: bool = False, only_reading: bool = False) -> None:
        """With `only_reading`, a temporary copy stands in for one that is old or read-only."""
        self.path = folder / FILE
        self.remarks: list[str] = []  # on an upgrade
        with self._in_words():
            if not self.path.exists():
                self._check_is_new(folder)
                self._create()
            is_fixed = only_reading and is_read_only(folder)
            # SQLite would make a log beside it, even to read it.
            is_at_rest = is_fixed and not any(folder.glob(f"{FILE}-*"))
            self._stored = connect(self.path, "immutable=1" if is_at_rest else "mode=rw")
            self._connection = self._stored
            try:
                self._check_format()
                if check:
                    self.check()
                if is_fixed or (only_reading and self._is_outdated()):
                    self._connection = sqlite3.connect("", isolation_level=None)
                    self._stored.backup(self._connection)
                else:
                    self._connection.execute("PRAGMA synchronous = FULL")
                    self._connection.execute("PRAGMA secure_delete = FAST")
                    self._connection.execute("PRAGMA journal_size_limit = 16000000")
                    if is_network_folder(folder):
                        self._connection.execute("PRAGMA journal_mode = DELETE")
                    elif self.value("PRAGMA journal_mode") != "wal":
                        self._connection.execute("PRAGMA journal_mode = WAL")
                self._connection.row_factory = sqlite3.Row
                if self._is_outdated():
                    self._upgrade()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self._connection.close()
        self._stored.close()

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._in_words():
            return self._connection.execute(sql, values).fetchall()

    def tuples(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        """As `rows`, but quicker where there are very many."""
        with self._in_words():
            cursor = self._connection.cursor()
            cursor.row_factory = None
            return cursor.execute(sql, values).fetchall()

    def row(self, sql: str, *values: object) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, *values)), None)

    def value(self, sql: str, *values: object) -> Any:
        row = self.row(sql, *values)
        return row[0] if row else None

    def run(self, sql: str, *values: object) -> int:
        """Returns how many rows it changed."""
        with self._in_words():
            return self._connection.execute(sql, values).rowcount

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._in_words():
            self._connection.executemany(sql, rows)

    def insert(self, table: str, **values: object) -> int:
        """Returns the new row's id."""
        marks = ", ".join("?" * len(values))
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})"
        with self._in_words():
            return self._connection.execute(sql, [*values.values()]).lastrowid or 0

    def update(self, table: str, row: int, **values: object) -> None:
        columns = ", ".join(f"{name} = ?" for name in values)
        self.run(f"UPDATE {table} SET {columns} WHERE id = ?", *values.values(), row)

    def fact(self, name: str) -> Any:
        return json.loads(self.value("SELECT json FROM facts WHERE name = ?", name) or "null")

    def set_fact(self, name: str, value: object) -> None:
        self.run("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def changes_by_others(self) -> int:
        """A number that differs whenever another connection has written."""
        return int(self.value("PRAGMA data_version"))

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with no other writer meanwhile. One within another joins it."""
        if self._connection.in_transaction:
            yield
            return
        with self._in_words(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def check(self, pragma: str = "quick_check") -> None:
        """Reads it through, and raises ArenaError if it is damaged."""
        if (verdict := self.value(f"PRAGMA {pragma}(1)")) != "ok":
            raise self._damaged(verdict.splitlines()[-1])

    def copy_to(self, path: Path) -> None:
        """A whole copy, as of one moment, though others are writing."""
        with self._in_words(), contextlib.closing(connect(path, "mode=rwc")) as copy:
            self._stored.backup(copy)

    def _check_is_new(self, folder: Path) -> None:
        traces = (MARK, f"{FILE}-wal", f"entries/{'[0-9a-f]' * 16}", "uploads/*/*")
        # Another first command may have made it, and then those, a moment ago.
        if any(any(folder.glob(each)) for each in traces) and not self.path.exists():
            raise ArenaError(
                f"{self.path} is missing, though this contest has begun. Put it back, or restore "
                "a backup. To start afresh, use a new folder."
            )

    def _damaged(self, cause: object) -> ArenaError:
        return ArenaError(
            f"{self.path} is damaged ({cause}), and has been left as it is. "
            "Restore it from a backup."
        )

    def _create(self) -> None:
        """Under another name, so that two first commands cannot each build half of it."""
        schema = files(__package__).joinpath("schema.txt").read_text("utf-8")
        # Only its owner can read what mkstemp makes, and the database holds the teams' tokens.
        descriptor, draft = tempfile.mkstemp(prefix=f".{FILE}-", dir=self.path.parent)
        os.close(descriptor)
        try:
            with contextlib.closing(connect(Path(draft), "mode=rw")) as connection:
                connection.executescript(
                    f"BEGIN; PRAGMA application_id = {APPLICATION}; "
                    f"PRAGMA user_version = {FORMAT}; {schema} COMMIT;"
                )
                if not is_network_folder(self.path.parent):
                    connection.execute("PRAGMA journal_mode = WAL")
            try:
                os.link(draft, self.path)
            except OSError:  # another command was first, or this disk has no links
                if not self.path.exists():
                    os.rename(draft, self.path)
        finally:
            Path(draft).unlink(missing_ok=True)

    def _is_outdated(self) -> bool:
        is_old = self.value("PRAGMA user_version") < FORMAT
        return bool(is_old or (self.fact(INHERITED) and not self.fact(UPGRADED)))

    def _upgrade(self) -> None:
        from arena.contest.upgrade import upgrade  # which knows all the rest of a contest

        with self.transaction():
            self.remarks = upgrade(self, may_save=self._connection is self._stored)

    def _check_format(self) -> None:
        if self.value("PRAGMA application_id") != APPLICATION:
            raise ArenaError(f"{self.path} is not a contest's database. Restore it from a backup.")
        # SQLite would read a page that is cut short as if it ended in zeros.
        if self.path.stat().st_size % self.value("PRAGMA page_size"):
            raise self._damaged("its end is cut off")
        if (found := self.value("PRAGMA user_version")) > FORMAT:
            raise ArenaError(
                f"{self.path} has format {found}, from a newer Arena; this one reads up to "
                f"format {FORMAT}. Upgrade Arena to open it."
            )

    @contextlib.contextmanager
    def _in_words(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            kind = getattr(error, "sqlite_errorname", "")
            if kind.startswith(("SQLITE_BUSY", "SQLITE_PROTOCOL")):
                advice = "Close any other program that has it open, and try again."
            elif kind.startswith(_OUT_OF_REACH):
                advice = "If the disk is full or read-only, make room or move the folder."
            elif kind.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise self._damaged(error) from None
            else:
                raise
            refusal = StorageError(
                f"Cannot use {self.path}: {error}. What was stored is whole. {advice}"
            )
            refusal.is_full = kind == "SQLITE_FULL"
            raise refusal from None

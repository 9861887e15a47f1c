"""Opens `run.sqlite`, on a local disk or a network's, and puts SQLite's errors into words.

Only SQLite may open the file. When a process closes any descriptor of it, the system drops all of
that process's locks, and another can then delete the log that a live run is writing to.
"""

import contextlib
import os
import re
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from arena.errors import ArenaError

# FUSE may be anything, and virtual machines' shared folders have the same trouble.
_SHARED = re.compile(
    r"nfs|cifs|smb|afp|afs|openafs|coda|ncp|9p|v9fs|drvfs|ceph|gluster|lustre|gpfs|beegfs|panfs"
    r"|ocfs|gfs|webdav|davfs|vboxsf|vmhgfs|prl_fs|virtiofs|(mac|osx)?fuse(?!blk)"
)
_REMOTE = 4  # Windows's DRIVE_REMOTE
FILE = "run.sqlite"
FORMAT = 3
APPLICATION = int.from_bytes(b"AREN")
_NOT_THE_FILES_FAULT = tuple(
    f"SQLITE_{kind}" for kind in ("CANTOPEN", "IOERR", "READONLY", "PROTOCOL", "FULL")
)
_IN_USE = "Close any other program that has it open."


def is_network_folder(folder: Path) -> bool:
    if sys.platform == "win32":  # where a share names the kind of the server's own disk
        import ctypes

        drives = {
            path.drive.removeprefix("\\\\?\\") for path in (folder.absolute(), folder.resolve())
        }
        kind_of = ctypes.windll.kernel32.GetDriveTypeW
        return any(not drive.endswith(":") or kind_of(f"{drive}\\") == _REMOTE for drive in drives)
    place = folder.resolve()
    # Of those that hold it, the last to be mounted hides the rest.
    kinds = [kind for point, kind in _mounts() if place.is_relative_to(point)]
    return bool(kinds and _SHARED.match(kinds[-1]))


def _mounts() -> list[tuple[str, str]]:
    """Each mount point and its kind of file system, the shallowest first."""
    if sys.platform == "linux":
        try:
            table = Path("/proc/self/mounts").read_text("utf-8", "surrogateescape")
        except OSError:
            return []
        lines = [line.split(" ") for line in table.split("\n") if line]
        mounts = [(_unescaped(point), kind) for _, point, kind, *_ in lines]
    else:
        import psutil

        mounts = [(each.mountpoint, each.fstype) for each in psutil.disk_partitions(all=True)]
    return sorted(mounts, key=lambda mount: len(mount[0]))


def _unescaped(point: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), point)


class Damage(Exception):
    """Something read is not what was written. The message says what."""


def connect(path: Path, options: str) -> sqlite3.Connection:
    """Always by URI: SQLite would take a plain path that starts with `file:` for one."""
    # Not `as_uri`, which makes a host of the server in \\server\share. SQLite refuses any host.
    name = quote(os.fsencode(path.absolute().as_posix()), safe="/:")
    address = f"file:///{name.removeprefix('/')}?{options}"
    return sqlite3.connect(
        address, timeout=30, isolation_level=None, check_same_thread=False, uri=True
    )


def format_of(connection: sqlite3.Connection, path: Path) -> int:
    """Raises ArenaError unless it is a run that this Arena can read."""
    [[pages]] = connection.execute("PRAGMA page_count")
    [[application]] = connection.execute("PRAGMA application_id")
    [[version]] = connection.execute("PRAGMA user_version")
    if not pages:
        raise Damage("it is not a database")
    if application != APPLICATION:
        raise ArenaError(f"{path} is another program's database, not an Arena run.")
    if version > FORMAT:
        raise ArenaError(
            f"{path} has format {version}, from a newer Arena; this one reads up to "
            f"format {FORMAT}. Upgrade Arena to open it."
        )
    if version < 1:
        raise Damage("its format's number is wrong")
    return int(version)


def inspect_at_rest(path: Path) -> None:
    """Refuse what can be refused before SQLite, in opening it, leaves any file beside it."""
    before = path.stat()
    try:
        with contextlib.closing(connect(path, "immutable=1")) as connection:
            format_of(connection, path)
            [[page]] = connection.execute("PRAGMA page_size")
        if before.st_size % page:  # SQLite would read zeros for the rest of the page
            raise Damage("its end is cut off")
    except (sqlite3.Error, Damage):
        # While a log stands beside it, or it is being written, the file alone need not be whole.
        logs = [path.with_name(path.name + suffix) for suffix in ("-wal", "-journal")]
        if not any(map(_has_content, logs)) and path.stat().st_mtime_ns == before.st_mtime_ns:
            raise


def check_structure(connection: sqlite3.Connection) -> None:
    """SQLite's own, on which finding a match by its number depends."""
    [[verdict]] = connection.execute("PRAGMA quick_check(1)")
    if verdict != "ok":
        raise Damage(verdict.splitlines()[-1])


def overwrite(path: Path, source: sqlite3.Connection) -> None:
    """In one transaction, so that a kill leaves the old contents or the new."""

    def give_up_if_busy(status: int, *pages: int) -> None:  # or Python would try for ever
        if status == sqlite3.SQLITE_BUSY:
            raise ArenaError(f"Cannot write to {path}: it is locked. {_IN_USE}")

    with storing(path), contextlib.closing(connect(path, "mode=rw")) as connection:
        source.backup(connection, progress=give_up_if_busy)


def damaged(path: Path, cause: object) -> ArenaError:
    return ArenaError(
        f"{path} is damaged ({cause}), and has been left as it is. "
        "Restore it from a copy, or play the run again with its seed, which is in arena.log."
    )


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Damage as damage:
        raise damaged(path, damage) from None
    except (UnicodeDecodeError, MemoryError):  # SQLite's ways of meeting some garbled values
        raise damaged(path, "it holds something unreadable") from None
    except sqlite3.Error as error:
        if _kind(error).startswith("SQLITE_BUSY"):
            raise ArenaError(f"Cannot read {path}: {error}. {_IN_USE}") from None
        if _kind(error).startswith(_NOT_THE_FILES_FAULT):
            raise ArenaError(
                f"Cannot open {path}: {error}. Check for a full or read-only disk. "
                "If it is in a network folder, copy the run to this machine's own disk."
            ) from None
        raise damaged(path, error) from None


@contextlib.contextmanager
def storing(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        busy = _kind(error).startswith("SQLITE_BUSY")
        advice = _IN_USE if busy else "If the disk is full, make room."
        raise ArenaError(
            f"Cannot write to {path}: {error}. What was stored is whole. {advice}"
        ) from None


def roll_back_if_asked(path: Path, error: sqlite3.Error) -> bool:
    """A writer that was killed without WAL leaves a journal, which only a writer can undo."""
    if _kind(error) != "SQLITE_READONLY_ROLLBACK":
        return False
    with contextlib.closing(connect(path, "mode=rw")) as connection:
        connection.execute("PRAGMA user_version")
    return True


def _kind(error: sqlite3.Error) -> str:
    return getattr(error, "sqlite_errorname", "")


def _has_content(path: Path) -> bool:
    try:
        return path.stat().st_size > 0
    except OSError:
        return False

"""Locks, and the few things that differ on Windows outside the sandbox's back end."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from arena.errors import ArenaError

LOCK = ".lock"
_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(?= *(\.|$))")


class InUse(ArenaError):
    """Another process holds a folder's lock."""


def is_portable() -> bool:
    """Whether bots go without Linux's sandbox. Linux can be told to, to try what others get."""
    return sys.platform != "linux" or os.environ.get("ARENA_BACKEND") == "portable"


def own_python() -> tuple[str, dict[str, str]]:
    """This interpreter, and what its environment needs.

    In a virtual environment on Windows, `sys.executable` only starts the real one, as a child.
    """
    base = getattr(sys, "_base_executable", sys.executable)
    if sys.platform == "win32" and base != sys.executable:
        return base, {"__PYVENV_LAUNCHER__": sys.executable}
    return sys.executable, {}


def relative(path: Path, start: Path = Path()) -> str:
    """Or else the whole path, since on Windows none leads from one drive to another."""
    try:
        return os.path.relpath(path, start)
    except ValueError:
        return os.path.abspath(path)


def without_reserved_name(name: str) -> str:
    """Windows takes a file called `aux` or `con.py` for a device, so no system may make one."""
    found = _RESERVED.match(name)
    return f"{found[1]}_{name[found.end() :]}" if found else name


@contextlib.contextmanager
def locked(folder: Path, name: str = LOCK, *, wait: bool = False) -> Iterator[None]:
    """The system drops the lock when its holder dies, so it can never be stale."""
    import filelock  # slow to import

    try:
        lock = filelock.FileLock(folder / name, thread_local=False).acquire(blocking=wait)
    except filelock.Timeout:
        raise InUse(
            f"{folder} is still being played by another process. 'arena report' shows a run so far."
        ) from None
    with lock:
        yield

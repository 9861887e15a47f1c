"""What psutil can tell of a process, on any system."""

from typing import Any

from arena.sandbox.backend import Usage


def portable_usage(pid: int) -> Usage:
    resident = reading(pid, "memory_info").rss
    return Usage(resident, resident, reading(pid, "num_threads"))


def reading(pid: int, name: str) -> Any:
    import psutil  # Linux's back end reads /proc instead, and does not install it

    try:
        return getattr(psutil.Process(pid), name)()
    except psutil.Error as error:
        raise OSError(str(error)) from None

"""Readings of another process: its CPU time, whether it is awake, and what it holds."""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from math import inf
from typing import NamedTuple

from arena.botside.confine import SCRATCH_LIMIT

MOST_SCRATCH_FILES = 4000


class Usage(NamedTuple):
    address_space: int
    resident: int
    threads: int


if sys.platform == "linux":
    _PAGE = os.sysconf("SC_PAGE_SIZE")

    def cpu_clock(pid: int) -> Callable[[], int]:
        """Reads the nanoseconds that all the process's threads have run."""
        return partial(time.clock_gettime_ns, ~pid << 3 | 2)  # as clock_getcpuclockid gives it

    def is_awake(pid: int) -> bool:
        """Whether any of its threads is running, or waiting for a core."""
        threads = os.listdir(f"/proc/{pid}/task")
        return any(_stat(f"{pid}/task/{thread}")[0] == b"R" for thread in threads)

    def usage(pid: int) -> Usage:
        fields = _stat(str(pid))
        return Usage(int(fields[20]), int(fields[21]) * _PAGE, int(fields[17]))

    def current_core() -> int:
        return int(_stat("self")[36])

    def _stat(task: str) -> list[bytes]:
        """The fields of /proc/PID/stat from the third on."""
        with open(f"/proc/{task}/stat", "rb", buffering=0) as file:
            return file.read(2048).rpartition(b")")[2].split()

    def _deleted_bytes(pid: int, folder: str) -> int:
        """Disk space held by files that are deleted, but still open or mapped."""
        sizes = {}
        with open(f"/proc/{pid}/maps", "rb") as maps:
            for line in maps:
                if line.endswith(b"(deleted)\n") and os.fsencode(folder) in line:
                    sizes[int(line.split()[4])] = SCRATCH_LIMIT  # its size cannot be read
        for descriptor in os.listdir(f"/proc/{pid}/fd"):
            file = os.stat(f"/proc/{pid}/fd/{descriptor}")
            if not file.st_nlink:
                sizes[file.st_ino] = file.st_size
        return sum(sizes.values())

else:
    import psutil

    def _read(pid: int, reading: str):  # type: ignore[no-untyped-def]
        try:
            return getattr(psutil.Process(pid), reading)()
        except psutil.Error as error:
            raise OSError(str(error)) from None

    def cpu_clock(pid: int) -> Callable[[], int]:
        readings, latest = count(), 0

        def read() -> int:
            nonlocal latest
            try:
                latest = int(sum(_read(pid, "cpu_times")[:2]) * 1e9)
            except OSError:
                latest += 1
            return latest + next(readings)  # a stamp must differ from the last

        return read

    def is_awake(pid: int) -> bool:
        # macOS calls every live process running, so watch its clock instead.
        before = _read(pid, "cpu_times")
        time.sleep(0.005)
        return bool(_read(pid, "cpu_times") != before)

    def usage(pid: int) -> Usage:
        resident = _read(pid, "memory_info").rss
        return Usage(resident, resident, _read(pid, "num_threads"))

    def _deleted_bytes(pid: int, folder: str) -> int:
        return 0


def scratch_used(pid: int, folder: str) -> float:
    """The share of its space or files in use: infinite if too many, or where we cannot look."""
    try:
        size = _deleted_bytes(pid, folder)
    except OSError:
        size = 0
    files, waiting = 0, [folder]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as listing:
                for item in listing:
                    files += 1
                    size += item.stat(follow_symlinks=False).st_size
                    if item.is_dir(follow_symlinks=False):
                        waiting.append(item.path)
                    if files > MOST_SCRATCH_FILES or size > SCRATCH_LIMIT:
                        return inf
        except (FileNotFoundError, NotADirectoryError):
            continue  # removed while we looked
        except OSError:
            return inf
    return max(size / SCRATCH_LIMIT, files / MOST_SCRATCH_FILES)

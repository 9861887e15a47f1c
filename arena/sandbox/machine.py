"""What the machine has to give, each referee's share of it, and what it may do to a match."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator
from math import inf
from pathlib import Path
from typing import NamedTuple

from arena.botside.confine import SCRATCH_LIMIT
from arena.errors import ArenaError
from arena.sandbox.limits import Fault, FaultReason, Slip

MOST_THREADS = 256
_OWN_THREADS = 8  # a referee's, its fork server's and the director's, with some to spare
_FEWEST_THREADS = 4
_PLENTY = 8 * MOST_THREADS  # enough to absorb what a bot starts between two of the watchdog's looks
MOST_SCRATCH_FILES = 4000
_FULL = 2**20

if sys.platform != "win32":
    import resource

_ROOT = Path("/")


def group_limits(
    controller: str, names: tuple[str, str], root: Path = _ROOT
) -> Iterator[list[int]]:
    """The numbers that this process's control group, and each above it, sets for a resource.

    `names` are the files to read, with spaces between, in version 1 and in version 2.
    """
    try:
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for _, controllers, path in (line.split(":", 2) for line in lines):
        if controllers and controller not in controllers.split(","):
            continue
        files = names[0 if controllers else 1].split()
        for group in (own := Path(path.lstrip("/")), *own.parents):
            folder = root / "sys/fs/cgroup" / controllers / group
            with contextlib.suppress(OSError, ValueError):  # no such file, or "max"
                yield list(
                    map(int, " ".join((folder / name).read_text() for name in files).split())
                )


def spare_threads(root: Path = _ROOT) -> float:
    """How many more processes and threads we may start. Linux counts the two together."""
    if sys.platform == "win32":
        return inf
    groups = group_limits("pids", ("pids.max pids.current",) * 2, root)
    spare = [float(most - now) for most, now in groups]
    most = resource.getrlimit(resource.RLIMIT_NPROC)[0]
    if most != resource.RLIM_INFINITY and os.getuid():  # it does not bind root
        spare.append(most - _own_threads())
    return min(spare, default=inf)


def cpu_limit() -> float:
    """The CPU seconds after which the system kills any one process, as with `ulimit -t`."""
    if sys.platform == "win32":
        return inf
    seconds = resource.getrlimit(resource.RLIMIT_CPU)[0]
    return inf if seconds == resource.RLIM_INFINITY else seconds


def killed_for_memory() -> int:
    """How many processes the kernel has ever killed for want of memory."""
    with contextlib.suppress(OSError), open("/proc/vmstat") as counters:
        return sum(int(line.split()[1]) for line in counters if line.startswith("oom_kill "))
    return 0


def _own_threads() -> int:
    threads = 0
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            tasks = (folder / "task").stat()
            threads += tasks.st_nlink - 2 if tasks.st_uid == os.getuid() else 0
    return threads


class TooFewThreads(ArenaError):
    """A bot was refused a thread that it could have had with fewer referees."""


class Share(NamedTuple):
    referees: int
    all_threads: int
    can_grow: bool = False  # whether the pool will go on with fewer referees if asked
    bots: int = 2  # the most processes that one referee has in play

    @property
    def threads(self) -> int:
        """For each bot in play, which leaves one more share for builds and fork servers."""
        spare = self.all_threads // self.referees - _OWN_THREADS
        return min(max(spare // (self.bots + 1), 1), MOST_THREADS)

    @property
    def threads_are_scarce(self) -> bool:
        """If so, each must be asked for."""
        return self.all_threads // self.referees < _PLENTY

    def among(self, referees: int) -> "Share":
        return self._replace(referees=referees, can_grow=referees > 1)


def share_among(referees: int) -> Share:
    """There may be fewer referees than were asked for, if the system allows no more."""
    spare = int(min(spare_threads(), 2**31))
    referees = min(referees, spare // (_OWN_THREADS + 3 * _FEWEST_THREADS))
    if referees < 1:
        raise ArenaError(
            "This system's limit on processes leaves too few to play a match. "
            "Raise it (ulimit -u), or end some other programs."
        )
    return Share(referees, spare)


class ScratchMeter:
    """Made before a bot's code runs, so that the copy of its entry does not count."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._given_size, self._given_files = _measure(folder, inf, inf)

    def share_used(self, hidden_bytes: int) -> float:
        """Of its space or its files: more than 1 if too many, or where we cannot look."""
        most_files = MOST_SCRATCH_FILES + self._given_files
        try:
            size, files = _measure(self._folder, SCRATCH_LIMIT + self._given_size, most_files)
        except OSError:
            return inf
        size += hidden_bytes - self._given_size
        return max(size / SCRATCH_LIMIT, (files - self._given_files) / MOST_SCRATCH_FILES)

    def is_past(self, shares: int) -> bool:
        """Whether it holds more than so many times what a bot's may."""
        most = (
            shares * SCRATCH_LIMIT + self._given_size,
            shares * MOST_SCRATCH_FILES + self._given_files,
        )
        try:
            size, files = _measure(self._folder, *most)
        except OSError:
            return True
        return size > most[0] or files > most[1]


def _measure(folder: str, most_size: float, most_files: float) -> tuple[int, int]:
    """Its bytes and its files, counted only until either is too many."""
    size, files, waiting = 0, 0, [folder]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as listing:
                for item in listing:
                    files += 1
                    size += item.stat(follow_symlinks=False).st_size
                    if item.is_dir(follow_symlinks=False):
                        waiting.append(item.path)
                    if files > most_files or size > most_size:
                        return size, files
        except (FileNotFoundError, NotADirectoryError):
            continue  # removed while we looked
    return size, files


class Disturbance(NamedTuple):
    cause: str
    way_out: str = ""  # if it goes on and on. With none, the fault then stands.


class Disturbances:
    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        self.forget()

    def forget(self) -> None:
        """Once every process that might have suffered is gone."""
        self._paused = self._used_up = False
        self._killed = killed_for_memory()

    def note_pause(self) -> None:
        self._paused = True

    def note_end(self, cpu_seconds: float) -> None:
        self._used_up |= cpu_seconds > 0.98 * cpu_limit()

    def behind(self, fault: Fault) -> Disturbance | None:
        """What may have caused this fault, if not the bot."""
        if self._paused and fault.reason in (FaultReason.TIMEOUT, FaultReason.LOAD):
            return Disturbance("the referee was suspended")
        if self._used_up and fault.reason == FaultReason.CRASH:
            way_out = "Raise it (ulimit -t), or lower --move-time."
            return Disturbance("a bot reached the system's limit on CPU time", way_out)
        if fault.slip == Slip.KILLED and killed_for_memory() > self._killed:
            way_out = "Use fewer --workers, or free some memory."
            return Disturbance("the machine ran out of memory", way_out)
        if "[Errno 28]" in fault.detail and self._free() < SCRATCH_LIMIT:
            # A bot can say that, and fill its own folder, so only a disk that stays full counts.
            way_out = "Make room, or set TMPDIR to another." * (self._free() < _FULL)
            return Disturbance("the disk for scratch folders is full", way_out)
        return None

    def _free(self) -> int:
        return shutil.disk_usage(self._scratch).free

"""What runs on a cluster's worker: a copy of the run's entries, and ordinary local referees."""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.botside.wire import PrintLimit
from arena.entries import packages, snapshot
from arena.entries.entry import Entry
from arena.entries.files import entry_paths
from arena.errors import ArenaError
from arena.games import registry
from arena.play.cores import usable_cores
from arena.play.local_pool import RefereeProcess, take_idle
from arena.play.pool import Reply
from arena.play.tasks import PlayMatches, Task
from arena.referee.config import referee_config
from arena.sandbox.limits import Limits

_ABANDONED_SECONDS = 60
Outcome = tuple[Reply[Any] | None, list[tuple[str, str]]]  # and the lines logged meanwhile


@dataclass(frozen=True)
class Requirements:
    """What a worker must have installed, by digest, and the limits that it is to keep."""

    arena: str
    games: dict[str, str]
    game_files: dict[str, str]  # which it is sent, as it is the entries
    installed_bots: list[Entry]
    limits: Limits
    print_limit: PrintLimit


@dataclass(frozen=True)
class Parcel:
    """A task, and the entries that the worker has yet to see, so that it needs no shared disk."""

    task: Task[Any]
    entries: dict[Entry, dict[str, bytes | None]]  # their files by path; None for a folder
    referee: str = ""  # as in an Assignment


@dataclass(frozen=True)
class Call:
    """A call that Dask cannot look inside: it would walk every list and tuple for other tasks."""

    function: Callable[..., object]
    run: str
    argument: object

    def __call__(self) -> object:
        return self.function(self.run, self.argument)


def pack(task: Task[Any], entries: Iterable[Entry], root: Path, referee: str) -> Parcel:
    def files_of(entry: Entry) -> dict[str, bytes | None]:
        files = entry_paths(entry.home(root)) if entry.path else []
        return {
            file.relative_to(root).as_posix(): None if file.is_dir() else file.read_bytes()
            for file in files
        }

    return Parcel(task, {entry: files_of(entry) for entry in entries}, referee)


class _Referees:
    """One run's referees and entries on this worker."""

    def __init__(self, needed: Requirements) -> None:
        from distributed import get_worker

        registry.adopt({}, needed.game_files)
        games = packages.game_digests(needed.games)
        different = ["Arena"] if packages.fingerprint("arena") != needed.arena else []
        different += [f"the game {name}" for name in games if games[name] != needed.games[name]]
        _refuse_any(different + _changed_bots(needed.installed_bots, Path()))
        # Dask clears its own folder after a worker that is killed.
        self._folder = tempfile.TemporaryDirectory(
            prefix="arena-", dir=get_worker().local_directory
        )
        # Other workers may share the machine, most often with a thread for each core in all.
        referees, root = max(get_worker().state.nthreads, usable_cores()), Path(self._folder.name)
        self._config = referee_config(
            list(games), root, needed.limits, [], referees, needed.print_limit
        )
        self._entries = set(needed.installed_bots)
        self._lock = threading.Condition()
        self._idle: list[RefereeProcess] = []
        self._busy: set[RefereeProcess] = set()
        self._lines: list[tuple[str, str]] = []
        self._last_used = time.monotonic()
        self._dismissed = False

    def perform(self, parcel: Parcel) -> Outcome:
        with self._lock:
            if self._dismissed:
                raise LookupError("the run is over")
            for entry in parcel.entries.keys() - self._entries:
                self._unpack(entry, parcel.entries[entry])
            referee = take_idle(self._idle, parcel.referee) if self._idle else self._hire()
            self._busy.add(referee)
        reply = None
        try:
            referee.send(parcel.task)
            reply = referee.receive()
        finally:
            with self._lock:
                self._busy.remove(referee)
                self._last_used = time.monotonic()
                if reply:
                    self._idle.append(referee)
                else:
                    referee.close()
                self._lock.notify_all()
        lines = self._lines[:]
        del self._lines[: len(lines)]
        return reply, lines

    def dismiss(self) -> None:
        with self._lock:
            self._dismissed = True
            for referee in self._busy:
                referee.dismiss()
            self._lock.notify_all()

    def close_when_done(self) -> None:
        """Wait until the run is dismissed, or its director seems to have died."""
        with self._lock:
            while self._busy or not (
                self._dismissed or time.monotonic() - self._last_used > _ABANDONED_SECONDS
            ):
                self._lock.wait(1)
            self._dismissed = True
            for referee in self._idle:
                referee.close()
        self._folder.cleanup()

    def _unpack(self, entry: Entry, files: dict[str, bytes | None]) -> None:
        root = self._config.root
        for name, data in files.items():
            file = root / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if data is None:
                file.mkdir(exist_ok=True)
            else:
                file.write_bytes(data)
        _refuse_any(_changed_bots([entry], root))
        self._entries.add(entry)

    def _hire(self) -> RefereeProcess:
        name = f"referee {os.getpid()}.{len(self._busy) + 1}"
        return RefereeProcess(name, self._config, lambda *line: self._lines.append(line))


def _changed_bots(entries: Iterable[Entry], root: Path) -> list[str]:
    return [f"the bot {name}" for name in snapshot.changed_entries(entries, root)]


def _refuse_any(different: list[str]) -> None:
    if different:
        raise ArenaError(f"it lacks, or has another version of, {', '.join(different)}")


_by_run: dict[str, _Referees] = {}


def admit(run: str, needed: Requirements) -> Outcome:
    """Check this worker's code and confinement. Raises ArenaError if it must not play."""
    dismiss(run)
    referees = _by_run[run] = _Referees(needed)

    def tend() -> None:
        referees.close_when_done()
        if _by_run.get(run) is referees:
            del _by_run[run]

    threading.Thread(target=tend, daemon=True).start()
    return referees.perform(Parcel(PlayMatches([], 0, {}), {}))


def perform(run: str, parcel: Parcel) -> Outcome:
    """Raises LookupError if this worker needs admitting again."""
    return _by_run[run].perform(parcel)


def dismiss(run: str) -> None:
    if referees := _by_run.get(run):
        referees.dismiss()

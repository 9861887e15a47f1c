"""What runs on a cluster's worker: a copy of the run's entries, and ordinary local referees."""

import multiprocessing
import os
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.entries import packages, snapshot, versions
from arena.entries.files import entry_files
from arena.errors import ArenaError
from arena.players.cache import RefereeConfig
from arena.referee.config import referee_config
from arena.workers.local import RefereeProcess
from arena.workers.pool import Reply
from arena.workers.tasks import PlayMatches, Task

_ABANDONED_SECONDS = 60
Outcome = tuple[Reply | None, list[tuple[str, str]]]  # and the lines logged meanwhile


@dataclass(frozen=True)
class Parcel:
    """All that a worker needs, so that it needs no shared disk."""

    field: RefereeConfig
    files: dict[str, bytes]
    arena: str
    games: dict[str, str]


@dataclass(frozen=True)
class Call:
    """A call that Dask cannot look inside: it would walk every list and tuple for other tasks."""

    function: Callable[..., object]
    run: str
    argument: object

    def __call__(self) -> object:
        return self.function(self.run, self.argument)


def pack(field: RefereeConfig) -> Parcel:
    files = {
        str(file.relative_to(field.root)): file.read_bytes()
        for entry in field.entries
        if entry.path
        for file in entry_files((field.root / entry.path).parent)
    }
    return Parcel(field, files, packages.fingerprint("arena"), versions.game_digests(field.games))


def own_name() -> Callable[[Any], object]:
    """A function for `Client.run` that travels whole, so that it works without Arena."""

    return lambda dask_worker: dask_worker.name


class _Outpost:
    def __init__(self, parcel: Parcel) -> None:
        from distributed import get_worker

        # Dask clears its own folder after a worker that is killed.
        self._folder = tempfile.TemporaryDirectory(
            prefix="arena-", dir=get_worker().local_directory
        )
        root, field = Path(self._folder.name), parcel.field
        for name, data in parcel.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(data)
        games = versions.game_digests(field.games)
        different = ["Arena"] if packages.fingerprint("arena") != parcel.arena else []
        different += [f"the game {name}" for name in games if games[name] != parcel.games[name]]
        different += [f"the bot {name}" for name in snapshot.changed_entries(field.entries, root)]
        if different:
            self._folder.cleanup()
            raise ArenaError(f"it lacks, or has another version of, {', '.join(different)}")
        self._field = referee_config(
            field.games, field.entries, field.load_seeds, root, field.limits
        )
        self._lock = threading.Condition()
        self._idle: list[RefereeProcess] = []
        self._busy: set[RefereeProcess] = set()
        self._lines: list[tuple[str, str]] = []
        self._last_used = time.monotonic()
        self._dismissed = False

    def perform(self, task: Task) -> Outcome:
        with self._lock:
            if self._dismissed:
                raise LookupError("the run is over")
            referee = self._idle.pop() if self._idle else self._hire()
            self._busy.add(referee)
        reply = None
        try:
            referee.send(task)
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

    def _hire(self) -> RefereeProcess:
        # Dask's workers are daemons, which may not have children lest those be orphaned. Ours
        # watch their parent.
        multiprocessing.current_process().daemon = False
        name = f"referee {os.getpid()}.{len(self._busy) + 1}"
        return RefereeProcess(name, self._field, lambda *line: self._lines.append(line))


_outposts: dict[str, _Outpost] = {}


def admit(run: str, parcel: Parcel) -> Outcome:
    """Check this worker's code and confinement. Raises ArenaError if it must not play."""
    dismiss(run)
    outpost = _outposts[run] = _Outpost(parcel)

    def tend() -> None:
        outpost.close_when_done()
        if _outposts.get(run) is outpost:
            del _outposts[run]

    threading.Thread(target=tend, daemon=True).start()
    return outpost.perform(PlayMatches([], 0, {}))


def perform(run: str, task: Task) -> Outcome:
    """Raises LookupError if this worker needs admitting again."""
    return _outposts[run].perform(task)


def dismiss(run: str) -> None:
    if outpost := _outposts.get(run):
        outpost.dismiss()

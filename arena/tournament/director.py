"""Plays whatever a stored run still lacks. This is the run's one writer."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, cast

from arena.errors import UsageError
from arena.pairing.duel import Umpire
from arena.pairing.round_robin import Schedule, load_seed
from arena.referee.config import referee_config
from arena.referee.record import Record
from arena.sandbox.limits import partial_sandbox
from arena.store.database import Database
from arena.store.logs import Logs
from arena.text import count
from arena.tournament.batching import Batcher
from arena.tournament.reuse import reusable_matches
from arena.tournament.trials import qualify
from arena.workers.cores import usable_cores
from arena.workers.local import LocalPool
from arena.workers.pool import HEARTBEAT, Pool, Reply, run_all
from arena.workers.tasks import PlayMatches, Task

MOST_WORKERS = 256


@dataclass(frozen=True)
class ExecutionOptions:
    """How to play a run this time. None of it changes a result."""

    workers: int | None = None
    max_time: float | None = None  # seconds
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and not 1 <= self.workers <= MOST_WORKERS:
            raise UsageError(f"--workers must be from 1 to {MOST_WORKERS}, not {self.workers}.")
        if self.max_time is not None and not self.max_time > 0:
            raise UsageError("--max-time must be more than zero.")


class ProgressListener(Protocol):
    """Whoever is watching a run."""

    def warn(self, message: str) -> None: ...

    def tell(self, message: str) -> None: ...

    def progress(self, done: int, total: int, note: str) -> None: ...


class Director:
    def __init__(
        self, database: Database, execution: ExecutionOptions, listener: ProgressListener
    ) -> None:
        self._database, self._execution, self._listener = database, execution, listener
        self._logs = Logs(database.folder, database.entries)
        self._began = time.monotonic()
        self._not_enforced: set[str] = set()

    def conduct(self, reuse: Database | None = None) -> None:
        database, settings = self._database, self._database.settings
        names = [entry.name for entry in database.entries]
        self._logs.write("director", f"seed {settings.seed}, {count(settings.rounds, 'round')}")
        self._pool = self._open_pool()
        try:
            lineup = database.lineup
            if lineup is None:
                lineup = qualify(settings, names, self._run_all, self._warn)
                database.set_lineup(lineup)
            schedule = Schedule(settings, names, lineup)
            if reuse:
                database.add_not_enforced(
                    reuse.not_enforced
                )  # its matches bring their confinement with them
                database.add(reusable_matches(reuse, database, schedule, self._warn))
                self._tell(f"Reused {database.count():,} of {count(schedule.total, 'match')}.")
            self._play(schedule)
        finally:
            self._pool.close()
        self._logs.write("director", f"{count(database.count(), 'match')} stored")

    def _open_pool(self) -> Pool:
        database, settings = self._database, self._database.settings
        seeds = [load_seed(settings.seed, entry.name) for entry in database.entries]
        field = referee_config(
            settings.games, database.entries, seeds, database.folder, settings.limits
        )
        if self._execution.scheduler:
            from arena.workers.dask_pool import DaskPool

            return DaskPool(self._execution.scheduler, field, self._logs.write, self._warn)
        return LocalPool(field, self._execution.workers or usable_cores(), self._logs.write)

    def _run_all(self, tasks: Sequence[Task]) -> Iterator[tuple[Any, Any]]:
        """Each task with its result, as it finishes."""
        for task, reply in run_all(self._pool, tasks):
            self._take_note(reply)
            yield task, reply.result

    def _play(self, schedule: Schedule) -> None:
        database, pool, max_time = self._database, self._pool, self._execution.max_time
        assert database.lineup is not None
        batcher = Batcher(schedule, database, self._began + max_time if max_time else None)
        umpire = Umpire(database) if database.settings.duel else None
        stored = database.count()
        self._tell(self._programme(schedule, stored))
        arrived: list[Record] = []
        while not (umpire and umpire.has_decided):
            # New work goes out before old work is stored, so that no referee waits for the disk.
            while pool.outstanding < max(pool.size, 1) and (
                batch := batcher.take(pool.batch_seconds, max(pool.size, 1))
            ):
                pool.submit(
                    PlayMatches(batch, 2 * pool.batch_seconds, database.lineup.failed_trials)
                )
            if accepted := umpire.accept(arrived) if umpire else arrived:
                database.add(accepted)
                stored += len(accepted)
            self._listener.progress(stored, schedule.total, umpire.standing() if umpire else "")
            if not pool.outstanding:
                break
            arrived = []
            for task, reply in pool.collect(HEARTBEAT):
                self._take_note(reply)
                batcher.settle(cast(PlayMatches, task).fixtures, len(reply.result), reply.seconds)
                arrived += reply.result
        if umpire and umpire.has_decided:
            database.set_rounds(stored)

    def _programme(self, schedule: Schedule, stored: int) -> str:
        settings = self._database.settings
        games = (
            settings.games[0] if len(settings.games) == 1 else count(len(settings.games), "game")
        )
        matches = count(schedule.total - stored, "more match" if stored else "match")
        cap = "up to " if settings.duel else ""
        return f"Playing {cap}{matches} of {games}, seed {settings.seed}."

    def _take_note(self, reply: Reply) -> None:
        self._logs.keep(reply.output, reply.tracebacks)
        if new_not_enforced := [gap for gap in reply.not_enforced if gap not in self._not_enforced]:
            self._not_enforced.update(new_not_enforced)
            self._database.add_not_enforced(new_not_enforced)
            self._warn(partial_sandbox(new_not_enforced))

    def _warn(self, message: str) -> None:
        self._logs.write("director", message)
        self._listener.warn(message)

    def _tell(self, message: str) -> None:
        self._logs.write("director", message)
        self._listener.tell(message)

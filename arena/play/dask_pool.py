"""Referees on the workers of a Dask cluster, behind the same interface as the local pool."""

import contextlib
import logging
import threading
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from arena.botside.wire import PrintLimit
from arena.entries import packages
from arena.entries.entry import Entry
from arena.entries.packages import DISTRIBUTION
from arena.errors import ArenaError, GameError
from arena.games.registry import game_files
from arena.play import dask_worker
from arena.play.pool import Assignment, Heartbeats, Log, Reply, ResultT
from arena.play.tasks import Task
from arena.sandbox.limits import Limits
from arena.text import one_line

_CONNECT_SECONDS, _LOST_SECONDS = 4, 60
_ROLL_CALL_SECONDS = 0.5


@dataclass
class _Errand:
    worker: str
    job: Assignment | None  # None while the worker is being admitted


class DaskPool:
    """Names a worker for each task, since only those that have passed our checks may play."""

    batch_seconds = 0.5

    def __init__(
        self,
        address: str,
        root: Path,
        games: Sequence[str],
        limits: Limits,
        entries: Sequence[Entry],
        log: Log,
        warn: Callable[[str], None],
        print_limit: PrintLimit,
    ) -> None:
        try:
            import distributed
        except ImportError:
            raise ArenaError(
                "--scheduler needs Dask. In Arena's folder, type: pip install '.[cluster]'"
            ) from None
        for name in ("distributed", "distributed.client"):  # we report what matters
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._address, self._log, self._warn = address, log, warn
        try:
            self._client: Any = distributed.Client(  # type: ignore[no-untyped-call]
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except Exception as error:  # Dask has no one type for a bad address, a refusal or TLS
            raise ArenaError(
                f"Cannot reach a Dask scheduler at {address} ({one_line(str(error))}). "
                "Check the address, and that 'dask scheduler' is running."
            ) from None
        self._run = uuid.uuid4().hex
        self._root = root
        self._requirements = dask_worker.Requirements(
            packages.fingerprint("arena"),
            packages.game_digests(games),
            game_files(games),
            [entry for entry in entries if entry.target],
            limits,
            print_limit,
        )
        self._waiting: deque[Assignment] = deque()
        self._errands: dict[Any, _Errand] = {}  # by future
        self._news = threading.Event()  # set when any errand ends
        self._threads: dict[str, int] = {}
        self._admitted: dict[str, set[Entry]] = {}  # with the entries that each has been sent
        self._refused: set[str] = set()
        self._roll_called = 0.0
        self._said_waiting = False
        self._heartbeats = Heartbeats()
        self._names: dict[str, str] = {}
        self._homes: dict[str, str] = {}  # each referee's worker

    @property
    def size(self) -> int:
        return sum(self._threads[worker] for worker in self._admitted)

    @property
    def outstanding(self) -> int:
        return len(self._waiting) + sum(1 for errand in self._errands.values() if errand.job)

    def submit(
        self, task: Task[ResultT], then: Callable[[Reply[ResultT]], None], referee: str = ""
    ) -> None:
        self._waiting.append(Assignment(task, then, referee))
        with self._connected():
            self._hand_out()

    def wait(self, timeout: float) -> None:
        with self._connected():
            if time.monotonic() - self._roll_called > _ROLL_CALL_SECONDS:
                self._call_roll()
            self._news.wait(timeout)
            self._news.clear()
            done = [future for future in self._errands if future.done()]
            finished = [result for future in done if (result := self._finish(future))]
            self._hand_out()
        for job, reply in finished:
            job.then(reply)

    def close(self) -> None:
        with contextlib.suppress(Exception):  # workers also clear up after a director that vanishes
            if self._client.status == "running":
                self._client.cancel(list(self._errands))
                workers = [worker for worker in self._threads if worker not in self._refused]
                self._client.run(
                    dask_worker.dismiss,
                    self._run,
                    workers=workers,
                    on_error="ignore",
                    callback_timeout=1,
                )
        with contextlib.suppress(Exception):
            self._client.close(timeout=1)

    @contextlib.contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            if self._client.status != "running":
                raise ConnectionError
            yield
        except OSError:
            raise ArenaError(f"Lost the Dask scheduler at {self._address}.") from None

    def _call_roll(self) -> None:
        self._roll_called = time.monotonic()
        scheduler = self._client.scheduler
        cluster = self._client.sync(
            scheduler.identity, n_workers=-1, callback_timeout=_LOST_SECONDS
        )
        workers = cluster["workers"]
        self._names = {address: str(worker["name"]) for address, worker in workers.items()}
        silent = self._heartbeats.silent({key: each["last_seen"] for key, each in workers.items()})
        for worker in silent & self._threads.keys():
            self._warn(
                f"The worker {self._label(worker)} has stopped answering, so it gets no work."
            )
        self._threads = {
            key: each["nthreads"] for key, each in workers.items() if key not in silent
        }
        for worker in self._admitted.keys() - self._threads.keys():
            del self._admitted[worker]
        for future, errand in list(self._errands.items()):
            if errand.worker not in self._threads:
                future.cancel()
                self._lose(self._errands.pop(future), "is gone")
        pending = {errand.worker for errand in self._errands.values()}
        for worker in self._threads.keys() - self._admitted.keys() - self._refused - pending:
            self._admit(worker)
        if self._threads and self._threads.keys() <= self._refused:
            raise ArenaError("Every worker was refused. Install the same packages on them as here.")
        if not self._threads and not self._said_waiting:
            self._warn(f"Waiting for a worker. Start one with: dask worker {self._address}")
        self._said_waiting = not self._threads

    def _admit(self, worker: str) -> None:
        # Asked with the standard library alone: another Arena may not understand our tasks.
        try:
            theirs = self._client.run(
                version,
                DISTRIBUTION,
                workers=[worker],
                on_error="return",
                callback_timeout=_CONNECT_SECONDS,
            ).get(worker)
        except TimeoutError:
            return  # it is asked again, unless its heartbeats have stopped too
        ours = version(DISTRIBUTION)
        if theirs == ours:
            self._send(_Errand(worker, None), dask_worker.admit, self._requirements)
        elif not isinstance(theirs, OSError):
            has = f"Arena {theirs}" if isinstance(theirs, str) else "no Arena"
            self._refuse(worker, f"it has {has}, and this is Arena {ours}")

    def _refuse(self, worker: str, cause: object) -> None:
        self._refused.add(worker)
        self._admitted.pop(worker, None)
        self._warn(f"Refused the worker {self._label(worker)}: {str(cause).rstrip('.')}.")

    def _label(self, worker: str) -> str:
        name = self._names.get(worker, worker)
        return worker if name == worker else f"{name} ({worker})"

    def _hand_out(self) -> None:
        busy = Counter(errand.worker for errand in self._errands.values())
        while self._waiting:
            free = [worker for worker in self._admitted if busy[worker] < self._threads[worker]]
            if not free:
                break
            job = self._waiting.popleft()
            home = self._homes.get(job.referee)
            worker = home if home in free else free[0]
            unsent = _entries_in(job) - self._admitted[worker]
            parcel = dask_worker.pack(job.task, unsent, self._root, job.referee)
            self._send(_Errand(worker, job), dask_worker.perform, parcel)
            busy[worker] += 1

    def _send(self, errand: _Errand, function: Callable[..., object], argument: object) -> None:
        call = dask_worker.Call(function, self._run, argument)
        key = f"arena-{uuid.uuid4().hex}"
        future = self._client.submit(call, key=key, workers=[errand.worker])
        self._errands[future] = errand
        future.add_done_callback(lambda _: self._news.set())

    def _finish(self, future: Any) -> tuple[Assignment, Reply[Any]] | None:
        errand = self._errands.pop(future)
        try:
            reply, lines = future.result(timeout=_CONNECT_SECONDS)
        except GameError:
            raise
        except (ArenaError, ImportError, AttributeError) as error:
            if errand.job:
                raise ArenaError(f"On the worker {errand.worker}: {error}") from None
            self._refuse(errand.worker, error)
            return None
        except Exception as error:  # Dask has several types for a worker that died under a task
            self._admitted.pop(errand.worker, None)
            self._lose(errand, f"failed ({type(error).__name__})")
            return None
        for source, message in lines:
            self._log(f"{errand.worker} {source}", message)
        if errand.job is None:
            if errand.worker in self._threads:
                self._admitted[errand.worker] = set()
        elif reply is None:
            self._lose(errand, "lost a referee")
        else:
            self._admitted.get(errand.worker, set()).update(_entries_in(errand.job))
            self._homes[reply.referee] = errand.worker
            return errand.job, reply
        return None

    def _lose(self, errand: _Errand, what_happened: str) -> None:
        if errand.job:
            self._log("director", f"{errand.worker} {what_happened}; its matches go out again")
            self._waiting.appendleft(errand.job.lost())


def _entries_in(job: Assignment) -> set[Entry]:
    """Without their parameters, or a tune would send the same files for every probe."""
    return {bot.entry._replace(params="") for bot in job.task.bots()}

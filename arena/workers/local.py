"""Referees in processes of this machine."""

import contextlib
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterator
from itertools import count
from multiprocessing.connection import wait
from types import ModuleType

from multiprocessing_logging import MultiProcessingHandler

from arena.errors import ArenaError
from arena.players.cache import RefereeConfig
from arena.workers import worker
from arena.workers.pool import Job, Log, Reply
from arena.workers.tasks import Task

_spawn_lock = threading.Lock()


@contextlib.contextmanager
def _spawning() -> Iterator[None]:
    """Spawn a process that imports neither the caller's script nor files in the working folder.

    A script with no `__main__` guard would run again, and an entry named `signal.py` would run
    unconfined. multiprocessing-logging builds its queue for the default start method, so that
    is changed too, and put back.
    """
    with _spawn_lock:
        method = multiprocessing.get_start_method(allow_none=True)
        main, path, safe = sys.modules["__main__"], sys.path, os.environ.get("PYTHONSAFEPATH")
        multiprocessing.set_start_method("spawn", force=True)
        sys.modules["__main__"] = ModuleType("__main__")
        sys.path = [folder for folder in path if folder]
        os.environ["PYTHONSAFEPATH"] = "1"
        try:
            yield
        finally:
            multiprocessing.set_start_method(method, force=True)
            sys.modules["__main__"], sys.path = main, path
            if safe is None:
                del os.environ["PYTHONSAFEPATH"]
            else:
                os.environ["PYTHONSAFEPATH"] = safe


class _Forward(logging.Handler):
    def __init__(self, source: str, log: Log) -> None:
        super().__init__()
        self._source, self._log = source, log

    def emit(self, record: logging.LogRecord) -> None:
        self._log(self._source, record.getMessage())


class RefereeProcess:
    """One referee, with a log queue of its own: one killed while logging wedges no other."""

    def __init__(self, name: str, field: RefereeConfig, log: Log) -> None:
        self.name = name
        self.connection, far_end = multiprocessing.Pipe()
        with _spawning(), far_end:
            self._handler = MultiProcessingHandler(name, _Forward(name, log))
            queue = self._handler.queue
            self._process = multiprocessing.Process(
                target=worker.serve, args=(far_end, field, queue), name=name, daemon=True
            )
            # The child inherits this mask, so Ctrl-C cannot catch it half started.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                self._process.start()
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        # With our end closed, the handler's thread drains the queue and ends when the child does.
        queue._writer.close()

    def send(self, task: Task) -> None:
        with contextlib.suppress(ConnectionError):  # `receive` will find it dead
            self.connection.send(task)

    def receive(self) -> Reply | None:
        """None if the referee has died."""
        try:
            reply: Reply | ArenaError = self.connection.recv()
        except (EOFError, OSError):
            return None
        if isinstance(reply, ArenaError):
            raise reply
        return reply

    def dismiss(self) -> None:
        self._process.terminate()

    def close(self) -> None:
        self.dismiss()
        self._process.join(1)
        self._process.kill()
        self._process.join()
        self._process.close()
        self.connection.close()
        self._handler._receive_thread.join()
        self._handler.close()


class LocalPool:
    batch_seconds = 0.1

    def __init__(self, field: RefereeConfig, workers: int, log: Log) -> None:
        self._field, self._log = field, log
        self.size = workers
        self._numbers = count(1)
        self._waiting: deque[Job] = deque()
        self._idle: list[RefereeProcess] = []
        self._busy: dict[RefereeProcess, Job] = {}

    @property
    def outstanding(self) -> int:
        return len(self._waiting) + len(self._busy)

    def submit(self, task: Task) -> None:
        self._waiting.append(Job(task))
        self._hand_out()

    def collect(self, timeout: float) -> list[tuple[Task, Reply]]:
        ready = wait([referee.connection for referee in self._busy], timeout)
        finished = []
        for referee in [referee for referee in self._busy if referee.connection in ready]:
            reply = referee.receive()
            job = self._busy.pop(referee)
            if reply:
                self._idle.append(referee)
                finished.append((job.task, reply))
            else:
                referee.close()
                self._log("director", f"{referee.name} died; its matches will be played again")
                self._waiting.appendleft(job.lost())
        self._hand_out()
        return finished

    def close(self) -> None:
        referees, self._idle, self._busy = [*self._idle, *self._busy], [], {}
        for referee in referees:
            referee.dismiss()
        for referee in referees:
            referee.close()

    def _hand_out(self) -> None:
        while self._waiting and len(self._busy) < self.size:
            if not self._idle:
                name = f"referee {next(self._numbers)}"
                self._idle.append(RefereeProcess(name, self._field, self._log))
            referee, job = self._idle.pop(), self._waiting.popleft()
            self._busy[referee] = job
            referee.send(job.task)

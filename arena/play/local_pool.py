"""Referees in processes of this machine."""

import itertools
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any

from arena.play.pool import Assignment, Log, Reply, ResultT
from arena.play.referee_process import RefereeProcess, take_idle
from arena.play.tasks import Task
from arena.referee.config import RefereeConfig
from arena.sandbox.share import TooFewThreads
from arena.text import count

_MOST_AT_ONCE = 60  # Windows waits on 64 handles, and Python needs some of those for itself


class LocalPool:
    batch_seconds = 0.1

    def __init__(self, config: RefereeConfig, log: Log, warn: Callable[[str], None]) -> None:
        self._config, self._log, self._warn = config, log, warn
        self._resize(config.share.referees)
        self._numbers = itertools.count(1)
        self._waiting: deque[Assignment] = deque()
        self._idle: list[RefereeProcess] = []
        self._busy: dict[RefereeProcess, Assignment] = {}

    @property
    def outstanding(self) -> int:
        return len(self._waiting) + len(self._busy)

    def submit(
        self, task: Task[ResultT], then: Callable[[Reply[ResultT]], None], referee: str = ""
    ) -> None:
        self._waiting.append(Assignment(task, then, referee))
        self._hand_out()

    def wait(self, timeout: float) -> None:
        ready = readable([referee.connection for referee in self._busy], timeout)
        for referee in list(self._busy):
            if referee.connection in ready or referee.is_frozen():
                try:
                    self._hear_from(referee)
                except TooFewThreads:
                    self._start_again_with_fewer()
                    break
        self._hand_out()

    def close(self) -> None:
        referees, self._idle, self._busy = [*self._idle, *self._busy], [], {}
        for referee in referees:
            referee.dismiss()
        for referee in referees:
            referee.close()

    def _hear_from(self, referee: RefereeProcess) -> None:
        reply = referee.receive()
        job = self._busy.pop(referee)
        if reply:
            self._idle.append(referee)
            job.then(reply)
        else:
            referee.close()
            self._log("director", f"{referee.name} died; its matches will be played again")
            self._waiting.appendleft(job.lost())

    def _start_again_with_fewer(self) -> None:
        """So that what a bot can do does not depend on the number of workers."""
        self._waiting.extendleft(self._busy.values())
        self.close()
        self._resize(self.size // 2)
        self._warn(
            "A bot needs more threads than this system's limit on processes leaves it, so play "
            f"goes on with {count(self.size, 'worker')}. To avoid that, raise it (ulimit -u)."
        )

    def _resize(self, referees: int) -> None:
        self.size = referees
        self._config = self._config._replace(share=self._config.share.among(referees))

    def _hand_out(self) -> None:
        while self._waiting and len(self._busy) < self.size:
            if not self._idle:
                name = f"referee {next(self._numbers)}"
                self._idle.append(RefereeProcess(name, self._config, self._log))
            job = self._waiting.popleft()
            referee = take_idle(self._idle, job.referee)
            self._busy[referee] = job
            referee.send(job.task)


def readable(connections: "Sequence[Connection[Any, Any]]", timeout: float) -> list[object]:
    """As `wait`, for any number of connections."""
    if sys.platform != "win32" or len(connections) <= _MOST_AT_ONCE:
        return list(wait(connections, timeout))
    deadline = time.monotonic() + timeout
    while not (ready := [each for each in connections if wait([each], 0)]):
        if time.monotonic() >= deadline:
            break
        time.sleep(0.001)
    return list(ready)

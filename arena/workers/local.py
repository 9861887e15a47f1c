"""Referees in processes of this machine."""

from collections import deque
from collections.abc import Callable
from itertools import count
from multiprocessing.connection import wait

from arena.referee.config import RefereeConfig
from arena.workers.pool import Job, Log, Reply, ResultT
from arena.workers.referee_process import RefereeProcess
from arena.workers.tasks import Task


class LocalPool:
    batch_seconds = 0.1

    def __init__(self, config: RefereeConfig, log: Log) -> None:
        self._config, self._log = config, log
        self.size = config.share.referees
        self._numbers = count(1)
        self._waiting: deque[Job] = deque()
        self._idle: list[RefereeProcess] = []
        self._busy: dict[RefereeProcess, Job] = {}

    @property
    def outstanding(self) -> int:
        return len(self._waiting) + len(self._busy)

    def submit(self, task: Task[ResultT], then: Callable[[Reply[ResultT]], None]) -> None:
        self._waiting.append(Job(task, then))
        self._hand_out()

    def wait(self, timeout: float) -> None:
        ready = wait([referee.connection for referee in self._busy], timeout)
        for referee in [referee for referee in self._busy if referee.connection in ready]:
            reply = referee.receive()
            job = self._busy.pop(referee)
            if reply:
                self._idle.append(referee)
                job.then(reply)
            else:
                referee.close()
                self._log("director", f"{referee.name} died; its matches will be played again")
                self._waiting.appendleft(job.lost())
        self._hand_out()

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
                self._idle.append(RefereeProcess(name, self._config, self._log))
            referee, job = self._idle.pop(), self._waiting.popleft()
            self._busy[referee] = job
            referee.send(job.task)

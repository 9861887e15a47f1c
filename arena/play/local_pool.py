"""Referees in processes of this machine."""

import contextlib
import itertools
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any

from arena.errors import ArenaError
from arena.play.pool import Assignment, Heartbeats, Log, Reply, ResultT
from arena.play.referee_main import LogPipe
from arena.play.tasks import Task
from arena.referee.config import RefereeConfig
from arena.sandbox.machine import TooFewThreads
from arena.system import own_python
from arena.text import count

_LOOK_EVERY = 0.25  # seconds
# A new Python, so that the caller's script needs no `__main__` guard. -P keeps the working folder
# off its path, where an entry named `signal.py` would run unconfined.
_OPTIONS = ["-P", "-X", f"utf8={sys.flags.utf8_mode}", "-c"]
_PROGRAM = (
    "import sys; tasks, log, *sys.path[:] = sys.argv[1:]; "
    "from arena.play.referee_main import serve; serve(int(tasks), int(log))"
)
_MOST_AT_ONCE = 60  # Windows waits on 64 handles, and Python needs some of those for itself


class RefereeProcess:
    def __init__(self, name: str, config: RefereeConfig, log: Log) -> None:
        self.name, self.id = name, os.urandom(8).hex()
        self._resources = contextlib.ExitStack()  # what ends with its process
        self.connection, their_tasks = multiprocessing.Pipe()
        our_log, their_log = multiprocessing.Pipe(duplex=False)
        theirs = their_tasks.fileno(), their_log.fileno()
        python, for_it = own_python()
        command = [
            python,
            *_OPTIONS,
            _PROGRAM,
            *map(str, theirs),
            *map(str, filter(None, sys.path)),
        ]
        with their_tasks, their_log:
            self._process = _start(command, os.environ | for_it, theirs, self._resources)
        self._heartbeats = Heartbeats()
        self._log = LogPipe(our_log)
        self._log.listen(partial(log, name))
        self.send(config)

    def send(self, message: RefereeConfig | Task[Any]) -> None:
        with contextlib.suppress(ConnectionError):  # `receive` will find it dead
            self.connection.send(message)

    def receive(self) -> Reply[Any] | None:
        """None if the referee has died, or frozen."""
        try:
            while not self.connection.poll(_LOOK_EVERY):  # on Windows, even this can fail
                if self.is_frozen():
                    return None
            reply: Reply[Any] | ArenaError = self.connection.recv()
        except (EOFError, OSError):
            return None
        if isinstance(reply, ArenaError):
            raise reply
        return reply._replace(referee=self.id)

    def is_frozen(self) -> bool:
        """Whether it has stayed suspended for a while, though we have not. Ask now and then."""
        stopped = None
        with contextlib.suppress(AttributeError, ChildProcessError):  # macOS had no waitid
            stopped = os.waitid(os.P_PID, self._process.pid, os.WSTOPPED | os.WNOHANG | os.WNOWAIT)
        return bool(self._heartbeats.silent({self.name: 0 if stopped else time.monotonic()}))

    def dismiss(self) -> None:
        self._process.terminate()

    def close(self) -> None:
        self.dismiss()
        with self._resources, self._process, contextlib.closing(self.connection):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            self._process.kill()
        self._log.wait_until_drained()


def take_idle(idle: list[RefereeProcess], wanted: str) -> RefereeProcess:
    """The one with this id, or else the one that has waited longest."""
    return idle.pop(next((at for at, each in enumerate(idle) if each.id == wanted), 0))


def _start(
    command: list[str],
    environment: dict[str, str],
    pipes: Sequence[int],
    resources: contextlib.ExitStack,
) -> "subprocess.Popen[bytes]":
    """So that it ends when we do, however we do, and Ctrl-C is left to us."""
    if sys.platform == "win32":
        from arena.sandbox.windows_job import JobObject

        # It can only be ended outright, so its scratch folders are ours to remove.
        scratch = tempfile.TemporaryDirectory(prefix="arena-referee-", ignore_cleanup_errors=True)
        environment = environment | {"TMPDIR": resources.enter_context(scratch)}
        for pipe in pipes:
            os.set_handle_inheritable(pipe, True)
        handles = subprocess.STARTUPINFO(lpAttributeList={"handle_list": list(pipes)})
        job = JobObject(
            command, None, stdin=subprocess.DEVNULL, env=environment, startupinfo=handles
        )
        resources.callback(job.close)
        return job.process
    # The child inherits this mask, so Ctrl-C cannot catch it half started.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        # Its standard input closes when we go, and it follows.
        return subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, pass_fds=pipes)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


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

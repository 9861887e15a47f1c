"""The director's handle on one referee's process."""

import contextlib
import multiprocessing
import signal
import subprocess
import sys
from functools import partial
from typing import Any

from arena.errors import ArenaError
from arena.referee.config import RefereeConfig
from arena.workers.log_pipe import LogPipe
from arena.workers.pool import Log, Reply
from arena.workers.tasks import Task

# A new Python, so that the caller's script needs no `__main__` guard. -P keeps the working folder
# off its path, where an entry named `signal.py` would run unconfined.
_PYTHON = [sys.executable, "-P", "-X", f"utf8={sys.flags.utf8_mode}", "-c"]
_PROGRAM = (
    "import sys; tasks, log, *sys.path[:] = sys.argv[1:]; "
    "from arena.workers.worker import serve; serve(int(tasks), int(log))"
)


class RefereeProcess:
    def __init__(self, name: str, config: RefereeConfig, log: Log) -> None:
        self.name = name
        self.connection, their_tasks = multiprocessing.Pipe()
        our_log, their_log = multiprocessing.Pipe(duplex=False)
        theirs = their_tasks.fileno(), their_log.fileno()
        command = [*_PYTHON, _PROGRAM, *map(str, theirs), *map(str, filter(None, sys.path))]
        # The child inherits this mask, so Ctrl-C cannot catch it half started.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            with their_tasks, their_log:
                # Its standard input closes when we go, however we go, and it follows.
                self._process = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=theirs)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        self._log = LogPipe(our_log)
        self._log.listen(partial(log, name))
        self.send(config)

    def send(self, message: RefereeConfig | Task[Any]) -> None:
        with contextlib.suppress(ConnectionError):  # `receive` will find it dead
            self.connection.send(message)

    def receive(self) -> Reply[Any] | None:
        """None if the referee has died."""
        try:
            reply: Reply[Any] | ArenaError = self.connection.recv()
        except (EOFError, OSError):
            return None
        if isinstance(reply, ArenaError):
            raise reply
        return reply

    def dismiss(self) -> None:
        self._process.terminate()

    def close(self) -> None:
        self.dismiss()
        with self._process, contextlib.closing(self.connection):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            self._process.kill()
        self._log.wait_until_drained()

"""Windows: each bot is a new Python in a Job Object. Files and sockets are not restricted."""

import sys

assert sys.platform == "win32"

import _winapi
import contextlib
import json
import msvcrt
import os
import signal
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import count
from selectors import EVENT_READ, SelectorKey

from arena.botside.fork_server import remove_folder
from arena.botside.orders import Confinement, ServerSetup, as_line
from arena.sandbox.backend import Child, SandboxLost, ThreadTimes, Usage, portable_usage, reading
from arena.sandbox.fork_client import clean_python
from arena.sandbox.limits import KILLED_BY_SIGNAL
from arena.sandbox.windows_job import KILLED_STATUS, JobObject

_PIPE_SIZE = 2**20  # the usual 4 KB would hold up a bot that prints, until the watchdog's next look
_ASLEEP_AFTER = 0.05  # seconds in which its clock has not ticked
_AS_SIGNALS = {
    KILLED_STATUS: KILLED_BY_SIGNAL,
    0xC000_0005: -signal.SIGSEGV,
    0xC000_00FD: -signal.SIGSEGV,  # its stack overflowed
    0xC000_0094: -signal.SIGFPE,
    0xC000_0409: -signal.SIGABRT,
}


class WindowsBackend:
    clock_step = 16_000_000

    def __init__(self, setup: ServerSetup) -> None:
        self._setup = setup
        self.scratch = os.path.realpath(tempfile.mkdtemp(prefix="arena-scratch-"))
        self.helpers: list[int] = []
        self._jobs: dict[int, JobObject] = {}
        self._last_ran: dict[int, tuple[int, float]] = {}  # its clock, and since when

    def prepare(self, libraries: Sequence[str], megabytes: int) -> str:
        return self.scratch

    def start(self, confinement: Confinement) -> Child:
        (their_questions, questions), (answers, their_answers) = _pipe(), _pipe()
        output, their_output = _pipe()
        command, environment = clean_python("arena.botside.alone", self.scratch)
        spare = confinement.program.spare_memory if confinement.program else 0
        theirs = {"stdin": their_questions, "stdout": their_answers, "stderr": their_output}
        try:
            job = JobObject(
                command, confinement.memory + spare, cwd=self.scratch, env=environment, **theirs
            )
        finally:
            for pipe in theirs.values():
                os.close(pipe)
        self._jobs[job.process.pid] = job
        with contextlib.suppress(OSError):
            os.write(questions, as_line(self._setup) + as_line(confinement))
        if not (reply := os.read(answers, 4096)):
            raise SandboxLost("a bot's process could not be set up")
        return Child(job.process.pid, questions, answers, output, json.loads(reply))

    def read_output(self, pipe: int) -> bytes:
        if (waiting := _waiting_in(pipe)) == 0:
            raise BlockingIOError
        return os.read(pipe, waiting) if waiting else b""

    def output_probe(self, pipe: int) -> Callable[[int], object]:
        return lambda timeout: _waiting_in(pipe)

    def selector(self) -> "_PipeSelector":
        return _PipeSelector()

    def interrupt(self, pid: int) -> None:
        self.kill(pid)  # there is no signal at which it could log where it is

    def kill(self, pid: int) -> None:
        self._jobs[pid].kill()

    def follow_suspension(self, pids: Callable[[], list[int]], resumed: Callable[[], None]) -> None:
        """Windows has no Ctrl-Z."""

    def reap(self, pid: int) -> int:
        self._last_ran.pop(pid, None)
        status = self._jobs.pop(pid).close()
        return _AS_SIGNALS.get(status, status)

    def cpu_clock(self, pid: int) -> Callable[[], int]:
        job, readings, latest = self._jobs[pid], count(), 0

        def read() -> int:
            nonlocal latest
            with contextlib.suppress(OSError):
                latest = max(latest, job.cpu_nanoseconds()) if pid in self._jobs else latest
            return latest + next(readings)  # a stamp must differ from the last

        return read

    def usage(self, pid: int) -> Usage:
        return portable_usage(pid)

    def own_memory(self, pid: int) -> int:
        return 0  # the job refuses it any more than its limit

    def peak_memory(self, pid: int) -> int:
        return int(reading(pid, "memory_info").peak_wset)

    def is_awake(self, pid: int) -> bool:
        clock, now = self._jobs[pid].cpu_nanoseconds() if pid in self._jobs else 0, time.monotonic()
        if self._last_ran.get(pid, (None, 0))[0] != clock:
            self._last_ran[pid] = clock, now
        return now < self._last_ran[pid][1] + _ASLEEP_AFTER

    def thread_times(self, pid: int) -> dict[str, ThreadTimes]:
        return {}

    def hidden_bytes(self, pid: int, folder: str) -> int:
        return 0

    def close(self) -> None:
        for pid in list(self._jobs):
            self.reap(pid)
        remove_folder(self.scratch)


class _PipeSelector:
    """As much of a selector as the watchdog uses. Windows's own takes only sockets."""

    def __init__(self) -> None:
        self._keys: dict[int, SelectorKey] = {}

    def register(self, fileobj: int, events: int, data: object = None) -> SelectorKey:
        self._keys[fileobj] = SelectorKey(fileobj, fileobj, events, data)
        return self._keys[fileobj]

    def unregister(self, fileobj: int) -> SelectorKey:
        return self._keys.pop(fileobj)

    def select(self, timeout: float | None = None) -> list[tuple[SelectorKey, int]]:
        time.sleep(timeout or 0)
        return [(key, EVENT_READ) for key in list(self._keys.values()) if _waiting_in(key.fd) != 0]

    def close(self) -> None:
        self._keys.clear()


def _pipe() -> tuple[int, int]:
    reading, writing = _winapi.CreatePipe(None, _PIPE_SIZE)
    return msvcrt.open_osfhandle(reading, os.O_RDONLY), msvcrt.open_osfhandle(writing, os.O_WRONLY)


def _waiting_in(pipe: int) -> int | None:
    """How many bytes can be read at once. None if no more ever will be."""
    try:
        return int(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe))[0])
    except OSError:
        return None

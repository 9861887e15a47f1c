"""Any POSIX system, such as macOS: processes come from a fork server, and psutil reads them."""

import contextlib
import json
import os
import select
import selectors
import signal
import time
from collections.abc import Callable, Sequence
from itertools import count

from arena.botside.confine import file_rules
from arena.botside.orders import Confinement, ServerSetup, as_line
from arena.sandbox.backend import Child, SandboxLost, ThreadTimes, Usage, portable_usage, reading
from arena.sandbox.fork_client import ForkServer


class PosixBackend:
    clock_step = 10_000_000

    def __init__(self, setup: ServerSetup) -> None:
        self._setup = setup
        self._servers: dict[str, ForkServer] = {}  # by their folders
        self._parents: dict[int, ForkServer] = {}
        self.helpers: list[int] = []
        self.scratch = self._keep(ForkServer(setup))

    def prepare(self, libraries: Sequence[str], megabytes: int) -> str:
        return self.scratch  # macOS's own libraries are not safe to fork

    def start(self, confinement: Confinement, *also: int) -> Child:
        their_questions, questions = os.pipe()
        answers, their_answers = os.pipe()
        output, their_output = os.pipe()
        os.set_blocking(output, False)
        theirs = their_questions, their_answers, their_output
        scratch, program, policy = confinement.scratch, confinement.program, self._setup.policy
        rules = policy and file_rules(
            (program and program.policy) or policy, scratch, confinement.entry.home
        )
        server = self._servers[os.path.dirname(scratch)]
        self._parents[pid := server.fork([*theirs, *also], rules)] = server
        for descriptor in theirs if rules is None else (*theirs, rules):
            os.close(descriptor)
        with contextlib.suppress(BrokenPipeError):
            os.write(questions, as_line(confinement))
        if not (reply := os.read(answers, 4096)):
            raise SandboxLost("a bot's process could not be set up")
        return Child(pid, questions, answers, output, json.loads(reply))

    def read_output(self, pipe: int) -> bytes:
        return os.read(pipe, 65_536)

    def output_probe(self, pipe: int) -> Callable[[int], object]:
        poll = select.poll()
        poll.register(pipe, select.POLLIN)
        return poll.poll

    def selector(self) -> selectors.BaseSelector:
        return selectors.DefaultSelector()

    def interrupt(self, pid: int) -> None:
        _signal(pid, signal.SIGTERM)

    def kill(self, pid: int) -> None:
        _signal(pid, signal.SIGKILL)

    def follow_suspension(self, pids: Callable[[], list[int]], resumed: Callable[[], None]) -> None:
        """The bots are in a session of their own, which the terminal's signals do not reach."""

        def suspend(number: int, frame: object) -> None:
            for pid in pids():
                _signal(pid, signal.SIGSTOP)
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)  # which returns when we are continued
            signal.signal(number, suspend)
            for pid in pids():
                _signal(pid, signal.SIGCONT)

        signal.signal(signal.SIGTSTP, suspend)
        signal.signal(signal.SIGCONT, lambda number, frame: resumed())

    def reap(self, pid: int) -> int:
        status = self._parents[pid].reap(pid)
        del self._parents[pid]
        return status

    def cpu_clock(self, pid: int) -> Callable[[], int]:
        readings, latest = count(), 0

        def read() -> int:
            nonlocal latest
            with contextlib.suppress(OSError):
                latest = int(sum(reading(pid, "cpu_times")[:2]) * 1e9)
            return latest + next(readings)  # a stamp must differ from the last

        return read

    def usage(self, pid: int) -> Usage:
        return portable_usage(pid)

    def own_memory(self, pid: int) -> int:
        return self.usage(pid).resident

    def peak_memory(self, pid: int) -> int:
        return self.usage(pid).resident

    def is_awake(self, pid: int) -> bool:
        # macOS calls every live process running, so watch its clock instead.
        before = reading(pid, "cpu_times")
        time.sleep(0.005)
        return bool(reading(pid, "cpu_times") != before)

    def thread_times(self, pid: int) -> dict[str, ThreadTimes]:
        return {}

    def hidden_bytes(self, pid: int, folder: str) -> int:
        return 0

    def close(self) -> None:
        for server in self._servers.values():
            server.close()

    def _keep(self, server: ForkServer) -> str:
        self._servers[server.scratch] = server
        self.helpers.append(server.pid)
        return server.scratch


def _signal(pid: int, number: int) -> None:
    """To its whole group, which holds whatever it started while unconfined."""
    with contextlib.suppress(OSError):
        os.killpg(pid, number)

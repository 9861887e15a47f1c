"""Linux: as any POSIX system, with exact readings from the kernel, and a gate for threads.

A limit on processes is one count for the whole user or container. Counting a bot's threads
afterwards would come too late for the rival that had found none left.
"""

import contextlib
import errno
import fcntl
import os
import select
import socket
import struct
import time
from collections.abc import Callable, Sequence
from functools import partial

from arena.botside.confine import SCRATCH_LIMIT, THREADS
from arena.botside.orders import Confinement, ServerSetup
from arena.sandbox.backend import Child, SandboxLost, ThreadTimes, Usage
from arena.sandbox.fork_client import ForkServer
from arena.sandbox.posix import PosixBackend

_ROOM_TO_LOAD = 16 * 2**20
_SERVERS_DESCRIPTORS = 4  # the standard three, and its referee's socket
_PAGE = os.sysconf("SC_PAGE_SIZE")
# From linux/seccomp.h.
_RECEIVE, _SEND, _CONTINUE = 0xC050_2100, 0xC018_2101, 1
_NOTICE_SIZE = 80
_STARTING = 0.1  # seconds for which a thread that was allowed may not yet be in the count


class LinuxBackend(PosixBackend):
    clock_step = 0

    def __init__(self, setup: ServerSetup) -> None:
        super().__init__(setup)
        self._gates_threads = bool(setup.policy and setup.policy.thread_gate)
        self._folders: dict[str, str | None] = {}  # by library; None for one that will not do

    def prepare(self, libraries: Sequence[str], megabytes: int) -> str:
        for library in libraries:
            if library not in self._folders:
                self._folders[library] = self._serve(library, megabytes)
            if folder := self._folders[library]:
                return folder
        return self.scratch

    def _serve(self, library: str, megabytes: int) -> str | None:
        try:
            server = ForkServer(self._setup._replace(library=library))
        except SandboxLost:
            return None
        # A fork loses threads. An open file or shared memory would link the bots to each other.
        usage, pid = self.usage(server.pid), server.pid
        with open(f"/proc/{pid}/maps", "rb") as maps:
            shares_memory = any(line.split()[1][1::2] == b"ws" for line in maps)
        if (
            usage.threads == 1
            and usage.writable + _ROOM_TO_LOAD < megabytes * 2**20
            and len(os.listdir(f"/proc/{pid}/fd")) == _SERVERS_DESCRIPTORS
            and not shares_memory
        ):
            return self._keep(server)
        server.close()
        return None

    def start(self, confinement: Confinement, *also: int) -> Child:
        if not self._gates_threads:
            return super().start(confinement)
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                child = super().start(confinement, theirs.fileno())
            gates = [] if THREADS in child.not_enforced else socket.recv_fds(ours, 16, 1)[1]
        return child._replace(thread_gate=next(iter(gates), None))

    def cpu_clock(self, pid: int) -> Callable[[], int]:
        return partial(time.clock_gettime_ns, ~pid << 3 | 2)  # as clock_getcpuclockid gives it

    def usage(self, pid: int) -> Usage:
        fields = _stat(str(pid))
        with open(f"/proc/{pid}/statm", "rb", buffering=0) as file:
            writable = int(file.read(256).split()[5])
        return Usage(writable * _PAGE, int(fields[21]) * _PAGE, int(fields[17]))

    def own_memory(self, pid: int) -> int:
        return _bytes_in_status(pid, b"RssAnon:", b"RssShmem:")

    def peak_memory(self, pid: int) -> int:
        return _bytes_in_status(pid, b"VmHWM:")

    def is_awake(self, pid: int) -> bool:
        threads = os.listdir(f"/proc/{pid}/task")
        return any(_stat(f"{pid}/task/{thread}")[0] == b"R" for thread in threads)

    def thread_times(self, pid: int) -> dict[str, ThreadTimes]:
        times = {}
        for thread in os.listdir(f"/proc/{pid}/task"):
            path = f"/proc/{pid}/task/{thread}/schedstat"
            with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:
                running, queued, turns = map(int, file.read(256).split())
                if turns:  # a kernel that keeps no such figures gives zeros
                    times[thread] = ThreadTimes(running / 1e9, queued / 1e9)
        return times

    def hidden_bytes(self, pid: int, folder: str) -> int:
        sizes = {}
        with open(f"/proc/{pid}/maps", "rb") as maps:
            for line in maps:
                if line.endswith(b"(deleted)\n") and os.fsencode(folder) in line:
                    sizes[int(line.split()[4])] = SCRATCH_LIMIT  # its size cannot be read
        for descriptor in os.listdir(f"/proc/{pid}/fd"):
            file = os.stat(f"/proc/{pid}/fd/{descriptor}")
            if not file.st_nlink:
                sizes[file.st_ino] = file.st_size
        return sum(sizes.values())


def current_core() -> int:
    return int(_stat("self")[36])


def _bytes_in_status(pid: int, *names: bytes) -> int:
    with open(f"/proc/{pid}/status", "rb") as status:
        return 1024 * sum(int(line.split()[1]) for line in status if line.startswith(names))


def _stat(task: str) -> list[bytes]:
    """The fields of /proc/PID/stat from the third on."""
    with open(f"/proc/{task}/stat", "rb", buffering=0) as file:
        return file.read(2048).rpartition(b")")[2].split()


class ThreadGate:
    def __init__(self, descriptor: int, may_start: Callable[[int], bool]) -> None:
        """`may_start` is told how many threads may be starting already."""
        self._descriptor, self._may_start = descriptor, may_start
        self._allowed_at: dict[int, float] = {}  # by the thread that asked
        self._poll = select.poll()
        self._poll.register(descriptor, select.POLLIN)

    def answer(self) -> bool:
        """Answer a request, if there is one. False once the process has gone."""
        events = sum(event for _, event in self._poll.poll(0))
        if events & select.POLLIN:
            with contextlib.suppress(OSError):  # it was withdrawn
                notice = fcntl.ioctl(self._descriptor, _RECEIVE, bytes(_NOTICE_SIZE))
                request, asker = struct.unpack_from("QI", notice)
                reply = (0, _CONTINUE) if self._allows(asker) else (-errno.EAGAIN, 0)
                fcntl.ioctl(self._descriptor, _SEND, struct.pack("QqiI", request, 0, *reply))
        return not events & select.POLLHUP

    def _allows(self, asker: int) -> bool:
        now = time.monotonic()
        self._allowed_at = {
            other: then
            for other, then in self._allowed_at.items()
            if other != asker and now - then < _STARTING
        }
        if allowed := self._may_start(len(self._allowed_at)):
            self._allowed_at[asker] = now
        return allowed

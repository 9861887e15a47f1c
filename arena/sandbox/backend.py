"""What the sandbox needs of an operating system. A new system is one module that offers this."""

from collections.abc import Callable, Sequence
from selectors import SelectorKey
from typing import Any, NamedTuple, Protocol

from arena.botside.orders import Confinement


class SandboxLost(Exception):
    """The sandbox itself has failed, through no fault of any bot. A new one may fare better."""


class Child(NamedTuple):
    """A confined process in which none of a bot's code has run yet, and our ends of its pipes."""

    pid: int
    questions: int
    answers: int
    output: int
    not_enforced: list[str]
    thread_gate: int | None = None  # where it asks before each thread, if it has to


class Usage(NamedTuple):
    writable: int  # bytes that it has mapped to write to, whether or not it has yet
    resident: int
    threads: int


class ThreadTimes(NamedTuple):
    """In seconds, since the thread began."""

    running: float
    queued: float  # for a core


class Selector(Protocol):
    """As much as is needed of `selectors.BaseSelector`."""

    def register(self, fileobj: int, events: int, data: object = None) -> SelectorKey: ...

    def unregister(self, fileobj: int) -> SelectorKey: ...

    def select(self, timeout: float | None = None) -> list[tuple[SelectorKey, int]]: ...

    def close(self) -> None: ...


class Backend(Protocol):
    """A reading of a process that has just ended raises OSError."""

    scratch: str  # a folder for the processes' own, removed however Arena ends
    clock_step: int  # nanoseconds by which a reading of CPU time may be too high
    helpers: list[int]  # the ids of the back end's own processes

    def prepare(self, libraries: Sequence[str], megabytes: int) -> str:
        """Returns a folder. A process whose own is in it starts with one of these imported.

        That is the first that is safe to share and fits the memory, or none.
        """

    def start(self, confinement: Confinement) -> Child: ...

    def read_output(self, pipe: int) -> bytes:
        """What is waiting there, or nothing at its end. Raises BlockingIOError rather than wait."""

    def output_probe(self, pipe: int) -> Callable[[int], object]:
        """Called with 0, it says whether `read_output` has anything to give. It must be quick."""

    def selector(self) -> Selector:
        """For waiting on the processes' output."""

    def interrupt(self, pid: int) -> None:
        """Have it log where it is, and die. It may refuse."""

    def kill(self, pid: int) -> None: ...

    def follow_suspension(self, pids: Callable[[], list[int]], resumed: Callable[[], None]) -> None:
        """From now on Ctrl-Z stops these processes too. Only from the main thread."""

    def reap(self, pid: int) -> int:
        """End it and return its exit status. Until then its id cannot be reused."""

    def cpu_clock(self, pid: int) -> Callable[[], int]:
        """Reads the nanoseconds that all its threads have run."""

    def usage(self, pid: int) -> Usage: ...

    def own_memory(self, pid: int) -> int:
        """Its resident bytes, less those of files, such as its libraries."""

    def peak_memory(self, pid: int) -> int:
        """Its most resident bytes so far; or those now, where the system keeps no such figure."""

    def is_awake(self, pid: int) -> bool:
        """Whether any of its threads is running, or waiting for a core."""

    def thread_times(self, pid: int) -> dict[str, ThreadTimes]:
        """Empty where the system does not keep them."""

    def hidden_bytes(self, pid: int, folder: str) -> int:
        """Disk space that it holds in files that are deleted from `folder`."""

    def close(self) -> None:
        """End every process, and remove `scratch`."""


def portable_usage(pid: int) -> Usage:
    resident = reading(pid, "memory_info").rss
    return Usage(resident, resident, reading(pid, "num_threads"))


def reading(pid: int, name: str) -> Any:
    import psutil  # Linux's back end reads /proc instead, and does not install it

    try:
        return getattr(psutil.Process(pid), name)()
    except psutil.Error as error:
        raise OSError(str(error)) from None

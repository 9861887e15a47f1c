"""What the director needs of its referees, whether they are here or on a cluster."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from arena.errors import ArenaError
from arena.workers.tasks import Task

Log = Callable[[str, str], None]  # takes a line's source and its message
HEARTBEAT = 0.25  # seconds between looks at the pool when nothing finishes
_MOST_LOSSES = 8


class Reply(NamedTuple):
    result: Any
    seconds: float
    not_enforced: list[str]  # what that machine's confinement leaves unenforced
    output: dict[int, bytes]
    tracebacks: dict[int, str]


class Job(NamedTuple):
    """A task, and how many referees have died with it in hand."""

    task: Task
    losses: int = 0

    def lost(self) -> "Job":
        if self.losses >= _MOST_LOSSES:
            raise ArenaError("Referees keep dying on the same match. arena.log may say why.")
        return Job(self.task, self.losses + 1)


class Pool(Protocol):
    """Runs each task to its end exactly once, whatever happens to a referee."""

    batch_seconds: float  # long enough to hide the cost of sending a task

    @property
    def size(self) -> int:
        """How many tasks it runs at once."""

    @property
    def outstanding(self) -> int:
        """Tasks submitted and not yet collected."""

    def submit(self, task: Task) -> None: ...

    def collect(self, timeout: float) -> list[tuple[Task, Reply]]:
        """Whatever finishes within `timeout` seconds."""

    def close(self) -> None:
        """Abandon what is outstanding, and leave no process behind."""


def run_all(pool: Pool, tasks: Iterable[Task]) -> Iterator[tuple[Any, Reply]]:
    """Each task with its reply, as it finishes. Tasks submitted meanwhile are waited for too."""
    for task in tasks:
        pool.submit(task)
    while pool.outstanding:
        yield from pool.collect(HEARTBEAT)

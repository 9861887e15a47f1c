"""What the driver needs of its referees, whether they are here or on a cluster."""

import time
from collections.abc import Callable, Mapping
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from arena.errors import ArenaError
from arena.play.tasks import Task
from arena.referee.journal import BotLogs
from arena.referee.players import Effort

ResultT = TypeVar("ResultT")
Log = Callable[[str, str], None]  # takes a line's source and its message
HEARTBEAT = 0.25  # seconds between looks at the pool when nothing finishes
_MOST_LOSSES = 8
_PATIENCE = 10  # seconds; Dask's heartbeats come twice a second, or every five in a large cluster
_LONGEST_GAP = 5.0


class Reply(NamedTuple, Generic[ResultT]):
    result: ResultT
    seconds: float
    not_enforced: list[str]  # by that machine's sandbox
    logs: BotLogs
    efforts: dict[int, Effort]  # by each bot's number
    referee: str = ""  # unlike any other's, on any machine


class Assignment(NamedTuple):
    """A task, who is to hear of its reply, and how many referees have died with it in hand."""

    task: Task[Any]
    then: Callable[[Reply[Any]], None]
    referee: str = ""  # who is to have it if they are free, since its bots are loaded there
    losses: int = 0

    def lost(self) -> "Assignment":
        if self.losses >= _MOST_LOSSES:
            raise ArenaError("Referees keep dying on the same match. arena.log may say why.")
        return self._replace(losses=self.losses + 1)


class Pool(Protocol):
    """Runs each task to its end exactly once, whatever happens to a referee."""

    batch_seconds: float  # long enough to hide the cost of sending a task

    @property
    def size(self) -> int:
        """How many tasks it runs at once."""

    @property
    def outstanding(self) -> int:
        """Tasks submitted and not yet answered."""

    def submit(
        self, task: Task[ResultT], then: Callable[[Reply[ResultT]], None], referee: str = ""
    ) -> None: ...

    def wait(self, timeout: float) -> None:
        """Call `then` for whatever finishes within `timeout` seconds."""

    def close(self) -> None:
        """Abandon what is outstanding, and leave no process behind."""


def drain(pool: Pool) -> None:
    """Wait for every task, those submitted meanwhile included."""
    while pool.outstanding:
        pool.wait(HEARTBEAT)


class Heartbeats:
    def __init__(self) -> None:
        self._asked = time.monotonic()
        self._beats: dict[str, tuple[float, float]] = {}  # the last, and the seconds since

    def silent(self, last_seen: Mapping[str, float]) -> set[str]:
        """`last_seen` may be by another's clock, so only its changing tells us anything."""
        now = time.monotonic()
        # A long gap means that we were held up ourselves, perhaps with the whole machine.
        elapsed, self._asked = min(now - self._asked, _LONGEST_GAP), now
        earlier, self._beats = self._beats, {}
        for worker, beat in last_seen.items():
            before, quiet = earlier.get(worker, (None, 0.0))
            self._beats[worker] = beat, quiet + elapsed if beat == before else 0.0
        return {worker for worker, (_, quiet) in self._beats.items() if quiet > _PATIENCE}

"""The one loop that has referees play matches: for a run, a tune and a ladder alike."""

import time
from collections.abc import Callable
from functools import partial
from math import inf
from typing import Any, Protocol, Self

from arena.errors import ArenaError
from arena.play.pace import Pace
from arena.play.pool import HEARTBEAT, Pool, Reply, ResultT
from arena.play.sittings import Batch, Sittings
from arena.play.tasks import PlayMatches, Task
from arena.referee.players import Bot
from arena.referee.record import Fixture, Record
from arena.sandbox.forfeits import Fault
from arena.sandbox.limits import Limits, partial_sandbox

_GRACE = 10  # seconds for a cluster's workers to be admitted, however short --max-time is


class Schedule(Protocol):
    """What is to be played, and what becomes of the results."""

    failed: dict[tuple[int, Bot], Fault]  # by game and bot: those that lose without playing

    def next_matches(self, wanted: int) -> list[list[Fixture]]:
        """About so many, or fewer if no more are ready. Each list is of one pair in one game."""

    def accept(self, fixtures: list[Fixture], records: list[Record]) -> None: ...

    def keep_up(self) -> bool:
        """Store what has come, while the referees are busy. False ends play at once."""


class Driver:
    """`hear` is given every reply, for its logs. Leaving a `with` block ends every referee."""

    def __init__(
        self,
        pool: Pool,
        limits: Limits,
        hear: Callable[[Reply[Any]], None],
        warn: Callable[[str], None],
        deadline: float = inf,
    ) -> None:
        self._pool, self._hear, self._warn, self.deadline = pool, hear, warn, deadline
        self.pace, self.sittings = Pace(), Sittings(fresh=limits.fresh)
        self._last_staffed = time.monotonic()
        self._not_enforced: set[str] = set()
        self._largest_batch = inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._pool.close()

    @property
    def referees(self) -> int:
        return max(self._pool.size, 1)

    def play(self, schedule: Schedule) -> None:
        """Until the schedule has no more, and all that it gave has been played."""
        while True:
            # New work goes out before old work is stored, so that no referee waits for the disk.
            while self._pool.outstanding < self.referees and self._send_batch(schedule):
                pass
            if not schedule.keep_up() or not self._pool.outstanding:
                return
            self._wait()

    def submit(
        self, task: Task[ResultT], then: Callable[[Reply[ResultT]], None], referee: str = ""
    ) -> None:
        def answered(reply: Reply[ResultT]) -> None:
            self._hear(reply)
            if unheard := [each for each in reply.not_enforced if each not in self._not_enforced]:
                self._not_enforced.update(unheard)
                self._warn(partial_sandbox(unheard))
            then(reply)

        self._pool.submit(task, answered, referee)

    def drain(self) -> None:
        while self._pool.outstanding:
            self._wait()

    def ask(self, task: Task[ResultT]) -> ResultT:
        replies: list[Reply[ResultT]] = []
        self.submit(task, replies.append)
        self.drain()
        return replies[0].result

    def _send_batch(self, schedule: Schedule) -> bool:
        """False if there is nothing to play just now."""
        size, shares = self.pace.matches_in(self._pool.batch_seconds), 2 * self.referees
        if not self.sittings:
            wanted = shares * (size - 1) + 1
            pairs = schedule.next_matches(wanted)
            for fixtures in pairs:
                self.sittings.add(fixtures)
            # Small batches when little is left, so that all referees end together.
            if pairs:
                ready = sum(map(len, pairs))
                self._largest_batch = -(-ready // shares) if ready < wanted else inf
            else:
                self.sittings.share_out(self.pace.a_start, self.pace.a_match)
        if not self.sittings:
            return False
        batch = self.sittings.take(int(min(size, self._largest_batch)))
        fixtures, failed = batch.fixtures, schedule.failed
        seated = {(each.game, bot) for each in fixtures for bot in each.bots} if failed else set()
        faults = {key: fault for key, fault in failed.items() if key in seated}
        task = PlayMatches(fixtures, 2 * self._pool.batch_seconds, faults)
        self.submit(task, partial(self._settle, schedule, batch, fixtures), batch.referee)
        return True

    def _settle(
        self, schedule: Schedule, batch: Batch, fixtures: list[Fixture], reply: Reply[list[Record]]
    ) -> None:
        records, efforts = reply.result, reply.efforts.values()
        self.pace.add_batch(len(records), reply.seconds)
        self.pace.add_efforts(efforts)
        a_match = sum(effort.moving for effort in efforts) / len(records)
        self.sittings.settle(batch, len(records), reply.referee, a_match)
        schedule.accept(fixtures[: len(records)], records)

    def _wait(self) -> None:
        self._pool.wait(HEARTBEAT)
        if self._pool.size:
            self._last_staffed = time.monotonic()
        elif time.monotonic() > max(self.deadline, self._last_staffed + _GRACE):
            raise ArenaError("--max-time is up, and no worker is left to finish what was begun.")

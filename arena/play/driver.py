"""The one loop that has referees play matches: for a run, a tune and a ladder alike.

It orders matches into sittings, so that few processes are started, and cuts those into batches.
A sitting is the matches that one table's processes can play: one game, and no deal twice. This
only saves time. Whatever the order, a referee ends any process that may not play the next match.
"""

import contextlib
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from math import inf
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

from arena.botside.wire import USUAL_PRINT_LIMIT, PrintLimit
from arena.entries.entry import Entry
from arena.errors import ArenaError
from arena.games.interface import is_in_one_file, traits_of
from arena.games.position import endless_calls_interrupted
from arena.games.registry import load_game
from arena.play.cores import usable_cores
from arena.play.local_pool import LocalPool
from arena.play.pool import HEARTBEAT, Log, Pool, Reply, ResultT
from arena.play.tasks import PlayMatches, Task
from arena.referee.config import referee_config
from arena.referee.players import Bot, Effort
from arena.referee.record import Fixture, Record
from arena.sandbox.limits import Fault, Limits, partial_sandbox

STARTING_SHARE = 0.02  # of a long run's time, which is what starting its bots should take
_LARGEST_BATCH = 1000
_FADE = 0.9
_GRACE = 10  # seconds for a cluster's workers to be admitted, however short --max-time is


def open_pool(
    root: Path,
    games: Sequence[str],
    limits: Limits,
    entries: Sequence[Entry],
    *,
    private: Sequence[Path],
    workers: int | None,
    scheduler: str | None,
    log: Log,
    warn: Callable[[str], None],
    print_limit: PrintLimit = USUAL_PRINT_LIMIT,
) -> Pool:
    """The entries' paths start from `root`. A cluster's workers must have the installed ones."""
    if scheduler:
        from arena.play.dask_pool import DaskPool

        return DaskPool(scheduler, root, games, limits, entries, log, warn, print_limit)
    config = referee_config(games, root, limits, private, workers or usable_cores(), print_limit)
    return LocalPool(config, log, warn)


class Pace:
    """All times are of one referee."""

    def __init__(self, games: Sequence[str]) -> None:
        traits = [traits_of(load_game(name)) for name in games]
        self._seats = max([each.seats for each in traits], default=2)
        self._processes = max([each.seats ** (1 + each.hands_apart) for each in traits], default=2)
        self.seconds = 0.0  # in all batches so far
        self._all = Effort()
        self._recent_matches = self._recent_seconds = 0.0  # fading sums

    def add_batch(self, matches: int, seconds: float) -> None:
        self.seconds += seconds
        self._recent_matches = _FADE * self._recent_matches + matches
        self._recent_seconds = _FADE * self._recent_seconds + seconds

    def add_efforts(self, efforts: Iterable[Effort]) -> None:
        for effort in efforts:
            self._all.matches += effort.matches
            self._all.moving += effort.moving
            self._all.starts += effort.starts
            self._all.starting += effort.starting

    @property
    def a_match(self) -> float:
        """Between bots that are loaded. It is 0 until one has been played."""
        return self._seats * self._all.moving / max(self._all.matches, 1)

    @property
    def a_start(self) -> float:
        """Of all the processes that a table needs."""
        return self._processes * self._all.starting / max(self._all.starts, 1)

    def matches_in(self, seconds: float) -> int:
        """At the recent rate. It grows by steps, since a few matches say little of the next."""
        wanted = seconds * self._recent_matches / max(self._recent_seconds, 1e-9)
        return max(1, int(min(wanted, 4 * self._recent_matches, _LARGEST_BATCH)))


@dataclass(eq=False)
class Sitting:
    unsent: deque[Fixture] = field(default_factory=deque)
    referee: str = ""  # once it is under way
    a_match: float = 0  # seconds, in its last batch


class Batch(NamedTuple):
    parts: list[tuple[Sitting, list[Fixture]]]
    referee: str

    @property
    def fixtures(self) -> list[Fixture]:
        return [fixture for _, fixtures in self.parts for fixture in fixtures]


class Sittings:
    """The matches that are ready, in the order in which they should go out."""

    def __init__(self, *, fresh: bool) -> None:
        self._fresh = fresh
        self._waiting: deque[Sitting] = deque()  # first those that are under way
        self._in_play: list[Sitting] = []

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, fixtures: Iterable[Fixture]) -> None:
        """These are of one table in one game. They make the fewest sittings that they can."""
        sittings: list[Sitting] = []
        met: dict[str, int] = {}
        for fixture in fixtures:
            times = len(sittings) if self._fresh else met.get(fixture.deal, 0)
            met[fixture.deal] = times + 1
            if times == len(sittings):
                sittings.append(Sitting())
            sittings[times].unsent.append(fixture)
        self._waiting += sittings

    def cancel(self) -> None:
        """Forget every match that is not with a referee."""
        self._waiting.clear()

    def take(self, most: int) -> Batch:
        batch = Batch([], self._waiting[0].referee)
        # One that is under way has its own referee waiting for it.
        while most and self._waiting and not (batch.parts and self._waiting[0].referee):
            sitting = self._waiting.popleft()
            fixtures = [sitting.unsent.popleft() for _ in range(min(most, len(sitting.unsent)))]
            batch.parts.append((sitting, fixtures))
            most -= len(fixtures)
        self._in_play.append(sitting)
        return batch

    def settle(self, batch: Batch, played: int, referee: str, a_match: float) -> None:
        """A referee got this far with a batch. It goes on with the sitting that it was in."""
        self._in_play.remove(batch.parts[-1][0])
        under_way = sum(1 for _ in takewhile(attrgetter("referee"), self._waiting))
        for sitting, fixtures in batch.parts:
            sitting.unsent.extendleft(reversed(fixtures[played:]))
            if played:
                sitting.referee, sitting.a_match = referee, a_match
            if sitting.unsent:
                self._waiting.insert(under_way, sitting)
                under_way += 1
            played = max(played - len(fixtures), 0)

    def share_out(self, a_start: float, a_match: float) -> None:
        """For a referee with nothing to do: half of the longest sitting, if that ends it sooner."""

        def seconds_left(sitting: Sitting) -> float:
            return len(sitting.unsent) * (sitting.a_match or a_match)

        longest = max(self._in_play, key=seconds_left, default=None)
        if longest and seconds_left(longest) > 2 * a_start:
            unsent = list(longest.unsent)
            longest.unsent = deque(unsent[1::2])
            self._waiting.append(Sitting(deque(unsent[::2]), a_match=longest.a_match))


class Schedule(Protocol):
    """What is to be played, and what becomes of the results."""

    failed: dict[tuple[int, Bot], Fault]  # by game and bot: those that lose without playing

    def next_matches(self, wanted: int) -> list[list[Fixture]]:
        """About so many, or fewer if no more are ready. Each list is of one table in one game."""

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
        games: Sequence[str] = (),
    ) -> None:
        self._pool, self._hear, self._warn, self.deadline = pool, hear, warn, deadline
        self.pace, self.sittings = Pace(games), Sittings(fresh=limits.fresh)
        self._last_staffed = time.monotonic()
        self._not_enforced: set[str] = set()
        self._largest_batch = inf
        self._games, self._undo = games, contextlib.ExitStack()

    def __enter__(self) -> Self:
        if any(is_in_one_file(load_game(name)) for name in self._games):
            self._undo.enter_context(endless_calls_interrupted())  # a deal runs its code here too
        return self

    def __exit__(self, *exception: object) -> None:
        self._undo.close()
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

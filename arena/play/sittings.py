"""Orders matches so that few processes are started, and cuts them into batches.

A sitting is the matches that one pair of processes can play: one game, and no deal twice. This
only saves time. Whatever the order, a referee ends any process that may not play the next match.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from arena.referee.record import Fixture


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
    def __init__(self, *, fresh: bool) -> None:
        self._fresh = fresh
        self._waiting: deque[Sitting] = deque()  # first those that are under way
        self._in_play: list[Sitting] = []

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, fixtures: Iterable[Fixture]) -> None:
        """These are of one pair in one game. They make the fewest sittings that they can."""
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

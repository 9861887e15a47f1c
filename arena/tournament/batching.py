"""The matches still to hand out, made lazily and cut into batches of a steady duration."""

import time
from collections import deque
from collections.abc import Iterator
from itertools import islice

from arena.pairing.round_robin import Schedule
from arena.referee.record import Fixture
from arena.store.database import Database

_LARGEST_BATCH = 1000
_BLOCK_SECONDS = 20  # a large field plays this long, at most, before its rounds are level again
_LARGEST_BLOCK = 32


class Batcher:
    def __init__(self, schedule: Schedule, database: Database, deadline: float | None) -> None:
        self._schedule, self._database, self._deadline = schedule, database, deadline
        self._left = schedule.total - database.count()
        self._out = 0  # handed out, or made and about to be
        self._returned: deque[Fixture] = deque()
        self._fresh = self._fixtures()
        self._referees = 1
        # Fading sums, whose ratio is what a match has cost lately.
        self._played = self._seconds = 0.0
        self._all_played = self._all_seconds = 0.0

    def take(self, seconds: float, referees: int) -> list[Fixture]:
        """About `seconds` of play; less toward the end, so that all referees finish together."""
        self._referees = referees
        wanted = seconds * self._played / self._seconds if self._seconds else 1
        size = max(
            1, int(min(wanted, _LARGEST_BATCH, 4 * self._played, self._left / (2 * referees)))
        )
        batch = [self._returned.popleft() for _ in range(min(size, len(self._returned)))]
        batch += islice(iter(lambda: next(self._fresh, None), None), size - len(batch))
        self._left -= len(batch)
        return batch

    def settle(self, batch: list[Fixture], played: int, seconds: float) -> None:
        """A referee got this far with a batch. The rest goes out again first."""
        self._returned.extendleft(reversed(batch[played:]))
        self._left += len(batch) - played
        self._out -= played
        self._played = 0.9 * self._played + played
        self._seconds = 0.9 * self._seconds + seconds
        self._all_played += played
        self._all_seconds += seconds

    def _fixtures(self) -> Iterator[Fixture | None]:
        """None stands for "nothing yet"."""
        per_round, database = self._schedule.per_round, self._database
        rounds, last_stored = database.settings.rounds, database.last_match()
        start = first = (database.first_missing() - 1) // per_round + 1
        while first <= rounds and (span := self._span(first - start)):
            block = range(first, min(first + span, rounds + 1))
            lowest, highest = (first - 1) * per_round + 1, block[-1] * per_round
            stored = database.numbers(lowest, highest) if lowest <= last_stored else ()
            self._out += highest - lowest + 1 - len(stored)
            yield from self._schedule.fixtures(block, stored)
            first = block.stop
            # Games and bots differ in cost, so only a whole round tells what the next will take.
            while self._deadline and self._out and self._all_played < per_round:
                yield None

    def _span(self, rounds_begun: int) -> int:
        """How many rounds to begin together; none if another would not end by the deadline."""
        if not rounds_begun or not (self._deadline or self._schedule.is_large):
            return 1
        match_time = self._all_seconds / max(self._all_played, 1) / self._referees
        round_time = max(match_time * self._schedule.per_round, 1e-9)
        span = 1.0
        if self._schedule.is_large:  # starting its processes costs as much as a quick round
            span = max(span, min(_BLOCK_SECONDS / round_time, _LARGEST_BLOCK, 3 * rounds_begun))
        if self._deadline:
            spare = self._deadline - time.monotonic() - self._out * match_time
            span = min(span, max(spare, 0) / round_time)
        return int(span)

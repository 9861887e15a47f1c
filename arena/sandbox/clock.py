"""A bot's CPU clock, as the referee keeps it."""

from collections.abc import Callable
from typing import NamedTuple

from arena.sandbox.limits import FaultReason, Forfeit, Slip


class Timing(NamedTuple):
    """CPU microseconds for a move, over one bot's moves in one match."""

    mean: int
    worst: int


class Clock:
    """A move's time is all that the process has used since its last answer, in nanoseconds."""

    def __init__(self, read: Callable[[], int], seconds: float, step: int = 0) -> None:
        """A reading may be too high by `step`, so a move may seem to run over by that much."""
        self.read, self.step = read, step
        self.move_began = read()
        self.begin(seconds)

    def begin(self, seconds: float, grace: float = 0) -> None:
        """Start a match, or loading, with this long for each move.

        With a `grace`, its moves may run over by that much in all, and what its runtime has done
        since its last match is not counted.
        """
        if grace:
            self.move_began = self.read()
        self.allowed, self.grace = int(seconds * 1e9), int(grace * 1e9)
        self._began, self._moves, self._slowest = self.move_began, 0, 0

    def end_move(self) -> bool:
        """Start the next move's time. Returns whether this one was within its own."""
        now = self.read()
        spent, self.move_began = now - self.move_began, now
        self._moves += 1
        if spent > self._slowest:
            self._slowest = spent
        if spent <= self.allowed:
            return True
        left = self.grace - max(spent - self.allowed - self.step, 0)
        self.grace = max(left, 0)
        return left >= 0

    def seconds_used(self) -> float:
        """From `begin` to the last answer."""
        return (self.move_began - self._began) / 1e9

    def timing(self) -> Timing | None:
        """Since `begin`; None before the first move."""
        if not self._moves:
            return None
        return Timing((self.move_began - self._began) // self._moves // 1000, self._slowest // 1000)

    def out_of_time(self) -> Forfeit:
        detail = f"used more than {self.allowed / 1e9:g} s of CPU time"
        return Forfeit(FaultReason.TIMEOUT, detail, slip=Slip.TOO_SLOW)

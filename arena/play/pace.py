"""What matches and starts have been costing, from which batches and blocks are sized."""

from collections.abc import Iterable

from arena.referee.players import Effort

STARTING_SHARE = 0.02  # of a long run's time, which is what starting its bots should take
_LARGEST_BATCH = 1000
_FADE = 0.9


class Pace:
    """All times are of one referee."""

    def __init__(self) -> None:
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
        """Between two bots that are loaded. It is 0 until one has been played."""
        return 2 * self._all.moving / max(self._all.matches, 1)

    @property
    def a_start(self) -> float:
        """Of both bots of a pair."""
        return 2 * self._all.starting / max(self._all.starts, 1)

    def matches_in(self, seconds: float) -> int:
        """At the recent rate. It grows by steps, since a few matches say little of the next."""
        wanted = seconds * self._recent_matches / max(self._recent_seconds, 1e-9)
        return max(1, int(min(wanted, 4 * self._recent_matches, _LARGEST_BATCH)))

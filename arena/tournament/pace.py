"""What a match has been costing, from which batches are sized and deadlines kept."""

_LARGEST_BATCH = 1000
_FADE = 0.9


class Pace:
    def __init__(self) -> None:
        self.matches = 0
        self._seconds = 0.0
        self._recent_matches = self._recent_seconds = 0.0  # fading sums

    def add(self, matches: int, seconds: float) -> None:
        self.matches += matches
        self._seconds += seconds
        self._recent_matches = _FADE * self._recent_matches + matches
        self._recent_seconds = _FADE * self._recent_seconds + seconds

    def seconds_a_match(self) -> float:
        """Of one referee's time, over all so far."""
        return self._seconds / max(self.matches, 1)

    def matches_in(self, seconds: float) -> int:
        """At the recent rate. It grows by steps, since a few matches say little of the next."""
        wanted = seconds * self._recent_matches / max(self._recent_seconds, 1e-9)
        return max(1, int(min(wanted, 4 * self._recent_matches, _LARGEST_BATCH)))

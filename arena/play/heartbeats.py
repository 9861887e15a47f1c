"""Tells which workers have frozen. Dask itself waits five minutes before it gives one up."""

import time
from collections.abc import Mapping

_PATIENCE = 10  # seconds; Dask's heartbeats come twice a second, or every five in a large cluster
_LONGEST_GAP = 5.0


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

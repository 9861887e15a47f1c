"""How a run is played this time, and who watches. None of it changes a result."""

import re
from dataclasses import dataclass
from typing import Protocol

from arena.botside.wire import LARGEST_OUTPUT_LIMIT, PrintLimit
from arena.errors import UsageError

MOST_WORKERS = 256
_UNITS = {"": 1, "ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
_DURATION = re.compile(r"(\d+\.?\d*|\.\d+)\s*(ms|min|[smhd]|$)\s*")


@dataclass(frozen=True)
class ExecutionOptions:
    workers: int | None = None
    max_time: float | None = None  # seconds
    scheduler: str | None = None
    log_size: float | None = None  # megabytes

    @property
    def print_limit(self) -> PrintLimit:
        return PrintLimit(round(self.log_size * 2**20)) if self.log_size else PrintLimit()

    def __post_init__(self) -> None:
        if self.workers is not None and not 1 <= self.workers <= MOST_WORKERS:
            raise UsageError(f"--workers must be from 1 to {MOST_WORKERS}, not {self.workers}.")
        if self.max_time is not None and not self.max_time > 0:
            raise UsageError("--max-time must be more than zero.")
        if self.log_size is not None and not 0.001 <= self.log_size <= LARGEST_OUTPUT_LIMIT >> 20:
            raise UsageError(f"--log-size must be from 0.001 to {LARGEST_OUTPUT_LIMIT >> 20} MB.")


def seconds_in(duration: str | float | None) -> float | None:
    """From a number of seconds, or text such as `90m` or `1h30m`."""
    if not isinstance(duration, str):
        return duration
    text = duration.strip().lower()
    if not text or _DURATION.sub("", text):
        raise UsageError(f"'{duration}' is not a duration. Write it as in 45s, 90m, 8h or 1h30m.")
    return sum(float(number) * _UNITS[unit] for number, unit in _DURATION.findall(text))


class ProgressListener(Protocol):
    """Whoever is watching a run."""

    def warn(self, message: str) -> None: ...

    def tell(self, message: str) -> None: ...

    def progress(self, done: int, total: int, note: str) -> None: ...

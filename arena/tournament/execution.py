"""How a run is played this time, and who watches. None of it changes a result."""

from dataclasses import dataclass
from typing import Protocol

from arena.errors import UsageError

MOST_WORKERS = 256


@dataclass(frozen=True)
class ExecutionOptions:
    workers: int | None = None
    max_time: float | None = None  # seconds
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and not 1 <= self.workers <= MOST_WORKERS:
            raise UsageError(f"--workers must be from 1 to {MOST_WORKERS}, not {self.workers}.")
        if self.max_time is not None and not self.max_time > 0:
            raise UsageError("--max-time must be more than zero.")


class ProgressListener(Protocol):
    """Whoever is watching a run."""

    def warn(self, message: str) -> None: ...

    def tell(self, message: str) -> None: ...

    def progress(self, done: int, total: int, note: str) -> None: ...

"""Where matches are played: on this machine's cores, or on a cluster."""

from collections.abc import Callable, Sequence
from pathlib import Path

from arena.entries.entry import Entry
from arena.play.cores import usable_cores
from arena.play.local_pool import LocalPool
from arena.play.pool import Log, Pool
from arena.referee.config import referee_config
from arena.sandbox.limits import Limits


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
) -> Pool:
    """The entries' paths start from `root`. A cluster's workers must have the installed ones."""
    if scheduler:
        from arena.play.dask_pool import DaskPool

        return DaskPool(scheduler, root, games, limits, entries, log, warn)
    config = referee_config(games, root, limits, private, workers or usable_cores())
    return LocalPool(config, log, warn)

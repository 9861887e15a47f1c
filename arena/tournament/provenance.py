"""What a run was played with, and whether this machine still has the same."""

import platform
import time
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import arena
from arena.entries import snapshot
from arena.entries.entry import Entry
from arena.entries.versions import game_digests, is_same
from arena.errors import ArenaError
from arena.store.database import Database
from arena.store.settings import Settings


def describe(settings: Settings) -> dict[str, object]:
    return {
        "started": time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime()),
        "games": game_digests(settings.games),
        "versions": _versions(),
    }


def changed_since(described: dict[str, Any], entries: Iterable[Entry], root: Path) -> list[str]:
    """The games and the bots that are no longer what they were."""
    then = described["games"]
    now = game_digests(list(then))
    changed = [f"the game {name}" for name in now if not is_same(now[name], then[name])]
    return changed + [f"the bot {name}" for name in snapshot.changed_entries(entries, root)]


def check_unchanged(run: Database) -> None:
    """Raises ArenaError if a game or a bot is no longer what the run began with."""
    if changed := changed_since(run.provenance, run.entries, run.folder):
        raise ArenaError(
            f"Cannot resume: {', '.join(changed)} changed or went missing since the run began. "
            "Put back that version, or start a new run with --reuse to keep the other matches."
        )


def warn_of_other_versions(run: Database, warn: Callable[[str], None]) -> None:
    """Another Python or NumPy seldom changes a bot's play, so it stops nothing."""
    now, then = _versions(), run.provenance["versions"]
    differences = [
        f"{label} {then[key]} (this is {now[key]})"
        for key, label in (("python", "Python"), ("numpy", "NumPy"))
        if then[key] != now[key]
    ]
    if differences:
        warn(
            f"The stored matches were played with {' and '.join(differences)}, "
            "so a bot may now play differently."
        )


def _versions() -> dict[str, str]:
    return {
        "arena": arena.__version__,
        "python": platform.python_version(),
        "numpy": version("numpy"),
        "trueskill": version("trueskill"),
    }

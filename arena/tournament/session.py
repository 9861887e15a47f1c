"""Starts a run, or takes one up again."""

import contextlib
import platform
import time
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import arena
from arena.errors import ArenaError, UsageError
from arena.players import copies
from arena.players.packages import game_digests
from arena.players.discovery import Candidate
from arena.store.database import Database, StorageFailed, create_database
from arena.store.folder import NewFolder, locked, resume_command
from arena.store.settings import MOST_BOTS, Settings
from arena.tournament.director import Audience, Director, Sitting
from arena.tournament.qualifying import check_size


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run, which is stored in `folder` and can be resumed."""

    def __init__(self, folder: Path) -> None:
        super().__init__(f"To go on: {resume_command(folder)}")
        self.folder = folder


def start(
    bots: Sequence[Candidate],
    settings: Settings,
    sitting: Sitting,
    audience: Audience,
    out: Path | None = None,
    reuse: Path | None = None,
) -> Path:
    """Play a new run, and return its folder. One that is refused leaves nothing behind."""
    if not 2 <= len(bots) <= MOST_BOTS:
        raise UsageError(f"A run needs at least two bots, and at most {MOST_BOTS}, not {len(bots)}.")
    pairs = len(bots) - 1 if settings.gauntlet else len(bots) * (len(bots) - 1) // 2
    check_size(pairs * len(settings.games), settings.rounds)
    folder = NewFolder(out)
    with contextlib.ExitStack() as stack:
        stack.callback(folder.release)
        try:
            entries = copies.enter(bots, folder.path)
            create_database(folder.path, settings, entries, _provenance(settings))
        except BaseException:
            folder.discard()
            raise
        with _resumably(folder.path):
            database = Database(folder.path)
            try:
                with database:
                    database.start_writing()
                    earlier = stack.enter_context(Database(reuse)) if reuse else None
                    Director(database, sitting, audience).conduct(earlier)
            except StorageFailed:
                raise
            except ArenaError as error:
                if database.lineup is None:
                    folder.discard()
                    raise
                raise ArenaError(f"{error} To go on: {resume_command(folder.path)}") from None
    return folder.path


def resume(folder: Path, sitting: Sitting, audience: Audience) -> None:
    """Play what a run still lacks."""
    with locked(folder), Database(folder) as database, _resumably(folder):
        lineup = database.lineup
        if lineup and database.count() == lineup.matches_a_round() * database.settings.rounds:
            database.check()
            audience.tell("This run is already complete.")
            return
        _check_unchanged(database)
        database.start_writing()
        Director(database, sitting, audience).conduct()


@contextlib.contextmanager
def _resumably(folder: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise Interrupted(folder) from None
    except StorageFailed as error:
        raise ArenaError(
            f"{error} The disk may be full. Make room, then go on with: {resume_command(folder)}"
        ) from None


def _provenance(settings: Settings) -> dict[str, object]:
    return {
        "started": time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime()),
        "games": game_digests(settings.games),
        "versions": {
            "arena": arena.__version__,
            "python": platform.python_version(),
            "numpy": version("numpy"),
            "trueskill": version("trueskill"),
        },
    }


def _check_unchanged(database: Database) -> None:
    now = game_digests(database.settings.games)
    changed = [f"the game {name}" for name in now if now[name] != database.provenance["games"][name]]
    changed += [f"the bot {name}" for name in copies.changed_entries(database.entries, database.folder)]
    if changed:
        raise ArenaError(
            f"Cannot resume: {', '.join(changed)} changed or went missing since the run began. "
            "Put back that version, or start a new run with --reuse to keep the other matches."
        )

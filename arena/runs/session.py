"""Starts a run, or takes one up again."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from arena.entries import snapshot
from arena.entries.discovery import Finder
from arena.errors import ArenaError, GameError
from arena.play.execution import ExecutionOptions, ProgressListener
from arena.runs import provenance
from arena.runs.director import Director
from arena.runs.params import with_params
from arena.runs.request import Request, bots_and_settings
from arena.runs.reuse import places_of
from arena.store.connection import FILE
from arena.store.database import FolderMoved, Writer, create_database, open_checked
from arena.store.folder import NewFolder, keep_inputs, resume_command
from arena.system import locked
from arena.workspace import Workspace


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run, which is stored in `folder` and can be resumed."""

    def __init__(self, folder: Path) -> None:
        super().__init__(f"To go on: {resume_command(folder)}")
        self.folder = folder


class Stopped(ArenaError):
    """An error stopped a run, which can be resumed once that is mended."""

    def __init__(self, cause: ArenaError, folder: Path) -> None:
        super().__init__(str(cause))
        self.advising(f"To go on: {resume_command(folder)}")
        self.cause, self.traceback = cause, getattr(cause, "traceback", "")


class GameStopped(GameError):
    """The same file would only fail again, and a run goes on with no other."""

    def __init__(self, cause: GameError) -> None:
        advice = "No bot is at fault. Mend the game, and start again from the beginning."
        super().__init__(f"{cause} {advice}", cause.traceback)


def start(
    request: Request, execution: ExecutionOptions, listener: ProgressListener, workspace: Workspace
) -> Path:
    """Play a new run, and return its folder. One that is refused leaves nothing behind."""
    with contextlib.ExitStack() as stack:
        with Finder(workspace.bots, listener.warn) as finder:
            bots, settings = bots_and_settings(request, finder, listener.warn)
            bots = with_params(bots, request.params, request.limits, workspace, listener.warn)
            folder = NewFolder(request.out, workspace.results)
            stack.callback(folder.release)
            try:
                entries = snapshot.enter(bots, folder.path)
                keep_inputs(folder.path, settings)
                to_reuse = places_of(request.reuse, folder.path) if request.reuse else None
                described = provenance.describe(settings)
                create_database(folder.path, settings, entries, described, to_reuse)
            except BaseException:
                folder.discard()
                raise
        stack.enter_context(resumably(folder.path))
        database = Writer(folder.path)
        try:
            with database:
                Director(database, execution, listener).conduct(workspace)
        except ArenaError as error:
            if database.lineup is None and not isinstance(error, FolderMoved):
                folder.discard()
            raise
    return folder.path


def resume(
    folder: Path, execution: ExecutionOptions, listener: ProgressListener, workspace: Workspace
) -> Path:
    """Play what a run still lacks, and return its folder."""
    with locked(folder):
        with open_checked(folder) as stored:
            if stored.count() == stored.planned:
                listener.tell("This run is already complete.")
                return folder
            way_out = "start a new run with --reuse to keep the other matches"
            provenance.check_unchanged(stored.provenance, stored.entries, folder, way_out)
            provenance.warn_of_other_versions(stored, listener.warn)
            if stored.is_converted:
                provenance.vouch_for(stored)
                stored.keep_conversion()
        with resumably(folder), Writer(folder) as database:
            Director(database, execution, listener).conduct(workspace)
    return folder


@contextlib.contextmanager
def resumably(
    folder: Path, needed: str = FILE, past_mending: type[ArenaError] = FolderMoved
) -> Iterator[None]:
    """Says how to go on, if the folder holds the file that is `needed` for that."""
    try:
        yield
    except KeyboardInterrupt:
        raise Interrupted(folder) from None
    except GameStopped:
        raise
    except GameError as error:
        raise GameStopped(error) from None
    except ArenaError as error:
        if isinstance(error, past_mending) or not (folder / needed).exists():
            raise
        # It is a tune that should be resumed, and not its duel alone.
        raise Stopped(error.cause if isinstance(error, Stopped) else error, folder) from None

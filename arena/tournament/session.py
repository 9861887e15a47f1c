"""Starts a run, or takes one up again."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from arena.entries import snapshot
from arena.entries.discovery import Finder
from arena.errors import ArenaError
from arena.store.database import FILE, Database, create_database, open_checked
from arena.store.folder import NewFolder, locked, resume_command
from arena.tournament import provenance
from arena.tournament.director import Director
from arena.tournament.execution import ExecutionOptions, ProgressListener
from arena.tournament.request import Request, bots_and_settings
from arena.workspace import Workspace


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run, which is stored in `folder` and can be resumed."""

    def __init__(self, folder: Path) -> None:
        super().__init__(f"To go on: {resume_command(folder)}")
        self.folder = folder


def start(
    request: Request, execution: ExecutionOptions, listener: ProgressListener, workspace: Workspace
) -> Path:
    """Play a new run, and return its folder. One that is refused leaves nothing behind."""
    with contextlib.ExitStack() as stack:
        with Finder(workspace.bots, listener.warn) as finder:
            bots, settings = bots_and_settings(request, finder, listener.warn)
            folder = NewFolder(request.out, workspace.results)
            stack.callback(folder.release)
            try:
                entries = snapshot.enter(bots, folder.path)
                create_database(folder.path, settings, entries, provenance.describe(settings))
            except BaseException:
                folder.discard()
                raise
        stack.enter_context(_resumably(folder.path))
        earlier = stack.enter_context(Database(request.reuse)) if request.reuse else None
        database = Database(folder.path)
        try:
            with database:
                database.start_writing()
                Director(database, execution, listener).conduct(workspace, earlier)
        except ArenaError:
            if database.lineup is None:
                folder.discard()
            raise
    return folder.path


def resume(
    folder: Path, execution: ExecutionOptions, listener: ProgressListener, workspace: Workspace
) -> Path:
    """Play what a run still lacks, and return its folder."""
    with locked(folder), open_checked(folder) as database:
        lineup = database.lineup
        if lineup and database.count() == lineup.matches_a_round() * database.settings.rounds:
            listener.tell("This run is already complete.")
            return folder
        provenance.check_unchanged(database)
        provenance.warn_of_other_versions(database, listener.warn)
        with _resumably(folder):
            database.start_writing()
            Director(database, execution, listener).conduct(workspace)
    return folder


@contextlib.contextmanager
def _resumably(folder: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise Interrupted(folder) from None
    except ArenaError as error:
        if not (folder / FILE).exists():
            raise
        raise ArenaError(f"{error} To go on: {resume_command(folder)}") from None

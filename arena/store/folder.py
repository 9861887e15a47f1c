"""Finds and claims a run's folder, and erases bots from one."""

import contextlib
import os
import shlex
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from arena.entries import candidate, snapshot
from arena.entries.entry import Entry
from arena.errors import ArenaError
from arena.referee.record import Record
from arena.store import logs
from arena.store.connection import FILE
from arena.store.database import DRAFT, Database, Writer, create_database
from arena.store.logs import RUN_LOG, bot_log, print_log
from arena.store.settings import ALL_DEALS, Settings
from arena.system import LOCK, locked

REPORT, DEALS, SEEDING = "report.html", "chosen-deals.txt", "chosen-seeding.txt"
TUNE = "tune.json"  # makes a folder a tune's, as the database makes it a run's
_DATABASE_FILES = [FILE + suffix for suffix in ("", "-wal", "-shm", "-journal")]
_OURS = (
    *_DATABASE_FILES,
    REPORT,
    DEALS,
    SEEDING,
    logs.RUN_LOG,
    logs.FOLDER,
    snapshot.FOLDER,
    DRAFT,
)


def find_run(given: str | os.PathLike[str] | None, results: Path) -> Path:
    """The folder of the run named, or of the newest under `results`."""
    if given is None:
        runs = list(results.glob(f"*/{FILE}"))
        if not runs:
            raise ArenaError(
                f"There is no run under {os.path.join(os.curdir, results)}. "
                "Name its folder, or type 'arena run'."
            )
        return max(runs, key=lambda file: file.stat().st_mtime_ns).parent
    folder = Path(given)
    if folder.name in (FILE, REPORT) and folder.is_file():
        folder = folder.parent
    if folder.is_file():
        raise ArenaError(
            f"{folder} is a file, and this needs a run's folder. An export or a team's "
            "matches.jsonl is for arena replay, arena review and arena export --moves."
        )
    if not (folder / FILE).is_file():
        kept = [file for file in [results / folder.name / FILE] if file.is_file()]
        within = max(kept or folder.glob(f"*/{FILE}"), default=None)
        example = f", such as {within.parent}" if within else ""
        if (folder / TUNE).is_file():
            raise ArenaError(
                f"{folder} is a tune. Name a run's folder{example}, or finish the tune and "
                f"show it with: {resume_command(folder)}"
            )
        raise ArenaError(f"{folder} is not a run: it has no {FILE}. Name a run's folder{example}.")
    return folder


def find_tune(given: Path | None, results: Path) -> Path | None:
    """The folder named, or else the one last played in under `results`, if that is a tune's."""
    if given is None:
        played = {file: file.parent for file in results.glob(f"*/{FILE}")}
        for tune in results.glob(f"*/{TUNE}"):  # it never changes, but its log and its duel do
            files = (tune, *tune.parent.glob(logs.RUN_LOG), *tune.parent.glob(f"*/{FILE}"))
            played |= dict.fromkeys(files, tune.parent)
        if not played:
            return None
        given = played[max(played, key=lambda file: file.stat().st_mtime_ns)]
    folder = given.parent if given.name in (TUNE, REPORT) and given.is_file() else given
    return folder if (folder / TUNE).is_file() and not (folder / FILE).exists() else None


def keep_inputs(folder: Path, settings: Settings) -> None:
    """Chosen deals and seeding, so that the folder alone can repeat the run."""
    if settings.deals and settings.deals_name != ALL_DEALS:
        (folder / DEALS).write_text(
            "".join(f"{deal}\n" for deal in settings.deals), "utf-8", newline="\n"
        )
    if settings.seeding:
        (folder / SEEDING).write_text(
            "".join(f"{name}\n" for name in settings.seeding), "utf-8", newline="\n"
        )


def resume_command(folder: Path) -> str:
    return f"arena resume {shlex.quote(str(folder))}"


class NewFolder:
    """A locked folder with no run in it. `discard` leaves the disk as it was."""

    def __init__(self, out: Path | None, results: Path, also: Sequence[str] = ()) -> None:
        """`also` names what will be written there, besides a run's files."""
        self._ours = (*_OURS, *also)
        self._lock = contextlib.ExitStack()
        try:
            self.path = out or self._numbered(results)
            self._made = [path for path in (self.path, *self.path.parents) if not path.exists()]
            self._made += [] if out else [self.path]
            self.path.mkdir(parents=True, exist_ok=True)
            with contextlib.ExitStack() as stack:
                if not (self.path / LOCK).exists():
                    self._refuse_if_taken()  # before the lock leaves a file in a stranger's folder
                stack.enter_context(locked(self.path))
                self._claim()
                self._lock = stack.pop_all()
        except OSError as error:
            cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            where = out or results
            raise ArenaError(f"Cannot write in {where}: {cause}. Choose another --out.") from None

    def release(self) -> None:
        self._lock.close()

    def discard(self) -> None:
        self._clear()
        self.release()
        with contextlib.suppress(OSError):
            (self.path / LOCK).unlink(missing_ok=True)
            for path in self._made:
                path.rmdir()

    @staticmethod
    def _numbered(results: Path) -> Path:
        # Never the seed: a bot can read the path of its own file.
        stem = time.strftime("%Y-%m-%d-%H%M%S")
        for number in count(1):
            path = results / (stem if number == 1 else f"{stem}-{number}")
            results.mkdir(exist_ok=True)
            with contextlib.suppress(FileExistsError):
                path.mkdir()
                break
        return path

    def _claim(self) -> None:
        self._refuse_if_taken()
        self._clear()  # a start that was killed before it stored anything
        (self.path / DRAFT).touch()

    def _refuse_if_taken(self) -> None:
        for name, what in ((FILE, "run"), (TUNE, "tune")):
            if (self.path / name).exists():
                raise ArenaError(
                    f"{self.path} already holds a {what}. Choose another --out, "
                    f"or finish that one with: {resume_command(self.path)}"
                )
        for name in () if (self.path / DRAFT).exists() else self._ours:
            if os.path.lexists(self.path / name):
                raise ArenaError(f"{self.path} already holds '{name}'. Choose another --out.")

    def _clear(self) -> None:
        for path in (self.path / name for name in self._ours):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def erase_bots(folder: Path, aliases: Mapping[str, str], scratch: Path) -> None:
    """The database is replaced last, so that it can be begun again."""
    with locked(folder, wait=True):
        with Writer(folder) as run:  # which leaves it as one file
            if not (erased := {n for n, each in enumerate(run.entries) if each.name in aliases}):
                return
            records = candidate.read_submitted(folder / snapshot.FOLDER)
            for entry in (run.entries[number] for number in erased):
                shutil.rmtree(entry.home(folder), ignore_errors=True)
                bot_log(folder, entry).unlink(missing_ok=True)
                print_log(folder, entry).unlink(missing_ok=True)
                if records.pop(entry.slug, None):
                    candidate.write_submitted(folder / snapshot.FOLDER, records)
            for name in (RUN_LOG, REPORT):
                (folder / name).unlink(missing_ok=True)
            _copy_without(run, erased, aliases, scratch)
        shutil.move(scratch / FILE, draft := folder / f".{FILE}.new")
        draft.replace(folder / FILE)


def _copy_without(run: Database, erased: set[int], aliases: Mapping[str, str], to: Path) -> None:
    entries = list(run.entries)
    for number in erased:
        alias = aliases[entries[number].name]
        entries[number] = Entry(alias, alias, "", f"{snapshot.FOLDER}/{alias}/bot.py")

    def without_details(record: Record) -> Record:
        for seat, fault in record.faults.items():
            if record.players[seat] in erased:
                record.faults[seat] = fault._replace(detail="", traceback="")
        return record

    settings = replace(run.settings, seeding=[aliases.get(n, n) for n in run.settings.seeding])
    keep_inputs(run.folder, settings)
    create_database(to, settings, entries, run.provenance)
    with Writer(to) as copy:
        copy.add_not_enforced(run.not_enforced)
        if run.lineup and run.planned is not None:
            failed = {
                key: fault._replace(detail="", traceback="") if key[1] in erased else fault
                for key, fault in run.lineup.failed_trials.items()
            }
            copy.set_lineup(replace(run.lineup, failed_trials=failed), run.planned, entries)
        if run.in_blocks:
            copy.begin_blocks()
        copy.add(map(without_details, run.records()))

"""A zip of a contest's whole folder, which is sound though the contest is running."""

import contextlib
import os
import shutil
import zipfile
from pathlib import Path

from arena.contest.contest import BACKUPS, SITE_FOLDER, Contest
from arena.contest.database import FILE, StorageError
from arena.contest.final.finals import all_finals
from arena.contest.handing_in.versions import UPLOADS, check_intact, flush, scratch_folder
from arena.contest.opening import check_is_contest
from arena.contest.settings import ContestSettings
from arena.errors import ArenaError
from arena.store.connection import FILE as RUN_FILE
from arena.store.connection import connect
from arena.store.database import open_checked


def back_up(folder: Path, target: Path) -> None:
    """With no look at the settings, since a mistake in them is no reason to go without."""
    check_is_contest(folder)
    with Contest(folder, ContestSettings(), only_reading=True) as contest:
        _write(contest, target)


def _write(contest: Contest, target: Path) -> None:
    """The database is copied first, so that every entry that it names is there to be copied."""
    contest.check_is_private(target)
    if target.exists():
        raise ArenaError(f"{target} already exists. Choose another name.")
    if not target.parent.is_dir():
        raise ArenaError(f"There is no folder {target.parent}. Make it, or choose another place.")
    contest.database.check("integrity_check")
    check_intact(contest)
    for folder in (
        folder for final in all_finals(contest) for folder in final.all_folders(contest)
    ):
        if (folder / RUN_FILE).exists():  # marks do not need it, so it may have been deleted
            with open_checked(folder):
                pass
    with scratch_folder(contest) as scratch:
        contest.database.copy_to(scratch / FILE)
        (scratch / FILE).chmod(0o600)
        (draft := scratch / "backup.zip").touch(0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            _add_uploads(contest, scratch, archive)
            archive.write(scratch / FILE, FILE)
            for path in _kept(contest.folder):
                with contextlib.suppress(FileNotFoundError):
                    archive.write(path, path.relative_to(contest.folder))
        _put_in_place(draft, target)
    with contextlib.suppress(StorageError):  # the disk may be full, which is a time for backups
        contest.note_written(BACKUPS, [target])


def _put_in_place(draft: Path, target: Path) -> None:
    """It is read back from its own disk before it takes its name."""
    beside = target.with_name(f".{target.name}.part")
    try:
        shutil.move(draft, beside)
        flush(beside)
        with zipfile.ZipFile(beside) as archive:
            if name := archive.testzip():
                raise ArenaError(f"{name} did not read back as written. Back up to another disk.")
        os.rename(beside, target)
    finally:
        beside.unlink(missing_ok=True)


def _add_uploads(contest: Contest, copied_to: Path, archive: zipfile.ZipFile) -> None:
    """One that has been unpacked since the copy was made is gone, so the copy is told of that."""
    with contextlib.closing(connect(copied_to / FILE, "mode=rw")) as copy:
        waiting = copy.execute("SELECT id, upload FROM versions WHERE upload IS NOT NULL")
        for number, name in waiting.fetchall():
            try:
                archive.write(contest.folder / UPLOADS / name, f"{UPLOADS}/{name}")
            except FileNotFoundError:
                columns = "upload, entry, digest, size"
                with contextlib.closing(connect(contest.database.path, "mode=rw")) as live:
                    [row] = live.execute(f"SELECT {columns}, id FROM versions WHERE id = {number}")
                copy.execute(f"UPDATE versions SET ({columns}) = (?, ?, ?, ?) WHERE id = ?", row)


def _kept(folder: Path) -> list[Path]:
    """Not the site, scratch folders or a virtual environment, which can all be made afresh."""
    tops = [
        path
        for path in folder.iterdir()
        if not (
            path.name.startswith((".", FILE))
            or path.name in (SITE_FOLDER, UPLOADS)
            or (path / "pyvenv.cfg").exists()
        )
    ]
    paths = [path for top in tops for path in (top, *(top.rglob("*") if top.is_dir() else ()))]
    return [path for path in paths if not _is_a_backup(path.relative_to(folder), folder)]


def _is_a_backup(place: Path, folder: Path) -> bool:
    if place.parts[0] == "entries" or not (folder / place).is_file():
        return False
    with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(folder / place) as found:
        return FILE in found.namelist()
    return False

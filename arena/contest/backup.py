"""A zip of a contest's whole folder, which is sound though the contest is running."""

import contextlib
import zipfile
from pathlib import Path

from arena.contest.contest import SITE_FOLDER, Contest
from arena.contest.database import FILE, ContestDatabase
from arena.contest.handing_in.versions import UPLOADS, scratch_folder
from arena.errors import ArenaError
from arena.text import to_system


def write_backup(contest: Contest, target: Path) -> None:
    """The database is copied first, so that every entry that it names is there to be copied."""
    contest.check_is_private(target)
    if target.exists():
        raise ArenaError(f"{target} already exists. Choose another name.")
    if not target.parent.is_dir():
        raise ArenaError(f"There is no folder {target.parent}. Make it, or choose another place.")
    with scratch_folder(contest) as scratch:
        contest.database.copy_to(scratch / FILE)
        (scratch / FILE).chmod(0o600)
        target.touch(0o600, exist_ok=False)
        try:
            with (
                target.open("wb") as file,
                zipfile.ZipFile(
                    file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
                ) as archive,
            ):
                _add_uploads(contest, scratch, archive)
                archive.write(scratch / FILE, FILE)
                for path in _kept(contest.folder):
                    with contextlib.suppress(FileNotFoundError):
                        if not path.samefile(target):
                            archive.write(path, path.relative_to(contest.folder))
        except BaseException:
            target.unlink()
            raise


def _add_uploads(contest: Contest, copied_to: Path, archive: zipfile.ZipFile) -> None:
    """One that has been unpacked since the copy was made is gone, so the copy is told of that."""
    with contextlib.closing(ContestDatabase(copied_to)) as copy:
        for number, name in copy.rows("SELECT id, upload FROM versions WHERE upload IS NOT NULL"):
            try:
                archive.write(contest.folder / UPLOADS / to_system(name), f"{UPLOADS}/{name}")
            except FileNotFoundError:
                select = "SELECT upload, entry, digest, size FROM versions WHERE id = ?"
                copy.update("versions", number, **dict(contest.database.rows(select, number)[0]))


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
    return [path for top in tops for path in (top, *(top.rglob("*") if top.is_dir() else ()))]

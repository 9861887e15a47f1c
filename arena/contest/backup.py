"""A zip of a contest's whole folder, which is sound though the contest is running."""

import os
import zipfile
from pathlib import Path

from arena.contest.contest import Contest
from arena.contest.database import FILE
from arena.contest.versions import scratch_folder
from arena.errors import ArenaError


def write_backup(contest: Contest, target: Path) -> None:
    """The database is copied first, so that every file that it names is there to be copied."""
    if target.exists():
        raise ArenaError(f"{target} already exists. Choose another name.")
    with scratch_folder(contest) as scratch:
        contest.database.copy_to(scratch / FILE)
        (scratch / FILE).chmod(0o600)
        descriptor = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            with (
                open(descriptor, "wb") as file,
                zipfile.ZipFile(
                    file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
                ) as archive,
            ):
                archive.write(scratch / FILE, FILE)
                # Uploads go first, since one that is unpacked meanwhile is then removed.
                for path in sorted(
                    _kept(contest.folder), key=lambda path: "uploads" not in path.parts
                ):
                    if path.exists() and not path.samefile(target):
                        archive.write(path, path.relative_to(contest.folder))
        except BaseException:
            target.unlink()
            raise


def _kept(folder: Path) -> list[Path]:
    """All but what is made afresh: the site, scratch folders and any virtual environment."""
    tops = [
        path
        for path in folder.iterdir()
        if not (
            path.name.startswith((".", FILE))
            or path.name == "site"
            or (path / "pyvenv.cfg").exists()
        )
    ]
    return [path for top in tops for path in (top, *(top.rglob("*") if top.is_dir() else ()))]

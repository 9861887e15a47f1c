"""Which files belong to an entry, within limits, and safe unpacking of zips."""

import os
import shutil
import stat
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from arena.errors import ArenaError
from arena.text import to_system


class Allowance(NamedTuple):
    megabytes: int
    files: int

    def check(self, size: int, files: int) -> None:
        if size > self.megabytes * 2**20:
            raise BadEntry(f"it holds more than {self.megabytes} MB; leave out the largest files")
        if files > self.files:
            raise BadEntry(f"it holds more than {self.files:,} files; leave out what is not used")


ONE_ENTRY = Allowance(64, 1000)
MANY_ENTRIES = Allowance(1024, 20_000)
DEEPEST = 20
_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}


class BadEntry(ArenaError):
    """Something cannot be entered. The message follows its name."""


def is_litter(name: str) -> bool:
    """Whether it is something that a system or a tool leaves around."""
    return name.startswith(".") or name.lower() in _LITTER


def contents(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not is_litter(path.name))


def entry_files(source: Path) -> list[Path]:
    """The files of a one-file or folder entry. Raises BadEntry if it breaks a limit."""
    files, size = [], 0
    walk = _walk(source, source.resolve(), 0) if source.is_dir() else [source]
    for seen, path in enumerate(walk, 1):
        if not path.is_dir():
            if not path.is_file():
                raise BadEntry(f"{path.name} is not an ordinary file; remove it")
            if not os.access(path, os.R_OK):
                raise BadEntry(f"{path.name} cannot be read; check its permissions")
            files.append(path)
            size += path.stat().st_size
        # Folders count too, at half weight, so that empty ones cannot make the walk endless.
        ONE_ENTRY.check(size, max(len(files), seen // 2))
    return files


def _walk(folder: Path, root: Path, depth: int) -> Iterator[Path]:
    if depth > DEEPEST:
        raise BadEntry(f"its folders nest more than {DEEPEST} deep; flatten them")
    for path in contents(folder):
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
            raise BadEntry(f"the link {path.name} leads out of it; put the file itself there")
        yield path
        # A virtual environment, or a stored run, beside bot.py is no part of the bot.
        if path.is_dir() and not any(
            (path / mark).exists() for mark in ("pyvenv.cfg", "run.sqlite")
        ):
            yield from _walk(path, root, depth + 1)


def unpack(archive: Path, into: Path, allowance: Allowance) -> None:
    """Unpack a zip, without its litter. Reading stops at each member's declared size."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = [(info, _member_path(info)) for info in zipped.infolist()]
            members = [
                (info, path)
                for info, path in members
                if not info.filename.endswith(("/", "\\")) and not any(map(is_litter, path.parts))
            ]
            allowance.check(sum(info.file_size for info, _ in members), len(members))
            into.mkdir(parents=True, exist_ok=True)
            for info, path in members:
                if stat.S_ISLNK(info.external_attr >> 16):
                    raise BadEntry(f"{path} is a link; zip the file itself")
                if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    # The other methods inflate a whole block at once, whatever size is declared.
                    raise BadEntry("it uses an unusual compression; zip it again the ordinary way")
                (into / path).parent.mkdir(parents=True, exist_ok=True)
                with zipped.open(info) as source, (into / path).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise BadEntry(f"it is not a readable zip ({error}); zip it again") from None
    except RuntimeError:
        raise BadEntry("it needs a password; zip it again without one") from None


def _member_path(info: zipfile.ZipInfo) -> PurePosixPath:
    name = info.filename
    if not info.flag_bits & 0x800:
        try:  # macOS writes UTF-8 names without saying so
            name = name.encode("cp437").decode()
        except UnicodeError:
            name = info.filename
    path = PurePosixPath(to_system(name).replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or name[1:3] in (":/", ":\\"):
        raise BadEntry(f"the path {name} leads out of it; zip the bot's folder alone")
    if len(path.parts) - 1 > DEEPEST:
        raise BadEntry(f"its folders nest more than {DEEPEST} deep; flatten them")
    return path

"""Which files belong to an entry, and the limits that a folder and its archive both meet."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from arena.botside.source import source_text
from arena.errors import ArenaError


class BadEntry(ArenaError):
    """Something cannot be entered. The message follows its name."""


class Allowance(NamedTuple):
    megabytes: int
    files: int
    way_out: str

    def check(self, size: int, files: int) -> None:
        if size > self.megabytes * 2**20:
            raise BadEntry(f"it holds more than {self.megabytes:,} MB; {self.way_out}")
        if files > self.files:
            raise BadEntry(f"it holds more than {self.files:,} files; {self.way_out}")


ONE_ENTRY = Allowance(64, 1000, "leave out what the bot does not use")
MANY_ENTRIES = Allowance(1024, 200_000, "enter it in parts")
MOST_ENTRIES = 2000
DEEPEST = 20
TOO_DEEP = f"its folders nest more than {DEEPEST} deep; flatten them"
SOURCES = (".py", ".ipynb")
# A folder with one of these in it is an environment or a stored run, and no part of a bot.
MARKS_OF_A_STRANGER = ("pyvenv.cfg", "conda-meta", "run.sqlite")
_LITTER = {"__macosx", "__pycache__", "node_modules", "thumbs.db", "desktop.ini"}
_READ_OF_A_SOURCE = 2**18


def cause_of(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)


def is_litter(name: str) -> bool:
    """Whether it is hidden, or something that a system or a tool leaves around."""
    hidden = name.startswith(".") and name != ".libs"  # where a wheel keeps its shared libraries
    return hidden or name.lower() in _LITTER


def contents(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.iterdir() if not (is_litter(path.name) or _is_a_stranger(path))
    )


def start_of(path: Path) -> str:
    with path.open("rb") as file:
        return source_text(file.read(_READ_OF_A_SOURCE))


def entry_files(source: Path, allowance: Allowance = ONE_ENTRY) -> list[Path]:
    """The files of a one-file or folder entry. Raises BadEntry if it breaks a limit."""
    return [path for path in entry_paths(source, allowance) if not path.is_dir()]


def entry_paths(source: Path, allowance: Allowance = ONE_ENTRY) -> list[Path]:
    """With its folders too, since a bot may expect an empty one to be there."""
    paths: list[Path] = []
    files = size = 0
    for path in _with_hidden_files(source, paths) if source.is_dir() else [source]:
        paths.append(path)
        if not path.is_dir():
            if not path.is_file():
                raise BadEntry(f"{path.name} is not an ordinary file; remove it")
            if not os.access(path, os.R_OK):
                raise BadEntry(f"{path.name} cannot be read; check its permissions")
            files, size = files + 1, size + path.stat().st_size
        # Folders count too, at half weight, so that empty ones cannot make the walk endless.
        allowance.check(size, max(files, len(paths) // 2))
    return paths


def _with_hidden_files(root: Path, so_far: list[Path]) -> Iterator[Path]:
    """A hidden file may hold a secret, so it comes only if the source names it, as in ".env"."""
    yield from _walk(root, root.resolve(), 0)
    folders = [root, *filter(Path.is_dir, so_far)]
    hidden = [path for folder in folders for path in sorted(folder.glob(".*")) if path.is_file()]
    sources = [path for path in so_far if hidden and path.suffix.lower() in SOURCES]
    text = "\n".join(start_of(path) for path in sources if path.is_file()).replace("\\", "")
    for path in hidden[: ONE_ENTRY.files]:
        name = path.name
        named = any(f"{before}{name}{quote}" in text for quote in "'\"" for before in (quote, "/"))
        if named and not path.is_symlink():
            yield path


def _walk(folder: Path, root: Path, depth: int) -> Iterator[Path]:
    if depth > DEEPEST:
        raise BadEntry(TOO_DEEP)
    for path in contents(folder):
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
            raise BadEntry(f"the link {path.name} leads out of it; put the file itself there")
        yield path
        if path.is_dir():
            yield from _walk(path, root, depth + 1)


def _is_a_stranger(path: Path) -> bool:
    return os.path.isdir(path) and any(os.path.exists(path / mark) for mark in MARKS_OF_A_STRANGER)

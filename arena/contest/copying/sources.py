"""Reads the source of an entry, within limits that keep a huge one from being slow."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from arena.botside import notebooks
from arena.contest.copying.languages import LANGUAGES
from arena.entries.files import DEEPEST, cause_of, contents
from arena.errors import ArenaError
from arena.text import decode

MOST_PATHS = 5000
MOST_SOURCE_BYTES = 2**20
MOST_NOTEBOOK_BYTES = 2**26  # of all an entry's notebooks, whose pictures dwarf their code
MOST_SOURCES = 2000  # files and cells
_BUILT_BESIDE = {"target": ("Cargo.toml", "pom.xml"), "build": ("build.gradle", "build.gradle.kts")}
# Colab's export comments out a cell that begins with a cell magic, and Arena may still run it.
_COLAB_CELL = re.compile(r"(?<=Python compatibility\.\n)# %%.*(?:\n#.*)*")


class Source(NamedTuple):
    """A whole file, or one cell of a notebook."""

    place: str  # "search.py", or "bot.ipynb, cell 3"
    suffix: str
    text: str


class Reading(NamedTuple):
    sources: list[Source]
    is_whole: bool  # whether it was all within the limits


def read_entry(path: Path) -> Reading:
    """Of a file or a folder. Raises ArenaError if it is missing or cannot be read."""
    try:
        return _read_entry(path)
    except OSError as error:
        raise ArenaError(f"{error.filename or path} cannot be read: {cause_of(error)}.") from None


def source_files(path: Path) -> list[Path]:
    """With no limit on their number, for what the teacher supplies."""
    if not path.exists():
        raise ArenaError(f"{path} does not exist.")
    return list(filter(_is_source, _walk(path) if path.is_dir() else [path]))


def _read_entry(path: Path) -> Reading:
    path.stat()  # a mistyped path must not pass for an entry with no source
    paths = list(islice(_walk(path), MOST_PATHS + 1)) if path.is_dir() else [path]
    is_whole = len(paths) <= MOST_PATHS
    sources: list[Source] = []
    room, notebook_room = MOST_SOURCE_BYTES, MOST_NOTEBOOK_BYTES
    # Smallest first, so that one enormous table cannot crowd out the code.
    for size, file in sorted((file.stat().st_size, file) for file in paths if _is_source(file)):
        name = file.name if file == path else file.relative_to(path).as_posix()
        suffix = file.suffix.lower()
        if suffix != notebooks.SUFFIX:
            with file.open("rb") as opened:
                text = decode(opened.read(room), errors="replace")
            sources.append(Source(name, suffix, _COLAB_CELL.sub(_uncommented, text)))
            is_whole &= size <= room
            room = max(0, room - size)
        elif size <= notebook_room:
            notebook_room -= size
            for number, text in _cells(file):
                sources.append(Source(f"{name}, cell {number}", ".py", text[:room]))
                is_whole &= len(text) <= room
                room = max(0, room - len(text))
        else:
            is_whole = False
    sources = [source for source in sources if source.text]
    return Reading(sources[:MOST_SOURCES], is_whole and len(sources) <= MOST_SOURCES)


def _cells(file: Path) -> list[tuple[int, str]]:
    try:
        cells = notebooks.code_cells(file.read_bytes())
    except notebooks.NotANotebook:  # it cannot play either
        return []
    return [(number, text.replace("\r\n", "\n").replace("\r", "\n")) for number, text in cells]


def _uncommented(cell: re.Match[str]) -> str:
    return re.sub(r"(?m)^# ?", "", cell[0])


def _is_source(path: Path) -> bool:
    suffix = path.suffix.lower()
    return (suffix in LANGUAGES or suffix == notebooks.SUFFIX) and os.path.isfile(path)


def _walk(folder: Path, depth: int = 0) -> Iterator[Path]:
    for path in contents(folder):
        if path.is_symlink():  # it repeats a file, or leads to one that is not the entry's to show
            continue
        yield path
        if path.is_dir() and depth < DEEPEST and not _is_a_build_folder(path):
            yield from _walk(path, depth + 1)


def _is_a_build_folder(folder: Path) -> bool:
    """Such a folder holds a tool's own source, which is the same for all who use the tool."""
    # A team may call a folder of its own `build`, and may run CMake among its sources.
    return (
        folder.name == "CMakeFiles"
        or ((folder / "CMakeCache.txt").exists() and not (folder / "CMakeLists.txt").exists())
        or any(folder.with_name(name).exists() for name in _BUILT_BESIDE.get(folder.name, ()))
    )

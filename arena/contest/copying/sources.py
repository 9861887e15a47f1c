"""Reads the source of an entry, within limits that keep a huge one from being slow."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from arena.botside import magics, notebooks
from arena.contest.copying.languages import SYNTAXES
from arena.entries.files import DEEPEST, cause_of, contents
from arena.errors import ArenaError
from arena.text import decode

MOST_SOURCE_BYTES = 2**20
MOST_SOURCES = 2000  # files and cells
_BUILT_BESIDE = {"target": ("Cargo.toml", "pom.xml"), "build": ("build.gradle", "build.gradle.kts")}


class Source(NamedTuple):
    """A whole file, or one cell of a notebook."""

    place: str  # "search.py", or "bot.ipynb, cell 3"
    suffix: str
    text: str


def read_entry(path: Path) -> tuple[list[Source], bool]:
    """And whether it was all within the limits. Raises ArenaError if it cannot be read."""
    sources: list[Source] = []
    room = MOST_SOURCE_BYTES
    try:
        # Smallest first, so that one enormous table cannot crowd out the code.
        for size, file in sorted((file.stat().st_size, file) for file in source_files(path)):
            name = file.name if file == path else file.relative_to(path).as_posix()
            if (suffix := file.suffix.lower()) == notebooks.SUFFIX:
                for number, text in _cells(file):
                    sources.append(Source(f"{name}, cell {number}", ".py", text[: max(room, 0)]))
                    room -= len(text)
            else:
                with file.open("rb") as opened:
                    text = decode(opened.read(max(room, 0)), errors="replace")
                sources.append(Source(name, suffix, magics.restore_colab_cells(text)))
                room -= size
    except OSError as error:
        raise ArenaError(f"{error.filename or path} cannot be read: {cause_of(error)}.") from None
    sources = [source for source in sources if source.text]
    return sources[:MOST_SOURCES], room >= 0 and len(sources) <= MOST_SOURCES


def source_files(path: Path, depth: int = 0) -> Iterator[Path]:
    """Of a file or a folder."""
    if not path.exists():  # a mistyped path must not pass for an entry with no source
        raise ArenaError(f"{path} does not exist.")
    if path.is_file() and path.suffix.lower() in (*SYNTAXES, notebooks.SUFFIX):
        yield path
    elif path.is_dir() and depth <= DEEPEST and not (depth and _is_a_build_folder(path)):
        for item in contents(path):
            if not item.is_symlink():  # it repeats a file, or is not the entry's to show
                yield from source_files(item, depth + 1)


def _cells(file: Path) -> list[notebooks.Cell]:
    try:
        return notebooks.code_cells(file.read_bytes())
    except notebooks.NotANotebook:  # it cannot play either
        return []


def _is_a_build_folder(folder: Path) -> bool:
    """Such a folder holds a tool's own source, which is the same for all who use the tool."""
    # A team may call a folder of its own `build`, and may run CMake among its sources.
    return (
        folder.name == "CMakeFiles"
        or ((folder / "CMakeCache.txt").exists() and not (folder / "CMakeLists.txt").exists())
        or any(folder.with_name(name).exists() for name in _BUILT_BESIDE.get(folder.name, ()))
    )

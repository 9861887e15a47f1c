"""Reads an entry's source, and gives every run of tokens a number that its names do not change."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from arena.botside.source import SUFFIX, Cell, NotANotebook, code_cells, restore_colab_cells
from arena.contest.copying.tokens import SYNTAXES, functions
from arena.entries.files import DEEPEST, cause_of, contents
from arena.entries.languages import LANGUAGES
from arena.errors import ArenaError
from arena.text import decode

MOST_SOURCE_BYTES = 2**20
MOST_SOURCES = 2000  # files and cells
_BUILT_BESIDE = {"target": ("Cargo.toml", "pom.xml"), "build": ("build.gradle", "build.gradle.kts")}
RUN = 12  # tokens: about a line and a half
MOST_TOKENS = 100_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)
Prints = NDArray[np.uint64]
Indices = NDArray[np.intp]
_SUFFIX_OF = {name: language.suffixes[0] for name, language in LANGUAGES.items()}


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
            if (suffix := file.suffix.lower()) == SUFFIX:
                for number, text in _cells(file):
                    sources.append(Source(f"{name}, cell {number}", ".py", text[: max(room, 0)]))
                    room -= len(text)
            else:
                with file.open("rb") as opened:
                    text = decode(opened.read(max(room, 0)), errors="replace")
                sources.append(Source(name, suffix, restore_colab_cells(text)))
                room -= size
    except OSError as error:
        raise ArenaError(f"{error.filename or path} cannot be read: {cause_of(error)}.") from None
    sources = [source for source in sources if source.text]
    return sources[:MOST_SOURCES], room >= 0 and len(sources) <= MOST_SOURCES


def source_files(path: Path, depth: int = 0) -> Iterator[Path]:
    """Of a file or a folder."""
    if not path.exists():  # a mistyped path must not pass for an entry with no source
        raise ArenaError(f"{path} does not exist.")
    if path.is_file() and path.suffix.lower() in (*SYNTAXES, SUFFIX):
        yield path
    elif path.is_dir() and depth <= DEEPEST and not (depth and _is_a_build_folder(path)):
        for item in contents(path):
            if not item.is_symlink():  # it repeats a file, or is not the entry's to show
                yield from source_files(item, depth + 1)


def _cells(file: Path) -> list[Cell]:
    try:
        return code_cells(file.read_bytes())
    except NotANotebook:  # it cannot play either
        return []


def _is_a_build_folder(folder: Path) -> bool:
    """Such a folder holds a tool's own source, which is the same for all who use the tool."""
    # A team may call a folder of its own `build`, and may run CMake among its sources.
    return (
        folder.name == "CMakeFiles"
        or ((folder / "CMakeCache.txt").exists() and not (folder / "CMakeLists.txt").exists())
        or any(folder.with_name(name).exists() for name in _BUILT_BESIDE.get(folder.name, ()))
    )


class Code(NamedTuple):
    """An entry's tokens, numbered through all its sources, and their runs."""

    prints: Prints  # of each run
    starts: Indices  # each run's first token
    sources: Indices  # each token's source
    offsets: Indices  # each token's place in that source
    is_whole: bool

    def without(self, given: Prints) -> "Code":
        """Less the runs that lie mostly in given code, so that a small edit to it stays small."""
        is_given = among(self.prints, given)
        covered = np.zeros(len(self.offsets), bool)
        covered[self.starts[is_given, None] + np.arange(RUN)] = True
        before = np.concatenate(([0], np.cumsum(covered)))
        own = before[self.starts + RUN] - before[self.starts] <= RUN // 2
        return self._replace(prints=self.prints[own], starts=self.starts[own])


def fingerprint(sources: Sequence[Source]) -> Code:
    kinds: list[str] = []
    names: list[str] = []
    offsets: list[int] = []
    homes: list[int] = []
    starts: list[int] = []
    found = (
        (at, each) for at, (_, end, text) in enumerate(sources) for each in functions(text, end)
    )
    for home, tokens in found:
        if len(tokens) < RUN:
            continue
        starts += range(len(kinds), len(kinds) + len(tokens) - RUN + 1)
        homes += [home] * len(tokens)
        for kind, name, offset in tokens:
            kinds.append(kind)
            names.append(name)
            offsets.append(offset)
        if len(kinds) > MOST_TOKENS:
            break
    firsts = np.array(starts[:MOST_TOKENS], np.intp)
    return Code(
        _hashes(kinds, names, firsts),
        firsts,
        np.array(homes, np.intp),
        np.array(offsets, np.intp),
        is_whole=len(kinds) <= MOST_TOKENS,
    )


def distinct(many: Iterable[Prints]) -> Prints:
    """Each once, in order."""
    prints = np.sort(np.concatenate([np.empty(0, np.uint64), *many]))
    return np.concatenate((prints[:1], prints[1:][prints[1:] != prints[:-1]]))


def among(prints: Prints, ordered: Prints) -> NDArray[np.bool_]:
    """As `np.isin`, which would sort both each time."""
    return np.searchsorted(ordered, prints, "right") > np.searchsorted(ordered, prints)


def _hashes(kinds: list[str], names: list[str], starts: Indices) -> Prints:
    """A name counts as how far back in the run it was last used.

    So `a = max(a, b)` is `x = max(x, y)`, but is not `x = max(y, z)`. If all names were alike,
    strangers' code would often match.
    """
    codes = {kind: crc32(kind.encode("utf-8", "replace")) << 8 for kind in set(kinds)}
    values = np.array([codes[kind] for kind in kinds], np.uint64)
    last_use: dict[str, int] = {}
    distances = [0] * len(names)
    for at, name in enumerate(names):
        if name:
            distances[at] = at - last_use.get(name, at)
            last_use[name] = at
    back = np.array(distances, np.uint64)
    prints = np.zeros(len(starts), np.uint64)
    for step in range(RUN):
        distance = back[starts + step]
        prints = (prints + values[starts + step] + distance * (distance <= step)) * _MIXER
        prints ^= prints >> np.uint64(32)
    return prints


@cache
def teaching_sources() -> list[Source]:
    """The starters and the manual's example bots. A starter's other blanks are in comments."""
    folders = files("arena.authoring") / "starters", files(__package__) / "examples"
    return [
        Source(
            file.name,
            _SUFFIX_OF.get(file.name.split(".")[-2], ".py"),
            Template(file.read_text("utf-8")).safe_substitute(game='"*"', sample=""),
        )
        for folder in folders
        for file in folder.iterdir()
        if file.name.endswith(".txt")
    ]


@cache
def teaching_prints() -> Prints:
    return distinct(_prints_of(text, suffix) for _, suffix, text in teaching_sources())


@cache
def house_prints() -> dict[str, Prints]:
    """By each house bot's name."""
    return {
        file.name.removesuffix(".py"): _prints_of(file.read_text("utf-8"))
        for file in sorted(files("arena_house").iterdir(), key=lambda file: file.name)
        if file.name.endswith(".py") and not file.name.startswith("_")
    }


def given_prints(handouts: Iterable[Path]) -> Prints:
    # File by file, since a course's handouts together may pass the limits of one entry.
    handed_out = [
        fingerprint(read_entry(file)[0]).prints
        for handout in handouts
        for file in source_files(handout)
    ]
    return distinct([teaching_prints(), *house_prints().values(), *handed_out])


def _prints_of(text: str, suffix: str = ".py") -> Prints:
    return distinct([fingerprint([Source("", suffix, text)]).prints])

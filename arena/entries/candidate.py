"""A bot that has been found, what it is called, and what `bots/.submitted.json` keeps of it."""

import json
import os
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError
from arena.text import printable

LONGEST_NAME = 64
FILE = ".submitted.json"


class Author(NamedTuple):
    """Who handed something in, as a platform's download tells it."""

    platform: str
    id: str
    name: str


class Stamp(NamedTuple):
    """What a platform's download says of when something was handed in."""

    serial: int = 0  # rises with time
    late: bool | None = None
    dated: float | None = None  # its files' date: when they were handed in, or else downloaded


class Skipped(NamedTuple):
    origin: str
    cause: str
    author: Author | None = None
    stamp: Stamp = Stamp()

    def __str__(self) -> str:
        return f"Skipped {self.origin}: {self.cause}."


@dataclass(frozen=True)
class Candidate:
    """A bot that has been found, and not yet copied into a run."""

    name: str
    origin: str  # for people: the path as given, or the installing package
    main: Path | None = None
    home: Path | None = None  # the folder that is entered with it; None for a lone file
    target: str = ""
    installed_as: str = ""
    named: bool = False  # the user chose the name
    package: str = ""
    author: Author | None = None
    stamp: Stamp = field(default_factory=Stamp)
    also_from: tuple[str, ...] = ()  # the origins of the same work from the rest of a group
    note: str = ""  # anything that was decided on the way, for the organiser to see
    params: str = ""  # as in an Entry
    without_house_bots: bool = False

    @property
    def with_siblings(self) -> bool:
        return self.home is not None

    @property
    def main_in_home(self) -> str:
        """The main file's path within its folder, as it is recorded. Empty if it has no folder."""
        if not (self.main and self.home):
            return ""
        return self.main.relative_to(self.home).as_posix()

    @property
    def source(self) -> str:
        """Equal for one bot, however it was named."""
        return self.target or os.path.realpath(self.origin)


def distinct_names(bots: Sequence[Candidate]) -> list[Candidate]:
    """Rename bots that share a name, as little as tells them apart: `greedy`, `bots/greedy`."""

    def by_place(bot: Candidate, keep_suffix: bool) -> str:
        if bot.named or bot.author or (bot.target and not keep_suffix):
            return bot.name
        if bot.target:
            return tidy_name(f"{bot.origin.split()[0]}/{bot.name}")
        place = Path(os.path.abspath(bot.origin))
        return tidy_name(f"{place.parent.name}/{place.name if keep_suffix else bot.name}")

    names = [bot.name for bot in bots]
    for keep_suffix in (False, True):
        sources = Counter(name for name, _ in set(zip(names, bots, strict=True)))
        names = [
            by_place(bot, keep_suffix) if sources[name] > 1 else name
            for name, bot in zip(names, bots, strict=True)
        ]
    taken: set[str] = set()
    renamed = []
    for name, bot in zip(names, bots, strict=True):
        unique, number = name, 1
        while unique in taken or (number > 1 and unique in names):
            number += 1
            unique = f"{name}-{number}"
        taken.add(unique)
        renamed.append(replace(bot, name=unique))
    return renamed


def name_of(path: Path) -> str:
    """Its name, less a file's extension, or both halves of `.tar.gz`."""
    stem = path.name[:-7] if path.name.lower().endswith(".tar.gz") else path.stem
    return tidy_name(path.name if path.is_dir() else stem)


def tidy_name(name: str) -> str:
    return printable(unicodedata.normalize("NFC", name).strip())[:LONGEST_NAME] or "unnamed"


@dataclass
class Submitted:
    main: str = ""  # within its folder
    package: str = ""
    platform: str = ""
    author: str = ""
    ids: list[str] = field(default_factory=list)  # Moodle gives another in each assignment


def read_submitted(folder: Path) -> dict[str, Submitted]:
    """By each entry's name."""
    file = folder / FILE
    if not file.is_file():
        return {}
    import msgspec

    try:  # by way of `json`, since msgspec's reader refuses a file name that is not Unicode
        return msgspec.convert(json.loads(file.read_bytes())["entries"], dict[str, Submitted])
    except (ValueError, TypeError, LookupError, RecursionError):
        raise ArenaError(
            f"{file} cannot be read. Restore it, or delete it and submit the entries again."
        ) from None


def write_submitted(folder: Path, entries: dict[str, Submitted]) -> None:
    listed = {name: asdict(entry) for name, entry in sorted(entries.items())}
    draft = folder / f"{FILE}.new"
    draft.write_text(json.dumps({"entries": listed}, indent=1) + "\n")
    draft.replace(folder / FILE)

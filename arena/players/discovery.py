"""Turns what a user names into a list of bots. No bot's code is imported here."""

import os
import re
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Self

from arena.errors import UsageError, suggest
from arena.players.files import MANY_ENTRIES, ONE_ENTRY, BadEntry, contents, entry_files, unpack
from arena.text import decode, printable

GROUP = "arena.bots"
DEFAULT_FOLDER = Path("bots")
LONGEST_NAME = 64
_ARCHIVES = (".7z", ".rar", ".tar", ".gz", ".tgz", ".bz2", ".xz")
_DEFINES_PLAY = re.compile(r"\bdef\s+play\s*\(")

BotArgument = str | os.PathLike[str]
Warn = Callable[[str], None]


@dataclass(frozen=True)
class Candidate:
    """A bot that has been found, and not yet copied into a run."""

    name: str
    origin: str  # for people: the path as given, or the installing package
    main: Path | None = None
    with_siblings: bool = False
    target: str = ""
    installed_as: str = ""
    named: bool = False  # the user chose the name

    @property
    def source(self) -> str:
        """Equal for one bot, however it was named."""
        return self.target or os.path.realpath(self.origin)


def installed_bots() -> list[Candidate]:
    found = {
        Candidate(
            _tidy(point.name),
            f"{point.dist.name} {point.dist.version}" if point.dist else point.module,
            target=f"{point.module}:{point.attr or ''}",
            installed_as=point.name,
        )
        for point in entry_points(group=GROUP)
    }
    return sorted(found, key=lambda bot: (bot.name, bot.origin))


class Finder:
    """Finds bots. Those that came in zips stay unpacked until the `with` block ends."""

    def __init__(self, warn: Warn) -> None:
        self._warn = warn
        self._installed = installed_bots()
        self._unpacked: list[tempfile.TemporaryDirectory[str]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for folder in self._unpacked:
            folder.cleanup()

    def everything(self) -> list[Candidate]:
        """Every installed bot, and every bot in ./bots."""
        return [*self._installed, *self._local(self._warn)]

    def many(self, arguments: Iterable[BotArgument]) -> list[Candidate]:
        return [bot for argument in arguments for bot in self._find(os.fspath(argument))]

    def one(self, argument: BotArgument) -> Candidate:
        found = self.many([argument])
        if len(found) != 1:
            raise UsageError(f"'{argument}' holds {len(found)} bots. Name exactly one.")
        return found[0]

    def _find(self, argument: str) -> list[Candidate]:
        if installed := [bot for bot in self._installed if bot.name == argument]:
            return installed
        path = Path(os.path.expanduser(argument))
        if argument and os.path.exists(path):
            try:
                return self._at(path, str(path))
            except (BadEntry, OSError) as error:
                raise BadEntry(f"{argument} cannot be entered: {_cause(error)}.") from None
        name, equals, source = argument.partition("=")
        if equals and name.strip() and source:
            return [replace(self.one(source), name=_tidy(name), named=True)]
        local = {bot.name: bot for bot in self._local(lambda _: None)}
        if _tidy(argument) in local:
            return [local[_tidy(argument)]]
        if os.path.isfile(f"{path}.py"):
            return self._find(f"{argument}.py")
        beside = os.listdir(path.parent) if os.path.isdir(path.parent) else []
        known = [*(bot.name for bot in self._installed), *local]
        hint = suggest(argument, [*known, *(str(path.parent / name) for name in beside)])
        raise UsageError(
            f"There is no bot or file named '{argument}'."
            + (hint or " 'arena bots' lists the bots at hand.")
        )

    def _at(self, path: Path, origin: str) -> list[Candidate]:
        """What a path from the command line holds: one bot, or a folder or zip of them."""
        name = Path(os.path.abspath(path)).name
        if path.is_file() and path.suffix.lower() == ".zip":
            name, path = path.stem, _unwrap(self._unzip(path, many=True))
        elif not path.is_dir():
            return [self._entry(path, origin)]
        if _main_in(path) and name != DEFAULT_FOLDER.name:
            return [_folder_bot(path, name, origin)]
        if bots := self._in_folder(path, origin, self._warn):
            return bots
        raise BadEntry("it holds no bot.py, and no other bot")

    def _local(self, warn: Warn) -> list[Candidate]:
        return self._in_folder(DEFAULT_FOLDER, "bots", warn) if DEFAULT_FOLDER.is_dir() else []

    def _in_folder(self, folder: Path, origin: str, warn: Warn) -> list[Candidate]:
        bots = []
        for path in contents(folder):
            shown = os.path.join(origin, path.name)
            try:
                if not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
                    raise BadEntry("it is a link out of the folder; name it on the command line")
                if path.name.startswith("_"):
                    if path.is_file() and _looks_like_a_bot(path):
                        raise BadEntry("its name starts with '_'; rename it to enter it")
                elif path.suffix.lower() in (".py", ".zip") or _looks_like_a_bot(path):
                    bots.append(self._entry(path, shown))
            except (BadEntry, OSError) as error:
                warn(f"Skipped {shown}: {_cause(error)}.")
        return bots

    def _entry(self, path: Path, origin: str) -> Candidate:
        if path.is_dir():
            return _folder_bot(_unwrap(path), path.name, origin)
        if path.suffix.lower() == ".zip" and path.is_file():
            return _folder_bot(_unwrap(self._unzip(path, many=False)), path.stem, origin)
        if path.suffix.lower() != ".py":
            raise BadEntry("a bot is a .py file, or a folder or .zip with bot.py; save it as one")
        entry_files(path)
        return Candidate(_tidy(path.stem), origin, path.absolute())

    def _unzip(self, archive: Path, *, many: bool) -> Path:
        self._unpacked.append(folder := tempfile.TemporaryDirectory(prefix="arena-zip-"))
        unpack(archive, Path(folder.name), MANY_ENTRIES if many else ONE_ENTRY)
        return Path(folder.name)


def distinct_names(bots: Sequence[Candidate]) -> list[Candidate]:
    """Rename bots that share a name, as little as tells them apart: `greedy`, `bots/greedy`."""

    def by_place(bot: Candidate, keep_suffix: bool) -> str:
        if bot.named or (bot.target and not keep_suffix):
            return bot.name
        if bot.target:
            return _tidy(f"{bot.origin.split()[0]}/{bot.name}")
        place = Path(os.path.abspath(bot.origin))
        return _tidy(f"{place.parent.name}/{place.name if keep_suffix else bot.name}")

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
    return _tidy(path.name if path.is_dir() else path.stem)


def _tidy(name: str) -> str:
    return printable(unicodedata.normalize("NFC", name).strip())[:LONGEST_NAME] or "unnamed"


def _cause(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)


def _main_in(folder: Path) -> Path | None:
    mains = [path for path in contents(folder) if path.name.lower() == "bot.py" and path.is_file()]
    return mains[-1] if mains else None


def _unwrap(folder: Path) -> Path:
    """Step inside folders that hold nothing but one more folder."""
    while (
        len(inside := contents(folder)) == 1 and inside[0].is_dir() and not inside[0].is_symlink()
    ):
        folder = inside[0]
    return folder


def _folder_bot(folder: Path, name: str, origin: str) -> Candidate:
    main = _main_in(folder)
    if main is None:
        raise BadEntry("it holds no bot.py; give its main file that name")
    entry_files(folder)
    return Candidate(_tidy(name), origin, main.absolute(), with_siblings=True)


def _looks_like_a_bot(path: Path) -> bool:
    if path.is_dir():
        inside = contents(_unwrap(path))
        return any(".py" in item.name.lower() or item.suffix.lower() == ".zip" for item in inside)
    if path.suffix.lower() in (*_ARCHIVES, ".ipynb", ".pyc") or ".py." in path.name.lower():
        return True
    if not path.is_file() or path.stem.lower() == "readme":
        return False
    with path.open("rb") as file:
        return bool(_DEFINES_PLAY.search(decode(file.read(65_536))))

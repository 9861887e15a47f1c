"""Turns what a user names into a list of bots. No bot's code is imported here."""

import os
import re
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from arena.entries.files import MANY_ENTRIES, ONE_ENTRY, BadEntry, contents, entry_files, unpack
from arena.entries.recognition import (
    defines_play,
    has_suffix,
    is_one_program,
    likely_main,
    looks_like_a_bot,
    main_in,
    strangers_beside,
    unwrap,
)
from arena.errors import UsageError, suggest
from arena.games.registry import game_names
from arena.installed import entry_points
from arena.text import printable, readable_name

GROUP = "arena.bots"
LONGEST_NAME = 64
_MOST_ZIPS_WITHIN = 2
_MOODLE_TAIL = re.compile(r"_\d+_assignsubmission_\w*$")  # after the student's name

BotArgument = str | os.PathLike[str]
Warn = Callable[[str], None]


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

    @property
    def with_siblings(self) -> bool:
        return self.home is not None

    @property
    def source(self) -> str:
        """Equal for one bot, however it was named."""
        return self.target or os.path.realpath(self.origin)


@dataclass(frozen=True)
class Named:
    """A bot to play under a name of the user's choosing, which may hold any character."""

    name: str
    bot: BotArgument


def spelled(argument: BotArgument) -> str:
    if not isinstance(argument, str | os.PathLike):
        raise UsageError(
            f"A bot is given by its name or path, not as a {type(argument).__name__}: it plays in "
            "a process of its own. Save it in a file; in a notebook, with %%writefile mybot.py"
        )
    return os.fspath(argument)


def installed_bots() -> list[Candidate]:
    found = {
        Candidate(
            _tidy(point.name),
            f"{point.package} {point.version}",
            target=point.target,
            installed_as=point.name,
        )
        for point in entry_points(GROUP)
    }
    return sorted(found, key=lambda bot: (bot.name, bot.origin))


class Finder:
    """Finds bots. Those that came in zips stay unpacked until the `with` block ends.

    When `sorting_out` what authors have sent, it also takes a folder with no bot.py if its main
    file is plain to see, and accounts for every folder.
    """

    def __init__(self, bots_folder: Path, warn: Warn, *, sorting_out: bool = False) -> None:
        self._folder, self._warn, self._sorting_out = bots_folder, warn, sorting_out
        self._installed = installed_bots()
        self._unpacked: list[tempfile.TemporaryDirectory[str]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for folder in self._unpacked:
            folder.cleanup()

    def everything(self) -> list[Candidate]:
        """Every installed bot, and every bot in the bots folder."""
        return [*self._installed, *self._local(self._warn)]

    def many(self, arguments: Iterable[BotArgument | Named]) -> list[Candidate]:
        found = []
        for each in arguments:
            found += (
                [self.one(each)] if isinstance(each, Named) else self._find(spelled(each), False)
            )
        return found

    def one(self, argument: BotArgument | Named) -> Candidate:
        if isinstance(argument, Named):
            return replace(self.one(argument.bot), name=_tidy(argument.name), named=True)
        found = self._find(spelled(argument), True)
        if len(found) != 1:
            raise UsageError(f"'{argument}' holds {len(found)} bots. Name exactly one.")
        return found[0]

    def _find(self, argument: str, alone: bool) -> list[Candidate]:
        if installed := [bot for bot in self._installed if bot.name == readable_name(argument)]:
            return installed
        path = Path(os.path.expanduser(argument))
        if argument and os.path.exists(path):
            try:
                return self._at(path, str(path), alone)
            except (BadEntry, OSError) as error:
                raise BadEntry(f"{argument} cannot be entered: {_cause(error)}.") from None
        if named := self._as_named(argument):
            return [self.one(named)]
        local = {bot.name: bot for bot in self._local(lambda _: None)}
        if _tidy(argument) in local:
            return [local[_tidy(argument)]]
        if os.path.isfile(f"{path}.py"):
            return self._find(f"{argument}.py", alone)
        beside = os.listdir(path.parent) if os.path.isdir(path.parent) else []
        known = [*(bot.name for bot in self._installed), *local]
        hint = suggest(argument, [*known, *(str(path.parent / name) for name in beside)])
        if argument in game_names():
            hint = f" For that game, write --game {argument}."
        elif "," in argument:
            hint = " Put spaces between bots, not commas."
        raise UsageError(
            f"There is no bot or file named '{argument}'."
            + (hint or " 'arena bots' lists the bots at hand.")
        )

    def _as_named(self, argument: str) -> Named | None:
        """NAME=PATH, where either may have an "=" of its own."""
        ways = [
            Named(argument[:at], argument[at + 1 :])
            for at, letter in enumerate(argument[:-1])
            if letter == "=" and argument[:at].strip()
        ]
        installed = [bot.name for bot in self._installed]
        sound = [way for way in ways if way.bot in installed or os.path.exists(way.bot)]
        return next(iter(sound + ways), None)

    def _at(self, path: Path, origin: str, alone: bool) -> list[Candidate]:
        """What a path from the command line holds: one bot, or a folder or zip of them."""
        name = Path(os.path.abspath(path)).name
        if has_suffix(path, ".zip"):
            name, path = path.stem, unwrap(self._unzip(path, many=True))
        elif not path.is_dir():
            return [self._entry(path, origin)]
        main = main_in(path) if name != self._folder.name else None
        if main and not alone and len(strangers := strangers_beside(main)) > 1:
            doubt = (
                f"its bot.py makes it one bot, yet {strangers[0].name} and {strangers[1].name} "
                f"look like entries too; rename bot.py, or say that it is one with NAME={origin}"
            )
            if self._sorting_out:
                raise BadEntry(doubt)
            self._warn(f"{origin}: {doubt}.")
        if main or (self._sorting_out and (alone or is_one_program(path))):
            return [self._folder_bot(path, name, origin)]
        if bots := self._in_folder(path, origin, self._warn):
            return bots
        raise BadEntry("it holds no bot.py, and no other bot")

    def _local(self, warn: Warn) -> list[Candidate]:
        return (
            self._in_folder(self._folder, str(self._folder), warn) if self._folder.is_dir() else []
        )

    def _in_folder(self, folder: Path, origin: str, warn: Warn) -> list[Candidate]:
        bots = []
        for path in contents(folder):
            shown = os.path.join(origin, path.name)
            try:
                if not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
                    raise BadEntry("it is a link out of the folder; name it on the command line")
                if path.name.startswith("_") and not self._sorting_out:
                    if defines_play(path):
                        raise BadEntry("its name starts with '_'; rename it to enter it")
                elif looks_like_a_bot(path) or (self._sorting_out and path.is_dir()):
                    bots.append(self._entry(path, shown))
            except (BadEntry, OSError) as error:
                warn(f"Skipped {shown}: {_cause(error)}.")
        return bots

    def _entry(self, path: Path, origin: str) -> Candidate:
        if path.is_dir():
            return self._folder_bot(unwrap(path), path.name, origin)
        if has_suffix(path, ".zip"):
            return self._folder_bot(unwrap(self._unzip(path, many=False)), path.stem, origin)
        if not has_suffix(path, ".py"):
            raise BadEntry("a bot is a .py file, or a folder or .zip with bot.py; save it as one")
        entry_files(path)
        return Candidate(_tidy(path.stem), origin, path.absolute())

    def _folder_bot(self, folder: Path, name: str, origin: str, zips: int = 0) -> Candidate:
        main = main_in(folder)
        if main is None and not self._sorting_out:
            raise BadEntry("it holds no bot.py; give its main file that name, or 'arena submit' it")
        main = main or likely_main(folder)
        if has_suffix(main, ".zip"):
            if zips == _MOST_ZIPS_WITHIN:
                raise BadEntry("it holds zips within zips; zip the bot's folder once")
            return self._folder_bot(unwrap(self._unzip(main, many=False)), name, origin, zips + 1)
        entry_files(main.parent)
        return Candidate(
            _tidy(_MOODLE_TAIL.sub("", name)),
            origin,
            main.absolute(),
            main.absolute().parent,
            package=main.absolute().parent.name,
        )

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
    return (
        printable(unicodedata.normalize("NFC", readable_name(name)).strip())[:LONGEST_NAME]
        or "unnamed"
    )


def _cause(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)

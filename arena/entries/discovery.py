"""Turns what a user names into a list of bots. No bot's code is imported here."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from arena import compiled
from arena.entries import platforms
from arena.entries.archives import Unpacker
from arena.entries.candidate import Candidate, Skipped, tidy_name
from arena.entries.files import SOURCES, BadEntry, cause_of
from arena.entries.house_bots import OWN_BOTS, can_play
from arena.entries.languages import SUFFIXES
from arena.entries.layouts import Layouts
from arena.errors import ArenaError, UsageError, suggest
from arena.games.interface import is_in_one_file
from arena.games.registry import base_name, game_targets, load_game
from arena.installed import BOTS, entry_points

EXPERT = "arena_house.expert:"
# These are newer than people's own bots and fields, so they give way by name. They play only when
# named, or in the default field of the shipped game that they were written for.
_NEWER = {EXPERT, *(f"arena_house.{name.replace('-', '_')}:" for name in OWN_BOTS.values())}
_EXPERT_NEEDS_TIME = (
    "expert needs the compiled core to move within a second, and 'arena --version' says why it is "
    "not in use. Without it, expert needs a --move-time of about 20."
)

BotArgument = str | os.PathLike[str]
Warn = Callable[[str], None]


@dataclass(frozen=True)
class Named:
    """A bot to play under a name of the user's choosing, which may hold any character."""

    name: str
    bot: BotArgument


class _CannotBeEntered(BadEntry):
    def __init__(self, given: str, cause: str) -> None:
        super().__init__(given, cause)
        self.given, self.cause = given, cause

    def __str__(self) -> str:
        return f"{self.given} cannot be entered: {self.cause}."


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
            tidy_name(point.name),
            f"{point.package} {point.version}",
            target=point.target,
            installed_as=point.name,
        )
        for point in entry_points(BOTS)
    }
    return sorted(found, key=lambda bot: (bot.name, bot.origin))


class Finder:
    """Finds bots. Those that came in archives stay unpacked until the `with` block ends.

    Whoever is `sorting_out` what authors have sent hears of every folder that is no bot. They show
    each bot's note themselves, as does whoever `shows_notes`, and anyone else is warned of it.
    `mains` settle which of two files is the bot.
    """

    def __init__(
        self,
        bots_folder: Path,
        warn: Warn,
        *,
        sorting_out: Callable[[Skipped], None] | None = None,
        mains: Sequence[str] | None = (),
        shows_notes: bool = False,
    ) -> None:
        self._warns_of_notes = not (sorting_out or shows_notes)
        self._noted: set[str] = set()
        self._folder = bots_folder
        self._warn, installed = warn, installed_bots()
        self._installed = [bot for bot in installed if bot.target not in _NEWER]
        self.only_when_named = [bot for bot in installed if bot.target in _NEWER]
        self._unpacker = Unpacker()
        self._layouts = Layouts(self._unpacker, bots_folder.name, warn, sorting_out, mains)
        self._quietly = Layouts(self._unpacker, bots_folder.name, lambda _: None, None, ())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._unpacker.close()

    def everything(self, games: Sequence[str] = ()) -> list[Candidate]:
        """The default field: the installed bots, and those in the bots folder.

        Where every game is in one file, it has only the house bots that can play one.
        """
        installed, local = self._installed, self._local(self._layouts)
        if games and all(is_in_one_file(load_game(game)) for game in games):
            installed = [bot for bot in installed if any(can_play(bot, game) for game in games)]
        taken = {bot.name for bot in (*self._installed, *local)}
        own = [
            replace(bot, name=f"house/{bot.name}") if bot.name in taken else bot
            for bot in self.only_when_named
            if any(OWN_BOTS.get(base_name(game)) == bot.name for game in games)
        ]
        return self._with_notes_told([*installed, *own, *local])

    def many(self, arguments: Iterable[BotArgument | Named]) -> list[Candidate]:
        """An error in one of several is only reported, if the finder is sorting out."""
        listed = list(arguments)
        paths = [Path(spelled(each)) for each in listed if not isinstance(each, Named)]
        # The files of a download, as a shell's * gives them, belong together by author.
        downloaded = platforms.recognised(list(filter(os.path.exists, paths)), alone=True)
        found = self._layouts.by_author({path: str(path) for path in downloaded}, downloaded)
        for each in listed:
            try:
                if isinstance(each, Named):
                    found.append(self.one(each))
                elif Path(each) not in downloaded:
                    found += self._find(spelled(each), False)
            except ArenaError as error:
                if len(listed) == 1 or not self._layouts.sorting_out:
                    raise
                given = spelled(each.bot if isinstance(each, Named) else each)
                cause = error.cause if isinstance(error, _CannotBeEntered) else str(error)
                self._layouts.sorting_out(Skipped(given, cause.rstrip(".")))
        return self._with_notes_told(found)

    def one(self, argument: BotArgument | Named) -> Candidate:
        if isinstance(argument, Named):
            bot = self.one(argument.bot)
            sent = list(platforms.recognised([Path(bot.origin)], alone=True).values())
            if sent:
                bot = replace(bot, author=sent[0].author, stamp=platforms.stamp_of(sent))
            return replace(bot, name=tidy_name(argument.name), named=True)
        found = self._find(spelled(argument), True)
        if len(found) != 1:
            raise UsageError(f"'{argument}' holds {len(found)} bots. Name exactly one.")
        return self._with_notes_told(found)[0]

    def _with_notes_told(self, bots: list[Candidate]) -> list[Candidate]:
        for bot in bots:
            if self._warns_of_notes and bot.note and bot.origin not in self._noted:
                self._noted.add(bot.origin)
                self._warn(f"{bot.origin}: {bot.note}")
        return bots

    def _find(self, argument: str, alone: bool) -> list[Candidate]:
        if installed := [bot for bot in self._installed if bot.name == argument]:
            return installed
        path = Path(os.path.expanduser(argument))
        if argument and os.path.exists(path):
            try:
                return self._layouts.at(path, str(path), alone=alone)
            except (BadEntry, OSError) as error:
                raise _CannotBeEntered(str(path), cause_of(error)) from None
        if named := self._as_named(argument):
            return [self.one(named)]
        local = self._local_by_name
        if tidy_name(argument) in local:
            return [local[tidy_name(argument)]]
        for suffix in (*SOURCES, *SUFFIXES):
            if os.path.isfile(f"{path}{suffix}"):
                return self._find(argument + suffix, alone)
        for bot in self.only_when_named:
            if argument in (bot.name, f"house/{bot.name}"):
                if bot.target == EXPERT and not compiled:
                    self._warn(_EXPERT_NEEDS_TIME)
                return [replace(bot, name=argument)]
        beside = os.listdir(path.parent) if os.path.isdir(path.parent) else []
        known = [*(bot.name for bot in (*self._installed, *self.only_when_named)), *local]
        hint = suggest(argument, [*known, *(str(path.parent / name) for name in beside)])
        if argument in game_targets():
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

    def _local(self, layouts: Layouts) -> list[Candidate]:
        try:
            return (
                layouts.in_folder(self._folder, str(self._folder)) if self._folder.is_dir() else []
            )
        except BadEntry as error:
            raise _CannotBeEntered(str(self._folder), str(error)) from None

    @cached_property
    def _local_by_name(self) -> dict[str, Candidate]:
        return {bot.name: bot for bot in self._local(self._quietly)}

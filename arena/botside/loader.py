"""Loads a bot's code and finds its `play`."""

import linecache
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module, machinery
from importlib.util import module_from_spec, spec_from_file_location
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from arena.botside.orders import Layout
from arena.botside.wire import LONGEST_GAME, MOST_GAMES, is_games
from arena.games.registry import import_target
from arena.text import decode

_MODULE = "bot"  # never the file's own name, which may be `random` or `arena`
_CODING = re.compile(rb"(?:[^\n]*\n)??[ \t]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
_ASYNC, _GENERATOR, _ANY_ARGUMENTS = 0x280, 0x20, 0x04  # flags of a code object


class NotABot(Exception):
    """The code loaded, but offers no usable `play` or `GAMES`."""


class Bot(NamedTuple):
    play: Callable[[Any], object]
    games: list[str] | None


class _AnyEncodingLoader(machinery.SourceFileLoader):
    """Reads source as editors really save it, and writes no bytecode beside it."""

    def get_code(self, fullname: str) -> CodeType:
        data = self.get_data(self.path)
        declared = _CODING.match(data)
        source = decode(data, declared[1].decode() if declared else "utf-8")
        linecache.cache[self.path] = (len(source), None, source.splitlines(True), self.path)
        return compile(source, self.path, "exec", dont_inherit=True)


class PackageFinder:
    """Finds packages installed outside site-packages, without listing the folders around them."""

    def __init__(self, homes: Mapping[str, str]) -> None:
        self._homes = homes

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> machinery.ModuleSpec | None:
        home = self._homes.get(name)
        if home is None:
            return None
        if os.path.isfile(home):
            return spec_from_file_location(name, home)
        if os.path.isfile(initialiser := os.path.join(home, "__init__.py")):
            return spec_from_file_location(name, initialiser)
        namespace = machinery.ModuleSpec(name, None, is_package=True)
        namespace.submodule_search_locations = [home]
        return namespace


def load(entry: Layout, target: str) -> Bot:
    """Load a lone file, a folder's `bot.py`, or else the module or function of an entry point."""
    if not entry.main:
        return _bot_of(import_target(target), import_module(target.partition(":")[0]))
    path, with_siblings = entry.main_file, entry.with_siblings
    folder = os.path.dirname(path)
    if with_siblings:

        def finder_for(location: str) -> machinery.FileFinder:
            if not (location + os.sep).startswith(folder + os.sep):
                raise ImportError
            extensions = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES)
            return machinery.FileFinder(location, (_AnyEncodingLoader, [".py"]), extensions)

        sys.path_hooks.insert(0, finder_for)
        sys.path.insert(0, folder)
    spec = spec_from_file_location(
        _MODULE,
        path,
        loader=(loader := _AnyEncodingLoader(_MODULE, path)),
        submodule_search_locations=[folder] if with_siblings else None,
    )
    assert spec is not None
    module = sys.modules[_MODULE] = module_from_spec(spec)
    loader.exec_module(module)
    return _bot_of(module, module)


def _bot_of(found: object, module: ModuleType) -> Bot:
    play = found if callable(found) else getattr(found, "play", None)
    if not callable(play):
        raise NotABot(
            "there is no function named play: define 'def play(state):' outside any class"
        )
    if isinstance(play, FunctionType):
        _check_signature(play)
    games = getattr(module, "GAMES", None)
    if isinstance(games, str):
        games = [games]
    if games is None:
        return Bot(play, None)
    if not is_games(games):
        raise NotABot(
            f'GAMES must be a list such as ["playoff"], of at most {MOST_GAMES} names '
            f"of {LONGEST_GAME} characters"
        )
    return Bot(play, sorted(games))


def _check_signature(play: FunctionType) -> None:
    code = play.__code__
    if code.co_flags & _ASYNC:
        raise NotABot("play is 'async def': remove 'async', and return the move")
    if code.co_flags & _GENERATOR:
        raise NotABot("play uses 'yield': use 'return' for the move")
    required = code.co_argcount - len(play.__defaults__ or ())
    required += code.co_kwonlyargcount - len(play.__kwdefaults__ or ())
    if required > 1 or not (code.co_argcount or code.co_flags & _ANY_ARGUMENTS):
        raise NotABot("play must take exactly one argument: write 'def play(state):'")

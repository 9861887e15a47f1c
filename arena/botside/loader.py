"""Loads a bot's code, finds its `play`, and puts its exceptions into words."""

import os
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import SourceFileLoader
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, cast

from arena.botside import params
from arena.botside.importing import run_main
from arena.botside.orders import Layout
from arena.botside.source import NotANotebook
from arena.botside.wire import LONGEST_GAME, MOST_GAMES, is_games, note
from arena.games.registry import import_target

_ASYNC, _GENERATOR, _ANY_ARGUMENTS = 0x280, 0x20, 0x04  # flags of a code object
_HOST = os.path.dirname(__file__)
_ARENA = os.path.dirname(_HOST)
_LONGEST_MESSAGE, _LONGEST_TRACEBACK = 500, 4000  # even escaped, they fit in a note
_MOST_FRAMES = 200  # describing a runaway recursion must not use up the move's time
_IMPORT_MACHINERY = SourceFileLoader.get_data.__code__.co_filename.partition(".")[0]
COMPILED = ("arena/", "arena\\")  # the core knows its source by relative paths
_HIDDEN = (_HOST, _IMPORT_MACHINERY, *COMPILED)


class NotABot(Exception):
    """The code loaded, but offers no usable `play` or `GAMES`."""

    def __init__(self, message: str, clue: str = "") -> None:
        super().__init__(message)
        self.clue = clue  # for the log, where a traceback would go


class BotCode(NamedTuple):
    play: Callable[[Any], object]
    games: list[str] | None
    match_over: Callable[[Any], object] | None


class _NoHouseBots:
    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "arena_house":
            raise ImportError("this contest does not let an entry load a house bot; write your own")


def bar_house_bots() -> None:
    """Under whatever name they are asked for, and whenever."""
    sys.meta_path.insert(0, cast(Any, _NoHouseBots))


def load(entry: Layout, target: str, values: str = "") -> BotCode:
    """Load an entry's main file, or else the module or function of an entry point."""
    params.given.update(params.read_values(values))
    if not entry.main:
        return _bot_of(import_target(target), import_module(target.partition(":")[0]))
    try:
        module = run_main(entry)
    except NotANotebook as error:
        raise NotABot(str(error)) from None
    return _bot_of(module, module)


def _bot_of(found: object, module: ModuleType) -> BotCode:
    play = found if callable(found) else getattr(found, "play", None)
    if not callable(play):
        raise NotABot(
            "there is no function named play: define 'def play(state):' outside any class",
            _class_with_play(module),
        )
    if isinstance(play, FunctionType):
        _check_signature(play)
    games = getattr(module, "GAMES", None)
    if isinstance(games, str):
        games = [games]
    if games is not None and not is_games(games):
        raise NotABot(
            f'GAMES must be a list such as ["playoff"], of at most {MOST_GAMES} names '
            f"of {LONGEST_GAME} characters"
        )
    # Where `play` is a method, as in `play = Bot().play`, its object may have the other too.
    owners = (module, getattr(play, "__self__", play))
    match_over = next(
        filter(callable, (getattr(each, "match_over", None) for each in owners)), None
    )
    return BotCode(play, None if games is None else sorted(games), match_over)


def _class_with_play(module: ModuleType) -> str:
    """The last is the likeliest, since a base class comes before those that build on it."""
    for name, value in reversed(vars(module).items()):
        if isinstance(value, type) and callable(getattr(value, "play", None)):
            return f"The class {name} has a method named play.\n"
    return ""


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


def describe_error(error: BaseException, home: str) -> bytes:
    """A note with the error's message, its place in the bot's own code, and its traceback."""
    if isinstance(error, NotABot):
        return note(error=str(error), memory=False, traceback=error.clue)
    traceback.clear_frames(error.__traceback__)  # frees what a memory hog still holds
    report = traceback.TracebackException.from_exception(error, limit=-_MOST_FRAMES)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_HIDDEN)]
    places = [(frame.filename, frame.lineno) for frame in report.stack]
    message = str(report)
    if isinstance(error, SyntaxError):
        message = str(error.msg)
        places.append((str(error.filename), error.lineno))
    elif isinstance(error, SystemExit):
        message = "the bot called exit()"
    own = [place for place in places if place[0].startswith(home + os.sep)]
    own = own or [place for place in places if not place[0].startswith(_ARENA + os.sep)]
    where = f"{os.path.basename(own[-1][0])}, line {own[-1][1]}" if own else ""
    return note(
        error=f"{type(error).__name__}: {message}".removesuffix(": ")[:_LONGEST_MESSAGE],
        where=where,
        memory=isinstance(error, MemoryError),
        traceback="".join(report.format())[-_LONGEST_TRACEBACK:],
    )

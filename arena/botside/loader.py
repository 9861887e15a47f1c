"""Loads a bot's code and finds its `play`."""

import sys
from collections.abc import Callable
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, cast

from arena.botside import params
from arena.botside.main_module import run_main
from arena.botside.notebooks import NotANotebook
from arena.botside.orders import Layout
from arena.botside.wire import LONGEST_GAME, MOST_GAMES, is_games
from arena.games.registry import import_target

_ASYNC, _GENERATOR, _ANY_ARGUMENTS = 0x280, 0x20, 0x04  # flags of a code object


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
    # Where `play` is a method, as in `play = BotCode().play`, its object may have the other too.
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

"""Bot competitions on Sid Sackson's card games PLAY-OFF and COMBINATION.

Every bot's process pays for this import, so each name loads on first use.
"""

from arena import compiled_core as _core

__version__ = "1.4.0"
compiled = _core.choose()  # whether the compiled core is in use

TYPE_CHECKING = False  # type checkers know the name; importing it from typing costs milliseconds
if TYPE_CHECKING:
    from arena import rl as rl
    from arena import testing as testing
    from arena.botside.clock import time_left as time_left
    from arena.botside.installed_bot import load_bot as load_bot
    from arena.botside.params import param as param
    from arena.botside.solving import solve as solve
    from arena.errors import ArenaError as ArenaError
    from arena.errors import IllegalMove as IllegalMove
    from arena.errors import TooLargeToSolve as TooLargeToSolve
    from arena.games.board import cards as cards
    from arena.games.board import dice as dice
    from arena.games.board import grid as grid
    from arena.games.board import label as label
    from arena.games.board import piece as piece
    from arena.games.board import row as row
    from arena.games.combination import CombinationState as CombinationState
    from arena.games.combination.cards import Card as Card
    from arena.games.combination.cards import Move as Move
    from arena.games.interface import CHANCE as CHANCE
    from arena.games.interface import Game as Game
    from arena.games.interface import State as State
    from arena.games.interface import find_move as find_move
    from arena.games.playoff import PlayoffState as PlayoffState
    from arena.games.position import Position as Position
    from arena.games.registry import game_names as game_names
    from arena.games.registry import named_game

    load_game = named_game
    from arena.library import Run as Run
    from arena.library import duel as duel
    from arena.library import open_run as open_run
    from arena.library import resume as resume
    from arena.library import run as run
else:
    _HOMES = {
        "ArenaError": "errors",
        "CHANCE": "games.interface",
        "Card": "games.combination.cards",
        "CombinationState": "games.combination",
        "Game": "games.interface",
        "IllegalMove": "errors",
        "Move": "games.combination.cards",
        "PlayoffState": "games.playoff",
        "Position": "games.position",
        "Run": "library",
        "State": "games.interface",
        "TooLargeToSolve": "errors",
        "cards": "games.board",
        "dice": "games.board",
        "duel": "library",
        "find_move": "games.interface",
        "game_names": "games.registry",
        "grid": "games.board",
        "label": "games.board",
        "load_bot": "botside.installed_bot",
        "load_game": "games.registry",
        "open_run": "library",
        "param": "botside.params",
        "piece": "games.board",
        "resume": "library",
        "row": "games.board",
        "run": "library",
        "solve": "botside.solving",
        "time_left": "botside.clock",
    }
    __all__ = [*_HOMES, "compiled"]

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name in ("rl", "testing"):
            return import_module(f"arena.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        home = import_module(f"arena.{_HOMES[name]}")
        # Unlike Arena's own load_game, a script's may name a file.
        value = globals()[name] = getattr(home, "named_game" if name == "load_game" else name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "rl", "testing", "__version__"]

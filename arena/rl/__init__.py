"""Reinforcement learning: the built-in rule sets as environments, and their encoding for bots.

Bots import this too, so PettingZoo and Gymnasium load only when an environment is made.
"""

from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from arena.errors import ArenaError
from arena.games.interface import Game
from arena.rl.encoding import action, mask, move, observe

if TYPE_CHECKING:
    from arena.rl.aec_env import AecEnv
    from arena.rl.gym_env import GymEnv

__all__ = ["action", "env", "gym", "mask", "move", "observe"]


def env(game: str | Game, *, render_mode: str | None = None) -> "AecEnv":
    """A PettingZoo AEC environment, in which the caller plays both sides of a match."""
    _require("gymnasium", "pettingzoo")
    from arena.rl.aec_env import AecEnv

    return AecEnv(game, render_mode)


def gym(
    game: str | Game, opponent: str | Callable[[Any], object], *, render_mode: str | None = None
) -> "GymEnv":
    """A Gymnasium environment, against a house or installed bot, or any `play` function."""
    _require("gymnasium")
    from arena.rl.gym_env import GymEnv

    return GymEnv(game, opponent, render_mode)


def _require(*packages: str) -> None:
    if not all(map(find_spec, packages)):
        raise ArenaError(
            "The learning environments are an extra. In Arena's folder, type: pip install '.[rl]'"
        )

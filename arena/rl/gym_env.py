"""The Gymnasium environment: one agent, against a bot that runs in the caller's process."""

import random
from collections.abc import Callable
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from arena.botside.installed_bot import installed_bot
from arena.entries.entry import enters
from arena.errors import IllegalMove, UsageError
from arena.games.interface import Game, State
from arena.rl.encoding import Observation, observe
from arena.rl.episode import RENDER_MODES, Episode

Play = Callable[[Any], object]


def _play_of(opponent: str | Play, game: str) -> Play:
    if callable(opponent):
        return opponent
    if not isinstance(opponent, str):
        raise UsageError(
            f"The opponent is a house bot's name or a play function, not {type(opponent).__name__}."
        )
    bot = installed_bot(opponent)
    if not enters(bot.games, game):
        raise UsageError(
            f"'{opponent}' does not play {game}: its GAMES is {bot.games}. "
            "Choose another opponent, such as 'minimax'."
        )
    return bot.play


class GymEnv(gymnasium.Env[Observation, Any]):
    # Gymnasium reads this from the class, and asks for a frame rate even for text.
    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(self, game: str | Game, opponent: str | Play, render_mode: str | None) -> None:
        self._table = table = Episode(game, render_mode)
        self._play = _play_of(opponent, table.game.name)
        self._rng = random.Random()
        self.seat = 0  # the agent's, in this match
        self.render_mode = render_mode
        self.observation_space = table.observation_space()
        self.action_space = table.action_space()
        arguments = {"game": table.game.name, "opponent": opponent, "render_mode": render_mode}
        self.spec = EnvSpec(f"arena/{table.game.name}-v0", "arena.rl:gym", kwargs=arguments)

    @property
    def position(self) -> State:
        """The state that a bot would be given."""
        return self._table.state

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        options = options or {}
        self._rng.seed(self.np_random.bytes(8))
        seat = options.get("seat", self._rng.getrandbits(1))
        if seat not in (0, 1):
            raise UsageError(f"seat must be 0 or 1, not {seat!r}.")
        self._table.begin(self._rng, options)
        self.seat = int(seat)
        self._let_opponent_move()
        return observe(self.position, self.seat), self._info()

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        table, seat = self._table, self.seat
        table.act(action)
        self._let_opponent_move()
        return observe(table.state, seat), table.reward(seat), table.is_over, False, self._info()

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask, under the name that sb3-contrib looks for."""
        return self._table.mask(self.seat).astype(bool)

    def render(self) -> Any:
        return self._table.render()

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self._table.mask(self.seat), "illegal_action": self._table.forfeited}

    def _opponent_is_next(self) -> bool:
        return self.position.player != self.seat and not self._table.is_over

    def _let_opponent_move(self) -> None:
        if not self._opponent_is_next():
            return
        # Bots throw their dice with the `random` module itself, so it is borrowed and put back.
        callers = random.getstate()
        random.seed(self._rng.getrandbits(64))
        try:
            while self._opponent_is_next():
                self._table.play(self._play(self.position))
        except IllegalMove as error:
            raise IllegalMove(f"The opponent's play failed: {error}") from error
        finally:
            random.setstate(callers)

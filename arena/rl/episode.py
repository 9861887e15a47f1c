"""What both environments share: one match after another, played by actions."""

from collections.abc import Mapping
from random import Random
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete, Space

from arena.errors import IllegalMove, UsageError
from arena.games.interface import Game, State, carry_on, match_totals
from arena.games.registry import load_game, name_of_game, named_game
from arena.rl import encoding
from arena.rl.encoding import Mask

RENDER_MODES = ["ansi", "human"]


class NoMatch(UsageError, ResetNeeded):
    """Both Arena's users and Gymnasium's can catch it."""


class Episode:
    def __init__(self, game: str | Game, render_mode: str | None) -> None:
        self.game = named_game(game) if isinstance(game, str) else load_game(name_of_game(game))
        family = encoding.family_of(self.game)
        self._actions, self._bounds = family.actions, encoding.bounds(family)
        if render_mode not in (None, *RENDER_MODES):
            raise UsageError(f"render_mode must be 'ansi', 'human' or None, not {render_mode!r}.")
        self._render_mode = render_mode
        self._state: State | None = None
        self.forfeited = False  # by the player to move, whose action was illegal

    def observation_space(self) -> Space[Any]:
        return Box(*self._bounds, dtype=np.float32)

    def action_space(self) -> "Discrete[np.int64]":
        return Discrete(self._actions)

    @property
    def state(self) -> State:
        if self._state is None:
            raise NoMatch("No match has begun. Call reset() first.")
        return self._state

    @property
    def is_over(self) -> bool:
        return self.state.is_over or self.forfeited

    def begin(self, rng: Random, options: Mapping[str, Any]) -> None:
        start = self.game.start(
            options["deal"] if "deal" in options else self.game.random_deal(rng)
        )
        if start.is_over:
            raise UsageError("Neither player can place a card in that deal. Give another.")
        self.forfeited = False
        self._go_to(start)

    def act(self, action: Any) -> None:
        """An illegal action ends the match, and one that is no action at all is an error."""
        if self.is_over:
            raise NoMatch("The match is over. Call reset() to begin another.")
        try:
            move = encoding.move(self.state, action)
        except IllegalMove:
            self.forfeited = True
        else:
            self.play(move)

    def play(self, move: object) -> None:
        self._go_to(carry_on(self.state.apply(move)))

    def mask(self, player: int) -> Mask:
        if self.is_over or player != self.state.player:
            return np.zeros(self._actions, np.int8)
        return encoding.mask(self.state)

    def reward(self, player: int) -> float:
        if self.forfeited:  # as in PettingZoo's own games, the other learns nothing from it
            return -1.0 if player == self.state.player else 0.0
        if not self.state.is_over:
            return 0.0
        totals = match_totals(self.state)
        return float(np.sign(totals[player] - totals[1 - player]))

    def render(self) -> str | None:
        if self._render_mode == "human":
            print(self.state, end="\n\n")
        return str(self.state) if self._render_mode == "ansi" else None

    def _go_to(self, state: State) -> None:
        self._state = state
        if self._render_mode == "human":
            self.render()

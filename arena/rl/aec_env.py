"""The PettingZoo environment: two agents, who act one at a time."""

from operator import index
from random import Random
from typing import Any, SupportsIndex

import numpy as np
from gymnasium.spaces import Box, Dict, Space
from pettingzoo import AECEnv
from pettingzoo.utils.env_logger import EnvLogger

from arena.errors import UsageError
from arena.games.interface import Game, State
from arena.rl.encoding import observe
from arena.rl.episode import RENDER_MODES, Episode, NoMatch

_AGENTS = ("player_0", "player_1")
_SET_BY_RESET = ("agents", "agent_selection", "rewards", "terminations", "truncations", "infos")


class AecEnv(AECEnv):  # type: ignore[misc]
    def __init__(self, game: str | Game, render_mode: str | None) -> None:
        super().__init__()
        self._table = table = Episode(game, render_mode)
        self._rng = Random()
        self.render_mode = render_mode
        self.metadata = {
            "name": f"{table.game.name.replace('-', '_')}_v0",
            "render_modes": list(RENDER_MODES),
            "is_parallelizable": False,
        }
        self.possible_agents = list(_AGENTS)
        self.action_spaces = {agent: table.action_space() for agent in _AGENTS}
        self.observation_spaces = {
            agent: Dict(
                observation=table.observation_space(),
                action_mask=Box(0, 1, (int(actions.n),), np.int8),
            )
            for agent, actions in self.action_spaces.items()
        }

    def __getattr__(self, name: str) -> Any:
        hint = " Call reset() first." if name in _SET_BY_RESET else ""
        raise AttributeError(f"The environment has no attribute '{name}'.{hint}")

    @property
    def position(self) -> State:
        """The state that a bot would be given."""
        return self._table.state

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng.seed(index(seed))
        self._table.begin(self._rng, options or {})
        self.agents = list(_AGENTS)
        self.rewards = dict.fromkeys(_AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(_AGENTS, 0.0)
        self.terminations = dict.fromkeys(_AGENTS, False)
        self.truncations = dict.fromkeys(_AGENTS, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in _AGENTS}
        self.agent_selection = _AGENTS[self.position.player]
        self._skip_agent_selection = None  # PettingZoo's note, which a match left early may leave

    def observe(self, agent: str) -> dict[str, Any]:
        if agent not in _AGENTS:
            raise UsageError(f"The agents are 'player_0' and 'player_1', not {agent!r}.")
        player, table = _AGENTS.index(agent), self._table
        return {"observation": observe(table.state, player), "action_mask": table.mask(player)}

    def step(self, action: SupportsIndex | None) -> None:
        table = self._table
        if table.is_over and not self.agents:
            raise NoMatch("The match is over. Call reset() to begin another.")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        table.act(action)
        if not table.is_over:
            self.agent_selection = _AGENTS[table.state.player]
            return
        if table.forfeited:
            EnvLogger.warn_on_illegal_move()
            self.infos[self.agent_selection] = {"illegal_action": True}
        self.rewards = {agent: table.reward(player) for player, agent in enumerate(_AGENTS)}
        self.terminations = dict.fromkeys(_AGENTS, True)
        self._accumulate_rewards()

    def render(self) -> str | None:
        return self._table.render()

    def close(self) -> None:
        """Nothing is held open, but PettingZoo requires this wherever there is a `render`."""

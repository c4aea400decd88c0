"""The PettingZoo environment."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pettingzoo
from gymnasium.spaces import MultiDiscrete, Space

from snapback import _native, games, spaces
from snapback.spaces import Action, Observation

Infos: TypeAlias = dict[str, dict[str, Any]]


class ParallelEnv(games.Uncopyable, pettingzoo.ParallelEnv):  # type: ignore[misc]
    """One round for several agents, called ``p1``, ``p2`` and so on, as a plan calls their seats.

    A step lasts until each has drawn a frame. ``bots`` further seats are played by Snapback's own bots.
    Every other argument is a setting: ``latency_ms=100`` for all, or ``p2={"latency_ms": 200}`` for one.
    """

    metadata = {"name": "snapback_v0", "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        players: int = 2,
        bots: int = 0,
        content: games.StrPath | None = None,
        render_mode: str | None = None,
        **settings: object,
    ) -> None:
        self._episodes = _native.Episodes(games.make_game(players, bots, content, render_mode, settings))
        self._generator = np.random.default_rng()
        self.render_mode = render_mode
        self.possible_agents = [f"p{seat + 1}" for seat in range(players)]
        self.agents: list[str] = []
        self.observation_spaces = {agent: spaces.observation_space() for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.action_space() for agent in self.possible_agents}

    def observation_space(self, agent: str) -> Space[Observation]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> MultiDiscrete:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        games.refuse_options(options)
        if seed is not None:
            self._generator = np.random.default_rng(seed)
        observations = self._episodes.reset(games.episode_seed(seed, self._generator))
        self.agents = self.possible_agents.copy()
        return dict(zip(self.agents, observations, strict=True)), {agent: {} for agent in self.agents}

    def step(
        self, actions: Mapping[str, Action]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        agents = self.agents
        if set(actions) != set(agents):
            raise ValueError(f"give an action for each of {agents}, not for {list(actions)}")
        observations, rewards, outcome = self._episodes.step([actions[agent] for agent in agents])
        terminated = games.is_terminal(outcome)
        if outcome is not None:
            self.agents = []
        return (
            dict(zip(agents, observations, strict=True)),
            dict(zip(agents, rewards, strict=True)),
            dict.fromkeys(agents, terminated),
            dict.fromkeys(agents, outcome is not None and not terminated),
            {agent: {} if outcome is None else {"outcome": outcome} for agent in agents},
        )

    def render(self) -> None:
        """Draw nothing."""


#: By the name that PettingZoo's own environments have.
parallel_env = ParallelEnv

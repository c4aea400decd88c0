"""The Gymnasium vector environment."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from snapback import _native, games, spaces
from snapback.spaces import Action, Observation


class SoloVectorEnv(games.Uncopyable, VectorEnv[Observation, Action, NDArray[Any]]):
    """Many of :class:`SoloEnv`, stepped together on ``threads`` threads: by default, one for each core.

    The step after an episode's last ignores its action, and begins the next episode.
    """

    metadata = {"render_modes": [], "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        threads: int = 0,
        bots: int = 0,
        content: games.StrPath | None = None,
        render_mode: str | None = None,
        **settings: object,
    ) -> None:
        if num_envs < 1 or threads < 0:
            raise _native.SnapbackError("`num_envs` must be at least 1, and `threads` at least 0")
        self._batch = _native.Batch(games.make_game(1, bots, content, render_mode, settings), threads)
        self.num_envs = num_envs
        self.single_observation_space = spaces.observation_space()
        self.single_action_space = spaces.action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | list[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin an episode in each. With one ``seed``, environment ``i`` gets ``seed + i``."""
        games.refuse_options(options)
        if isinstance(seed, list) and len(seed) != self.num_envs:
            raise ValueError(f"give one seed, or {self.num_envs}")
        super().reset(seed=seed[0] if isinstance(seed, list) else seed)
        places = range(self.num_envs)
        seeds = seed if isinstance(seed, list) else [None if seed is None else seed + i for i in places]
        return self._batch.reset([games.episode_seed(own, self.np_random) for own in seeds]), {}

    def step(
        self, actions: Action
    ) -> tuple[Observation, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        given = np.asarray(actions)
        if given.shape != self.action_space.shape or given.dtype.kind not in "iu":
            raise ValueError(
                f"actions are whole numbers of shape {self.action_space.shape},"
                f" not {given.dtype} of shape {given.shape}"
            )
        observations, rewards, ended = self._batch.step(np.ascontiguousarray(given, np.int64))
        terminated = np.zeros(self.num_envs, np.bool_)
        truncated = np.zeros(self.num_envs, np.bool_)
        info: dict[str, Any] = {}
        for place, outcome in ended:
            terminated[place] = games.is_terminal(outcome)
            truncated[place] = not terminated[place]
            info = self._add_info(info, {"outcome": outcome}, place)
        return observations, rewards, terminated, truncated, info

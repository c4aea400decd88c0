"""The Gymnasium environment."""

from typing import Any

import gymnasium

from snapback import _native, games, spaces
from snapback.spaces import Action, Observation


class SoloEnv(games.Uncopyable, gymnasium.Env[Observation, Action]):
    """One round for one agent, through the real client, link and server. A step is a frame.

    ``bots`` further seats are played by Snapback's own bots. ``content`` is a folder of levels and
    techniques. Every other argument is a setting, as in ``latency_ms=200``.
    """

    metadata = {"render_modes": [], "render_fps": games.FRAMES_A_SECOND}  # noqa: RUF012

    def __init__(
        self,
        bots: int = 0,
        content: games.StrPath | None = None,
        render_mode: str | None = None,
        **settings: object,
    ) -> None:
        self._episodes = _native.Episodes(games.make_game(1, bots, content, render_mode, settings))
        self.observation_space = spaces.observation_space()
        self.action_space = spaces.action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        games.refuse_options(options)
        super().reset(seed=seed)
        return self._episodes.reset(games.episode_seed(seed, self.np_random))[0], {}

    def step(self, action: Action) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        (observation,), (reward,), outcome = self._episodes.step((action,))
        if outcome is None:
            return observation, reward, False, False, {}
        terminated = games.is_terminal(outcome)
        return observation, reward, terminated, not terminated, {"outcome": outcome}

"""Trains a small agent to run and jump, and plots its score against latency, with and without prediction.

Run ``pip install stable-baselines3 matplotlib``, and then ``python train.py FIGURE.svg``.
"""

import sys
from typing import Any

import gymnasium
import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import snapback

KEYS = [(move, jump) for move in (-1, 0, 1) for jump in (False, True)]
FRAMES_A_DECISION = 6
DECISIONS_TO_LEARN = 250_000
LATENCIES_MS = [0, 100, 200, 300, 400, 600]
EPISODES = 30

Sight = NDArray[np.float32]


class Runner(gymnasium.Env[Sight, np.int64]):
    """30 s of the first level. The agent chooses its keys ten times a second, and the gun aims itself."""

    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (4 + 2 * 3 + 7 * 9,), np.float32)
    action_space = gymnasium.spaces.Discrete(len(KEYS))

    def __init__(self, latency_ms: int = 0, prediction: str = "reconcile") -> None:
        self.game = snapback.SoloEnv(duration_s=30, latency_ms=latency_ms, prediction=prediction)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Sight, dict[str, Any]]:
        self.observation, info = self.game.reset(seed=seed)
        return self.see(is_jumping=False), info

    def step(self, action: np.int64) -> tuple[Sight, float, bool, bool, dict[str, Any]]:
        move, jump = KEYS[action]
        present, x, y = self.observation["enemies"][0][:3]
        keys = snapback.action(move=move, jump=jump, fire=present, aim=(x, y))
        rewards = 0.0
        for _ in range(FRAMES_A_DECISION):
            self.observation, reward, terminated, truncated, info = self.game.step(keys)
            rewards += reward
            if terminated or truncated:
                break
        return self.see(jump), rewards, terminated, truncated, info

    def see(self, is_jumping: bool) -> Sight:
        """Return the hero's motion, the way to the nearest enemy and shot, and the tiles around the hero."""
        hero = snapback.named(self.observation, "hero")
        sight = [hero["vx"] / 200, hero["vy"] / 400, hero["grounded"], is_jumping]
        for table in ("enemies", "shots"):
            present, x, y = self.observation[table][0][:3]
            sight += [present, present * (x - hero["x"]) / 200, present * (y - hero["y"]) / 200]
        is_ground = np.pad(self.observation["tiles"] > 0, 8)
        row, column = (int(np.clip(hero[axis], 0, most)) // 16 + 8 for axis, most in [("y", 359), ("x", 639)])
        return np.array([*sight, *is_ground[row - 3 : row + 4, column - 2 : column + 7].flat], np.float32)


def score(model: Any, runner: Runner, seed: int) -> float:
    sight, _ = runner.reset(seed=seed)
    rewards, is_over = 0.0, False
    while not is_over:
        sight, reward, terminated, truncated, _ = runner.step(model.predict(sight)[0])
        rewards += reward
        is_over = terminated or truncated
    return rewards


def main(figure: str) -> None:
    model = PPO("MlpPolicy", make_vec_env(Runner, 16), n_steps=128, batch_size=256, seed=1)
    model.learn(DECISIONS_TO_LEARN)

    plt.figure(figsize=(6, 3.6), layout="constrained")
    for prediction in ("reconcile", "off"):
        runners = [Runner(latency_ms, prediction) for latency_ms in LATENCIES_MS]
        scores = np.array([[score(model, runner, seed) for seed in range(EPISODES)] for runner in runners])
        means = scores.mean(axis=1)
        errors = scores.std(axis=1, ddof=1) / np.sqrt(EPISODES)
        print(prediction, means.round(1))
        plt.errorbar(LATENCIES_MS, means, errors, marker="o", capsize=3, label=f"prediction = {prediction}")
    plt.title(f"Bot data: means and standard errors of {EPISODES} episodes")
    plt.xlabel("Latency (ms)")
    plt.ylabel("Score in 30 s")
    plt.legend()
    plt.savefig(figure, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main(sys.argv[1])

"""Trains a small agent to run the circuit, and plots its score against latency, with and without prediction.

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

KEYS = [snapback.action(move=move, jump=jump) for move in (-1, 0, 1) for jump in (False, True)]
FRAMES_A_DECISION = 6
GATES_A_LAP = 5
DECISIONS_TO_LEARN = 400_000
LATENCIES_MS = [0, 50, 100, 150, 200, 300, 400]
EPISODES = 30

Sight = NDArray[np.float32]


def way_to_gate(observation: snapback.Observation) -> float:
    """Return how far the next gate is. Height that has yet to be gained counts for more."""
    hero, status = snapback.named(observation, "hero"), snapback.named(observation, "status")
    return float(abs(status["gate_x"] - hero["x"]) / 400 + max(hero["y"] - status["gate_y"], 0) / 50)


class Runner(gymnasium.Env[Sight, np.int64]):
    """The circuit for 20 s, with six choices ten times a second. The score is the gates passed."""

    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (6 + GATES_A_LAP,), np.float32)
    action_space = gymnasium.spaces.Discrete(len(KEYS))

    def __init__(self, latency_ms: int = 0, prediction: str = "reconcile") -> None:
        self.game = snapback.SoloEnv(
            level="circuit", duration_s=20, latency_ms=latency_ms, prediction=prediction
        )

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Sight, dict[str, Any]]:
        self.observation, info = self.game.reset(seed=seed)
        return self.see(self.observation, is_jumping=False), info

    def step(self, action: np.int64) -> tuple[Sight, float, bool, bool, dict[str, Any]]:
        before = self.observation
        gates = 0.0
        for _ in range(FRAMES_A_DECISION):
            self.observation, reward, terminated, truncated, info = self.game.step(KEYS[action])
            gates += reward
            if terminated or truncated:
                break
        # Gates are too far apart to be found by chance, so coming nearer is rewarded too.
        hint = 0.0 if gates else way_to_gate(before) - way_to_gate(self.observation)
        sight = self.see(self.observation, is_jumping=bool(action % 2))
        return sight, gates + hint, terminated, truncated, info

    @staticmethod
    def see(observation: snapback.Observation, is_jumping: bool) -> Sight:
        hero = snapback.named(observation, "hero")
        next_gate = int(snapback.named(observation, "status")["score"]) % GATES_A_LAP
        place = [(hero["x"] - 320) / 80, (hero["y"] - 180) / 80]
        motion = [hero["vx"] / 200, hero["vy"] / 400, hero["grounded"], is_jumping]
        return np.array([*place, *motion, *np.eye(GATES_A_LAP)[next_gate]], np.float32)


def score(model: Any, runner: Runner, seed: int) -> float:
    sight, _ = runner.reset(seed=seed)
    is_over = False
    while not is_over:
        sight, _, terminated, truncated, _ = runner.step(model.predict(sight)[0])
        is_over = terminated or truncated
    return float(snapback.named(runner.observation, "status")["score"])


def main(figure: str) -> None:
    model = PPO(
        "MlpPolicy", make_vec_env(Runner, 16), n_steps=128, batch_size=256, gamma=0.95, ent_coef=0.02, seed=1
    )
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
    plt.ylabel("Gates passed in 20 s")
    plt.ylim(bottom=0)
    plt.legend()
    plt.savefig(figure)


if __name__ == "__main__":
    main(sys.argv[1])

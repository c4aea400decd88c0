"""Steps a second of Snapback's environments beside ViZDoom's, on one core, with random actions and resets.

Run ``pip install vizdoom``, and then ``python speed.py``. It needs Linux, to keep itself to one core.
"""

import os
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from itertools import cycle
from typing import Any

import gymnasium
import numpy as np
import vizdoom

import snapback

#: All take turns, so that a busy moment of the machine's falls on each alike.
TURNS = 9
TURN_S = 1.0
#: Chosen beforehand, since a space takes longer to draw one than a step takes.
ACTIONS = 1000

#: Plays on for a moment, and returns how many steps that was.
Stepper = Callable[[], int]


def doom() -> Stepper:
    game = vizdoom.DoomGame()
    game.load_config(os.path.join(vizdoom.scenarios_path, "basic.cfg"))
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    game.set_screen_format(vizdoom.ScreenFormat.GRAY8)
    game.set_window_visible(False)
    game.init()
    actions = cycle(np.random.default_rng(1).integers(2, size=(ACTIONS, 3)).tolist())

    def step() -> int:
        if game.is_episode_finished():
            game.new_episode()
        game.get_state()
        game.make_action(next(actions))
        return 1

    return step


def single(**settings: Any) -> Stepper:
    env = gymnasium.make("snapback/Solo-v0", **settings)
    env.reset(seed=1)
    env.action_space.seed(1)
    actions = cycle([env.action_space.sample() for _ in range(ACTIONS)])

    def step() -> int:
        _, _, terminated, truncated, _ = env.step(next(actions))
        if terminated or truncated:
            env.reset()
        return 1

    return step


def vector(count: int, **settings: Any) -> Stepper:
    envs = snapback.SoloVectorEnv(count, threads=1, **settings)
    envs.reset(seed=1)
    envs.action_space.seed(1)
    actions = cycle([envs.action_space.sample() for _ in range(ACTIONS)])

    def step() -> int:
        envs.step(next(actions))
        return count

    return step


def steps_a_second(step: Stepper) -> float:
    steps = 0
    began = time.perf_counter()
    while (took := time.perf_counter() - began) < TURN_S:
        steps += sum(step() for _ in range(20))
    return steps / took


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    steppers = {
        "ViZDoom, basic, 160 x 120 grey": doom(),
        "one, as it is by default": single(),
        "one, at 200 ms with smoothing": single(latency_ms=200, prediction="smooth"),
        "one, beside a bot": single(bots=1),
        "vector of 16": vector(16),
        "vector of 16, at 200 ms with smoothing": vector(16, latency_ms=200, prediction="smooth"),
        "vector of 160": vector(160),
    }
    turns = [[steps_a_second(step) for step in steppers.values()] for _ in range(TURNS)]
    rates = [statistics.median(rates) for rates in zip(*turns, strict=True)]
    for name, rate in zip(steppers, rates, strict=True):
        print(f"{name:40} {rate:9,.0f} steps a second {rate / rates[0]:5.1f} times ViZDoom")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB")


if __name__ == "__main__":
    # ViZDoom leaves files in the folder that it runs in.
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()

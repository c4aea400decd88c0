"""The Gymnasium and PettingZoo environments."""

import multiprocessing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import parallel_api_test, parallel_seed_test

import snapback

NETCODES = ["server", "lockstep", "rollback", "stream"]


def random_actions(count):
    space = snapback.SoloEnv().action_space
    space.seed(1)
    return [space.sample() for _ in range(count)]


@pytest.mark.parametrize("netcode", NETCODES)
def test_gymnasiums_checker_passes(netcode):
    check_env(gymnasium.make("snapback/Solo-v0", latency_ms=100, netcode=netcode, bots=1).unwrapped)


@pytest.mark.parametrize("netcode", NETCODES)
def test_pettingzoos_checkers_pass(netcode):
    def duel():
        return snapback.parallel_env(players=2, level="duel", latency_ms=100, netcode=netcode, duration_s=5)

    parallel_api_test(duel(), num_cycles=1000)
    parallel_seed_test(duel, num_cycles=1000)


def test_a_seed_repeats_an_episode_and_another_does_not():
    def episode(seed):
        env = snapback.SoloEnv(latency_ms=100, jitter_ms=30, loss_pct=5, bots=1)
        env.reset(seed=seed)
        steps = [env.step(action) for action in random_actions(600)]
        assert all(step[0] in env.observation_space for step in steps)
        return steps

    assert data_equivalence(episode(1), episode(1), exact=True)
    assert not data_equivalence(episode(1), episode(2), exact=True)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_vector_is_its_environments_side_by_side_and_begins_each_again(threads):
    settings = {"latency_ms": 100, "jitter_ms": 20, "duration_s": 2}
    vector = gymnasium.make_vec("snapback/Solo-v0", num_envs=3, threads=threads, **settings)
    vector.reset(seed=5)
    third = snapback.SoloEnv(**settings)
    third.reset(seed=7)
    for action in random_actions(200):
        observations, rewards, _, truncations, infos = vector.step(np.tile(action, (3, 1)))
        observation, reward, _, truncated, _ = third.step(action)
        assert all(np.array_equal(observations[key][2], observation[key]) for key in observation)
        assert (rewards[2], truncations[2]) == (reward, truncated)
        if truncated:
            break
    assert infos["outcome"][2] == "time_up"
    observations, *_ = vector.step(np.tile(action, (3, 1)))
    assert observations["status"][2][snapback.COLUMNS["status"].index("time_left_s")] == 2


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"latncy_ms": 1}, "did you mean `latency_ms`"),
        ({"latency_ms": -1}, "latency_ms"),
        ({"level": "nowhere"}, "nowhere"),
        ({"render_mode": "human"}, "draws nothing"),
    ],
)
def test_a_wrong_setting_is_refused(settings, words):
    with pytest.raises(snapback.SnapbackError, match=words):
        snapback.SoloEnv(**settings)


@pytest.mark.parametrize("action", [[1, 2], [3, 0, 0, 0, 0, 0, 0, 0, 0], np.full(9, 0.5), None])
def test_a_wrong_action_is_refused(action):
    env = snapback.SoloEnv()
    env.reset()
    with pytest.raises(ValueError, match="an action"):
        env.step(action)


def test_a_vector_steps_in_a_fork():
    vector = snapback.SoloVectorEnv(2, threads=2)
    vector.reset(seed=1)
    child = multiprocessing.get_context("fork").Process(
        target=vector.step, args=[vector.action_space.sample()]
    )
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def test_a_setting_among_the_options_of_reset_is_refused():
    with pytest.raises(snapback.SnapbackError, match="no options"):
        snapback.SoloEnv().reset(options={"latency_ms": 300})

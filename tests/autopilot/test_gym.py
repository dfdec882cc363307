import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from autopilot.preprocessing.errors import InputError


def make(**options):
    return gymnasium.make("autopilot.gym:Autopilot-v0", **options)


def play(env, act, **start):
    """Returns the rewards' sum, and the end."""
    _, info = env.reset(seed=0, options=start)
    total, terminated, truncated = 0, False, False
    while not (terminated or truncated):
        _, reward, terminated, truncated, info = env.step(act(info))
        total += reward
    return total, "truncated" if truncated else "departed" if info["departed"] else "finished"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"circuit": 4, "perturb": "snow", "delay_ms": 70}])
def test_it_passes_the_checker(options):
    check_env(make(render_mode="rgb_array", **options).unwrapped)


def test_an_episode_ends_with_a_lap_a_departure_or_a_stall():
    env = make(circuit=0, speed_mph=30)
    lap_m, end = play(env, lambda info: info["expert_action"], along_m=200)
    assert (450 < lap_m < 600, end) == (True, "finished")
    gained_m, end = play(env, lambda _: np.float32([1, 1]))
    assert (0 < gained_m < 10, end) == (True, "departed")
    assert play(env, lambda _: np.float32([0, 0])) == (0, "truncated")


def test_with_no_circuit_the_seed_picks_one():
    env = make(circuit=None)
    first, other, again = (env.reset(seed=seed)[0]["frame"] for seed in (1, 2, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_mistakes_are_named():
    env = make(circuit=0)
    with pytest.raises(InputError, match="along_m, offset_m"):
        env.reset(options={"along": 3})
    env.reset()
    with pytest.raises(InputError, match="two numbers"):
        env.unwrapped.step(np.float32([np.nan, 0]))

import itertools

import numpy as np
import pytest

from autopilot.evaluation.conditions import Conditions, weathers_of
from autopilot.evaluation.weather import EFFECTS
from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA
from autopilot.worlds.circuits.circuit import open_circuit
from autopilot.worlds.circuits.placing import Place, pose_at
from autopilot.worlds.views import View


@pytest.fixture(scope="module")
def view():
    circuit = open_circuit("lake")
    frame, nearness = circuit.renderer.render(pose_at(circuit.road, Place(40)))
    frame.flags.writeable = nearness.flags.writeable = False
    return View(frame, nearness, travelled_m=40, time_s=5)


def weather(words, seed=0):
    return Conditions(*weathers_of(words), seed).perturbation(SIMULATOR_CAMERA)


def change(view, words):
    return np.abs(weather(words)(view) - view.frame.astype(float))


@pytest.mark.parametrize("name", EFFECTS)
def test_each_strength_changes_the_frame_more(view, name):
    changes = [change(view, f"{name}:{strength}").mean() for strength in range(1, 6)]
    assert all(1 < milder < worse for milder, worse in itertools.pairwise(changes))


@pytest.mark.parametrize("name", sorted(EFFECTS.keys() - {"fog", "blur"}))
def test_the_seed_and_the_moment_alone_decide_what_is_drawn(view, name):
    used, later = weather(name), view._replace(travelled_m=60, time_s=7)
    moved = used(later)
    assert np.array_equal(used(view), weather(name)(view))
    assert not np.array_equal(used(view), weather(name, seed=1)(view))
    assert np.array_equal(moved, used(view)) == (name == "dirt")


def test_fog_hides_what_is_far_and_headlights_show_what_is_near(view):
    near, far = np.s_[120:130, 140:180], np.s_[68:74, 140:180]
    assert change(view, "fog")[far].mean() > 2 * change(view, "fog")[near].mean()
    lit = weather("night:4")(view) / view.frame.clip(1)
    assert lit[near].mean() > 2 * lit[far].mean()


def test_the_words_for_a_sweep():
    names = [
        each.name for each in weathers_of(["none", "Fog", "rain:1-2,5", "fog:3", "snow:1+dirt"])
    ]
    assert names == ["none", "fog:3", "rain:1", "rain:2", "rain:5", "snow:1+dirt:3"]

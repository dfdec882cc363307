"""What a recording may say beside its log: which rows to use, true poses and expert labels."""

from dataclasses import replace

import numpy as np
import pytest

from autopilot.model.policy import FunctionPolicy
from autopilot.model.recipes import RECIPES
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.preprocessing.samples.paths import PathsAhead
from autopilot.preprocessing.samples.sampler import Sampler
from autopilot.worlds.replay import Replay
from tests.support.data import write_recording


@pytest.fixture
def bend(tmp_path):
    return read_recording(write_recording(tmp_path, ["0.2,1,0,20"] * 100))


def draw(recording, name):
    recipe, rng = RECIPES[name], np.random.default_rng(0)
    return Sampler([recording], recipe.transform, recipe.augmentation, rng).batch(200)


def test_masked_rows_are_neither_drawn_nor_driven_but_their_path_serves_the_others(bend):
    usable = np.arange(100) // 10 != 5
    masked = bend.masked(usable)
    for name in ("default", "baseline"):
        assert usable[draw(masked, name).rows].all()
    assert PathsAhead.of(masked).known[49]
    assert not PathsAhead.of(bend.take(usable)).known[49]
    steps = list(Replay(masked, lambda *_: np.zeros(1)).drive(FunctionPolicy(lambda _: 0.2)))
    assert [step.truth.row for step in steps] == np.flatnonzero(usable).tolist()
    assert [step.truth.row for step in steps if step.truth.fresh_start] == [0, 60]


def test_an_experts_label_is_learned_in_place_of_what_was_driven(bend):
    labelled = replace(bend, expert_steering=np.where(np.arange(100) < 50, -0.3, np.nan))
    batch = draw(labelled, "baseline")
    assert batch.steering == pytest.approx(np.where(batch.rows < 50, -0.3, 0.2))
    assert PathsAhead.of(labelled).steering[[10, 60]] == pytest.approx([-0.3, 0.2], abs=0.01)


def test_true_poses_take_the_place_of_dead_reckoning(bend):
    along_m, yaw_rad = np.arange(100) * 0.9, 0.7
    straight = [5 + along_m * np.sin(yaw_rad), along_m * np.cos(yaw_rad), np.full(100, yaw_rad)]
    posed = replace(bend, true_pose=np.column_stack(straight))
    assert posed.route(range(100)).ahead_m == pytest.approx(along_m)
    assert PathsAhead.of(posed).steering == pytest.approx(0, abs=1e-6)

from dataclasses import replace

import numpy as np
import pytest

from autopilot.model.ablation import PARTS, without
from autopilot.model.recipes import RECIPES
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.preprocessing.samples.sampler import Sampler
from tests.support.data import write_recording

DEFAULT = RECIPES["default"]
_ELSEWHERE = "mistakes", "balancing", "gain", "steadiness", "all"
_IN_THE_BATCHES = [part for part in PARTS if part not in _ELSEWHERE]


def first_batch(recording, parts, size=32):
    recipe = without(DEFAULT, parts)
    rng = np.random.default_rng(0)
    return Sampler([recording], recipe.transform, recipe.augmentation, rng).batch(size)


def test_each_part_changes_the_batches_in_a_way_of_its_own(lap):
    recording = read_recording(lap)
    choices = [[], *([part] for part in _IN_THE_BATCHES)]
    assert len({first_batch(recording, each).images.tobytes() for each in choices}) == len(choices)


@pytest.mark.parametrize("parts", [[*_IN_THE_BATCHES, "balancing"], ["all"]])
def test_with_every_part_off_the_recorded_frames_are_left(lap, parts):
    recording = read_recording(lap)
    batch = first_batch(recording, parts)
    frames = np.stack([DEFAULT.transform.shrink(recording.frame(row)) for row in batch.rows])
    assert np.abs(batch.images - frames.astype(float)).mean() < 0.08 * frames.std()
    assert np.corrcoef(batch.steering, recording.steering[batch.rows])[0, 1] > 0.8


def test_without_flipping_a_right_bend_stays_one(tmp_path):
    recording = read_recording(write_recording(tmp_path, ["0.9,1,0,9"] * 99))
    assert first_batch(recording, ["flip", "viewpoints"]).steering.min() > 0
    assert first_batch(recording, ["viewpoints"]).steering.min() < 0


@pytest.mark.parametrize(("part", "setting"), [("gain", "bend_gain"), ("steadiness", "steadiness")])
def test_a_part_of_the_loss_leaves_the_rest_of_the_recipe_as_it_is(part, setting):
    assert without(DEFAULT, [part]) == replace(DEFAULT, **{setting: 0}) != DEFAULT


def test_a_recording_alone_has_its_rare_bends_drawn_more_often(tmp_path):
    recording = read_recording(write_recording(tmp_path, ["0,1,0,20"] * 380 + ["0.5,1,0,20"] * 20))

    def share_in_the_bend(*parts):
        return (first_batch(recording, parts, size=1000).rows > 370).mean()

    assert share_in_the_bend("circuits") > 2 * share_in_the_bend("circuits", "balancing")

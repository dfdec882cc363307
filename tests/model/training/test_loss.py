from dataclasses import replace

import numpy as np
import pytest

from autopilot.model.adapting import for_own_network
from autopilot.model.policy import with_gain
from autopilot.model.recipes import RECIPES
from autopilot.model.training.loss import steering_error_and_loss
from autopilot.preprocessing.samples.batch import Twins

OUTPUTS = np.linspace(-1.5, 1.5, 61, dtype=np.float32)


def best_output(labels, **settings):
    recipe, labels = replace(for_own_network(RECIPES["default"]), **settings), np.float32(labels)
    losses = [
        steering_error_and_loss(recipe, each, labels, None, None, None)[1] for each in OUTPUTS
    ]
    return OUTPUTS[np.argmin(losses)]


@pytest.mark.parametrize(("label", "output"), [(0.5, 1.0), (-0.5, -1.0), (0, 0)])
def test_the_best_output_has_the_gain(label, output):
    assert best_output([label], bend_gain=2) == output == with_gain(np.float32(label), 2)


def test_one_view_that_misleads_hardly_moves_the_steering():
    labels = [0.5, 0.5, 0.5, -0.9]
    assert best_output(labels, bend_gain=0) == pytest.approx(0.45)
    assert best_output(labels, bend_gain=0, huber_delta=None) == pytest.approx(0.15)


def road_loss(offsets_m, twins=(1, 0), share_pose=False):
    """For two views whose labels put the car 1 m apart, and say nothing else."""
    wanted, given = np.full((2, 15), np.nan, np.float32), np.ones((2, 15), np.float32)
    wanted[:, 0], given[:, 0] = (0, 1), offsets_m
    straight = np.zeros(2, np.float32)
    outputs = [straight, given]
    labels = straight, None, wanted, Twins(np.array(twins, np.int64), np.full(2, share_pose))
    _, loss = steering_error_and_loss(RECIPES["default"], outputs, *labels)
    return float(loss)


def test_a_driver_who_was_off_centre_hardly_counts_against_the_road_ahead():
    assert road_loss((0, 1)) == pytest.approx(0, abs=1e-7)
    both_moved, blind_to_the_move = (0.5, 1.5), (0.5, 0.5)
    assert road_loss(both_moved) < road_loss(blind_to_the_move) / 10
    assert road_loss(both_moved, twins=(0, 1)) == road_loss(blind_to_the_move, twins=(0, 1))


def test_twins_with_one_pose_teach_nothing_of_the_offset():
    assert road_loss((2, -2), share_pose=True) == pytest.approx(0, abs=1e-7)


def steering_loss(steered, labels, share_pose):
    recipe = replace(for_own_network(RECIPES["default"]), bend_gain=0)
    twins = Twins(np.array([1, 0], np.int64), np.full(2, share_pose))
    arrays = np.float32(steered), np.float32(labels)
    return float(steering_error_and_loss(recipe, *arrays, None, None, twins)[1])


def test_an_error_that_changes_between_frames_costs_more_than_a_steady_one():
    steady, jittery = (steering_loss(each, (0, 0), True) for each in ((0.03, 0.03), (0.03, -0.03)))
    assert jittery > 3 * steady
    assert steering_loss((0.03, -0.03), (0, 0), False) == pytest.approx(steady, rel=1e-3)


def test_turning_in_with_the_driver_is_no_jitter():
    assert steering_loss((0, 0.2), (0, 0.2), True) == pytest.approx(0, abs=1e-7)

"""Stop and Go, through the pilot."""

import numpy as np
import pytest

from autopilot.preprocessing.geometry.car import MPS_PER_MPH, PHYSICS_STEP_S
from tests.support.driving import Drive


def assert_stops_for_good(drive):
    speeds_mps = drive.run(15)
    at_rest = np.flatnonzero(speeds_mps < 0.05)[0]
    assert at_rest * PHYSICS_STEP_S < 9
    assert not speeds_mps[at_rest + 5 :].any()
    assert drive.car.throttle == 0


@pytest.mark.parametrize("slope", [-0.3, -0.1, 0, 0.03, 0.3])
@pytest.mark.parametrize("speed_mph", [4, 9, 30])
@pytest.mark.parametrize(("rate", "paired"), [(10, False), (30, True), (120, False)])
def test_stop_holds_on_any_slope_and_go_pulls_away(slope, speed_mph, rate, paired):
    drive = Drive(slope, speed_mph, rate, paired)
    drive.run(10)
    drive.cruise.stopped = True
    assert_stops_for_good(drive)
    drive.cruise.stopped = False
    speeds_mps = drive.run(15)
    assert speeds_mps.cumsum().min() * PHYSICS_STEP_S > -0.3
    assert speeds_mps[-1] / MPS_PER_MPH > speed_mph - 1


@pytest.mark.parametrize("slope", [-0.3, 0.3])
@pytest.mark.parametrize("fault", [("frame", None), ("steering", "nan"), ("steering", "raises")])
def test_a_bad_frame_or_a_failing_model_stops_it_too(slope, fault):
    drive = Drive(slope, 20)
    drive.run(8)
    setattr(drive, *fault)
    assert_stops_for_good(drive)


def test_a_car_at_rest_on_the_flat_is_left_there():
    drive = Drive(0, 20)
    drive.cruise.stopped = True
    assert not drive.run(5).any()


@pytest.mark.parametrize("slope", [-0.3, -0.005, 0.005, 0.3])
def test_a_car_that_starts_to_roll_while_stopped_is_caught(slope):
    drive = Drive(slope, 20)
    drive.cruise.stopped = True
    assert drive.run(12).cumsum().min() * PHYSICS_STEP_S > -0.5
    assert not drive.run(5).any()

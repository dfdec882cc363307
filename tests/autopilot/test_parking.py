"""Stop and Go, through the pilot, with commands that arrive late and at uneven times."""

from collections import deque

import numpy as np
import pytest

from autopilot.pilot import Cruise, Pilot, Telemetry
from autopilot.simulator.practice.vehicle import Vehicle
from model.driver import Driver
from preprocessing.geometry.car import MPS_PER_MPH, PHYSICS_STEP_S
from preprocessing.transform import Transform

FRAME = np.zeros((1, 1, 3), np.uint8)


class Drive:
    def __init__(self, slope, speed_mph, rate=30, paired=False):
        self.car, self.cruise = Vehicle(), Cruise(speed_mph * MPS_PER_MPH)
        self.frame, self.steering = FRAME, "0"
        self._slope, self._rate, self._paired = slope, rate, paired
        self._now_s = self._next_s = 0.0
        self._rng, self._in_flight = np.random.default_rng(0), deque([0.0])
        driver = Driver(Transform(rows=(0, 1), size=(1, 1)), lambda _: float(self.steering))
        self._pilot = Pilot(driver, self.cruise, lambda: self._next_s)

    def run(self, seconds):
        """Signed speeds in m/s."""
        speeds_mps = []
        for _ in range(round(seconds / PHYSICS_STEP_S)):
            while self._next_s <= self._now_s:
                problem = None if self.frame is FRAME else "a bad frame"
                telemetry = Telemetry(self.frame, abs(self.car.velocity_mps), problem=problem)
                commands = [self._pilot.drive(telemetry) for _ in range(1 + self._paired)]
                self._in_flight.append(commands[-1].throttle)
                self.car.throttle = self._in_flight.popleft()
                self._next_s += self._rng.uniform(0.8, 1.2) / self._rate
            self.car.step(self._slope)
            self._now_s += PHYSICS_STEP_S
            speeds_mps.append(self.car.velocity_mps)
        return np.array(speeds_mps)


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

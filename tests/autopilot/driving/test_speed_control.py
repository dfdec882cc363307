from collections import deque

import numpy as np
import pytest

from autopilot.driving.pilot import Cruise, Pilot, Telemetry
from autopilot.driving.speed_control import SpeedController
from autopilot.model.policy import FunctionPolicy
from autopilot.preprocessing.geometry.car import MPS_PER_MPH, PHYSICS_STEP_S
from autopilot.worlds.circuits.vehicle import Vehicle


def drive(target_mph, *, seconds=25, rate=30, slope=0.0, car=None, paired=False, blocked=None):
    """Signed speeds in mph. Each command arrives one message late, as with two in flight."""
    car, controller = car or Vehicle(), SpeedController()
    in_flight, speeds_mph, next_s = deque([0.0]), [], 0.0
    for now_s in np.arange(0, seconds, PHYSICS_STEP_S):
        while next_s <= now_s:
            for extra_s in (0, 1e-4) if paired else (0,):
                throttle = controller.throttle(
                    abs(car.velocity_mps), target_mph * MPS_PER_MPH, next_s + extra_s
                )
            in_flight.append(throttle)
            car.throttle = in_flight.popleft()
            next_s += 1 / rate
        car.step(slope)
        if blocked:
            blocked(car)
        speeds_mph.append(car.velocity_mps / MPS_PER_MPH)
    return np.array(speeds_mph)


@pytest.mark.parametrize("target_mph", [9, 20, 28])
@pytest.mark.parametrize("slope", [-0.1, 0, 0.1])
@pytest.mark.parametrize("rate", [10, 30, 120])
@pytest.mark.parametrize("paired", [False, True])
def test_it_reaches_and_holds_the_set_speed(target_mph, slope, rate, paired):
    speeds_mph = drive(target_mph, slope=slope, rate=rate, paired=paired)
    assert speeds_mph.max() < target_mph + 1
    assert speeds_mph[round(8 / PHYSICS_STEP_S) :] == pytest.approx(target_mph, abs=0.5)


def test_a_pair_of_frames_gets_nearly_one_throttle():
    controller = SpeedController()
    throttles = [
        controller.throttle(*each) for each in ((8.5, 9, 0), (8.5, 9, 0.1), (8.55, 9, 0.10001))
    ]
    assert throttles[2] == pytest.approx(throttles[1], abs=0.05)


@pytest.mark.parametrize("start_mph", [-3, -12, -28])
@pytest.mark.parametrize("target_mph", [0, 4, 9, 20])
def test_it_never_runs_away_in_reverse(start_mph, target_mph):
    speeds_mph = drive(target_mph, car=Vehicle(velocity_mps=start_mph * MPS_PER_MPH))
    assert speeds_mph.min() > start_mph - 3
    assert speeds_mph[-1] == pytest.approx(target_mph, abs=0.7)
    assert speeds_mph[round(15 / PHYSICS_STEP_S) :].min() > -1.5


@pytest.mark.parametrize("rate", [10, 30, 120])
@pytest.mark.parametrize("start_mph", [-3, 0])
def test_a_slow_car_pulls_away_up_the_steepest_hill(rate, start_mph):
    speeds_mph = drive(3, rate=rate, slope=0.3, car=Vehicle(velocity_mps=start_mph * MPS_PER_MPH))
    assert speeds_mph[-1] == pytest.approx(3, abs=0.5)


@pytest.mark.parametrize("rate", [10, 30, 120])
def test_stopping_does_not_turn_into_reversing(rate):
    speeds_mph = drive(0, rate=rate, car=Vehicle(velocity_mps=9), seconds=8)
    assert speeds_mph.min() > -0.5
    assert abs(speeds_mph[-1]) < 0.5


def test_it_frees_a_car_whose_brake_is_latched():
    assert drive(9, car=Vehicle(held_brake=1.0), seconds=10)[-1] == pytest.approx(9, abs=0.5)


def test_it_backs_off_a_wall_and_has_not_wound_up_meanwhile():
    has_backed = []

    def wall(car):
        if car.velocity_mps < -0.8:
            has_backed.append(True)
        if not has_backed:
            car.velocity_mps = min(car.velocity_mps, 0)

    speeds_mph = drive(9, blocked=wall)
    assert speeds_mph.min() > -5
    assert speeds_mph.max() < 10
    assert speeds_mph[-1] == pytest.approx(9, abs=0.5)


def test_the_pilot_slows_in_bends():
    def command(steering):
        pilot = Pilot(FunctionPolicy(lambda _: steering), Cruise(9), clock=lambda: 0)
        return pilot.drive(Telemetry(np.zeros((160, 320, 3), np.uint8), 8.0))

    assert command(0).target_mps == 9
    assert command(0).throttle > command(-0.3).throttle > command(0.8).throttle
    assert command(7).steering == 1

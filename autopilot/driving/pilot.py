"""The one pilot: telemetry in, command out. Unity, the replay and the circuits share it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from autopilot.driving.speed_control import SpeedController
from autopilot.driving.speed_plan import eased_to_grip, speed_for_road, speed_for_steering
from autopilot.model.policy import ROAD_AHEAD, Policy, with_gain
from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.geometry.lanes import describe_lane
from autopilot.preprocessing.geometry.road_ahead import RoadAhead
from autopilot.preprocessing.inputs import Readings
from autopilot.preprocessing.recordings.log_numbers import Controls

Clock = Callable[[], float]
DEFAULT_SPEED_MPH = 20.0
TOP_SPEED_MPH = 30.0
_LANE_GAIN = 1.25  # The road ahead hedges toward straight, as the steering would without its gain.


@dataclass(frozen=True)
class Telemetry:
    """What the car reports. If the frame or the speed is None, `problem` says why."""

    frame: Pixels | None
    speed_mps: float | None
    steering: float = 0.0
    throttle: float = 0.0
    jpeg: bytes = b""
    problem: str | None = None
    brake: float | None = None  # Known only in a replay, where the pedals are the recorded ones.


@dataclass(frozen=True)
class Command:
    steering: float
    throttle: float
    target_mps: float = 0.0
    problem: str | None = None

    def logged_at(self, speed_mps: float) -> Controls:
        pedals = max(0.0, self.throttle), max(0.0, -self.throttle)
        return Controls(self.steering, *pedals, speed_mps / MPS_PER_MPH)


@dataclass
class Cruise:
    """What the user wants of every car. It may change while they drive."""

    speed_mps: float = DEFAULT_SPEED_MPH * MPS_PER_MPH
    stopped: bool = False
    coasting: bool = False  # No pedal at all.
    lane: str | None = None  # None keeps to the line that the model learned.


def manner(speed_mph: float, lane: str | None) -> str:
    """Such as "at 20 mph, in the right lane"."""
    return f"at {speed_mph:g} mph" + (f", in {describe_lane(lane)}" if lane else "")


def check_speed(speed_mph: float | None) -> None:
    if speed_mph is not None and not 1 <= speed_mph <= TOP_SPEED_MPH:
        raise InputError(f"The speed must be 1 to {TOP_SPEED_MPH:g} mph, not {speed_mph}.")


class Pilot:
    """Drives one car. A forgiving pilot stops it when the policy fails, and does not raise."""

    def __init__(
        self, policy: Policy, cruise: Cruise, clock: Clock, *, forgiving: bool = True
    ) -> None:
        self._policy, self._cruise, self._clock, self._forgiving = policy, cruise, clock, forgiving
        self.reset()

    def reset(self) -> None:
        """Forget the past, as when a person has had the wheel."""
        self._speed_controller = SpeedController()
        self._brake = 0.0  # The simulator does not report it.

    def drive(self, telemetry: Telemetry) -> Command:
        problem, road = telemetry.problem, None
        steering = telemetry.steering  # When blind, hold the wheel where it is.
        if telemetry.frame is not None:
            brake = self._brake if telemetry.brake is None else telemetry.brake
            readings = Readings(telemetry.speed_mps or 0.0, telemetry.throttle, brake)
            try:
                predicted, road = self._read(telemetry.frame, readings)
            except Exception as error:  # Without a reply, the car would keep its throttle for ever.
                if not self._forgiving:
                    raise
                problem = f"the model failed: {error}"
            else:
                if math.isfinite(predicted):
                    steering = min(max(predicted, -1.0), 1.0)
                else:
                    problem = f"the model's steering is {predicted}"
        # Braking at an unknown speed might reverse.
        if telemetry.speed_mps is None or self._cruise.coasting:
            return Command(steering, 0.0, 0.0, problem)
        target_mps = 0.0 if problem or self._cruise.stopped else self._speed_for(steering, road)
        throttle = self._speed_controller.throttle(telemetry.speed_mps, target_mps, self._clock())
        self._brake = max(-throttle, 0.0)
        if road:
            steering = eased_to_grip(steering, telemetry.speed_mps)
        return Command(steering, throttle, target_mps, problem)

    def _read(self, frame: Pixels, readings: Readings) -> tuple[float, RoadAhead | None]:
        steering, outputs = self._policy.predict(frame, readings)
        if ROAD_AHEAD not in outputs or not np.isfinite(outputs[ROAD_AHEAD]).all():
            return steering, None
        road, lane = RoadAhead(outputs[ROAD_AHEAD]), self._cruise.lane
        return float(with_gain(road.steering(lane), _LANE_GAIN)) if lane else steering, road

    def _speed_for(self, steering: float, road: RoadAhead | None) -> float:
        if road:
            return speed_for_road(road, steering, self._cruise.speed_mps)
        return speed_for_steering(steering, self._cruise.speed_mps)

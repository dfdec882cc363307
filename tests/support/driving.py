"""A pilot and a car on an endless slope, with commands that arrive late and at uneven times."""

from collections import deque

import numpy as np

from autopilot.driving.pilot import Cruise, Pilot, Telemetry
from autopilot.model.policy import Driver
from autopilot.preprocessing.geometry.car import MPS_PER_MPH, PHYSICS_STEP_S
from autopilot.preprocessing.transform import Transform
from autopilot.worlds.practice.vehicle import Vehicle

FRAME = np.zeros((1, 1, 3), np.uint8)


class Drive:
    def __init__(self, slope, speed_mph, rate=30, paired=False, seed=0):
        self.car, self.cruise = Vehicle(), Cruise(speed_mph * MPS_PER_MPH)
        self.frame, self.steering = FRAME, "0"
        self._slope, self._rate, self._paired = slope, rate, paired
        self._now_s = self._next_s = 0.0
        self._rng, self._in_flight = np.random.default_rng(seed), deque([0.0])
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

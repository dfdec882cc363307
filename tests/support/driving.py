"""A pilot and a car on an endless slope, with commands that arrive late and at uneven times."""

import math
from collections import deque

import numpy as np

from autopilot.driving.pilot import Cruise, Pilot, Telemetry
from autopilot.model.policy import FunctionPolicy
from autopilot.preprocessing.geometry.car import MPS_PER_MPH, PHYSICS_STEP_S
from autopilot.worlds.circuits.vehicle import Vehicle
from autopilot.worlds.rollout import rollout

FRAME = np.zeros((1, 1, 3), np.uint8)


class Drive:
    """A world whose truth is the signed speed in m/s at each step of the physics."""

    def __init__(self, slope, speed_mph, rate=30, paired=False, seed=0):
        self.cruise, self.frame, self.steering = Cruise(speed_mph * MPS_PER_MPH), FRAME, "0"
        self._slope, self._rate, self._paired, self._seed = slope, rate, paired, seed
        policy = FunctionPolicy(lambda _: float(self.steering))
        self._steps, self._speeds_mps = rollout(self, Pilot(policy, self.cruise, self.clock)), []

    def run(self, seconds):
        count = round(seconds / PHYSICS_STEP_S)
        while len(self._speeds_mps) < count:
            self._speeds_mps += next(self._steps).truth
        speeds_mps, self._speeds_mps = self._speeds_mps[:count], self._speeds_mps[count:]
        return np.array(speeds_mps)

    def clock(self):
        return self._frame_s

    def reset(self):
        self.car, self._in_flight = Vehicle(), deque([0.0])
        self._frame_s, self._ticks, self._is_repeat = 0.0, 0, False
        self._rng = np.random.default_rng(self._seed)

    def observe(self):
        problem = None if self.frame is FRAME else "a bad frame"
        return Telemetry(self.frame, abs(self.car.velocity_mps), problem=problem)

    def step(self, command):
        self._is_repeat = self._paired and not self._is_repeat
        if self._is_repeat:  # The same frame comes again at once.
            return []
        self._in_flight.append(command.throttle)
        self.car.throttle = self._in_flight.popleft()
        self._frame_s += self._rng.uniform(0.8, 1.2) / self._rate
        speeds_mps = []
        while self._ticks < math.ceil(self._frame_s / PHYSICS_STEP_S):
            self.car.step(self._slope)
            self._ticks += 1
            speeds_mps.append(self.car.velocity_mps)
        return speeds_mps

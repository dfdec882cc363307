"""Stops the car and holds it on any slope, which only a latched brake can do.

The simulator has no brake under 5 mph: there the pedal is a weak reverse gear, and pressing it
clears the brake. But a brake that is let go in the very step in which the car falls through 5 mph
stays on, and beats the throttle. So the car is brought to a speed from which braking should end in
that step, again and again until it latches.
"""

import math
from collections import deque

import numpy as np

from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.geometry.car import (
    BRAKE_REVERSES_BELOW_MPS,
    DRIVE_MPS2,
    PHYSICS_STEP_S,
    REVERSE_MPS2,
)

_AT_REST_MPS, _ROLLING_MPS, _ROLLED_M = 0.05, 0.15, 0.2
_SETTLED_S = 0.4
_TOO_SLOW_TO_AIM_MPS, _TOO_FAST_TO_AIM_MPS = 1.0, 1.5  # The second counts from 5 mph.
_DITHER_MPS = 0.06  # Without it, a slightly wrong fit would miss in the same way for ever.
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2
_NEAR_ENOUGH = 0.1
_MEMORY_S = 1.5
_SUBSTEPS = 6


class _CarFit:
    """Which delay, slope and grip best explain how the speed has answered the pedal."""

    def __init__(self, pedal: float, now_s: float) -> None:
        grid = np.meshgrid(np.arange(0, 0.35, 0.02), np.arange(-3.5, 3.6, 0.25), np.arange(4, 11.0))
        self._cars = np.reshape(grid, (3, -1))
        delay_s, pull_mps2, grip_mps2 = self._cars
        # Until there is evidence: a prompt car on the flat, with the grip that real logs show.
        self._misfit = 1e-5 * (10 * abs(delay_s - 0.06) + abs(pull_mps2) + abs(grip_mps2 - 6.5))
        self._sent = deque([(now_s, pedal)], maxlen=32)

    @property
    def best(self) -> Floats:
        """Its delay in seconds, the slope's pull and the tyres' grip in m/s2."""
        return self._cars[:, self._misfit.argmin()]

    def send(self, pedal: float, now_s: float) -> None:
        self._sent.append((now_s, pedal))

    def observe(self, before_mps: float, speed_mps: float, step_s: float, now_s: float) -> None:
        expected_mps = self._advance(self._cars, before_mps, now_s - step_s, step_s)
        self._misfit = self._misfit * np.exp(-step_s / _MEMORY_S) + (expected_mps - speed_mps) ** 2

    def coming_mps(self, speed_mps: float, now_s: float) -> float:
        """The speed by the time that the next pedal takes effect."""
        return float(self._advance(self.best, speed_mps, now_s, self.best[0]))

    def _advance(self, cars: Floats, start_mps: float, start_s: float, duration_s: float) -> Floats:
        delay_s, pull_mps2, grip_mps2 = cars
        sent_s, pedals = np.array(self._sent).T
        speed_mps, substep_s = np.full_like(delay_s, start_mps), duration_s / _SUBSTEPS
        for time_s in start_s + (np.arange(_SUBSTEPS) + 0.5) * substep_s:
            pedal = pedals[np.searchsorted(sent_s[1:], time_s - delay_s)]
            slowing_mps2 = np.where(speed_mps > BRAKE_REVERSES_BELOW_MPS, grip_mps2, REVERSE_MPS2)
            push_mps2 = pedal * np.where(pedal < 0, slowing_mps2, DRIVE_MPS2)
            speed_mps = speed_mps + (push_mps2 + pull_mps2) * substep_s
        return np.asarray(speed_mps)


class Parking:
    """One stop. A car that is at rest already is left alone for as long as it stays so."""

    def __init__(self, pedal: float, speed_mps: float, now_s: float) -> None:
        """`pedal` is the last one that the car was sent."""
        self._fit = _CarFit(pedal, now_s)
        self._pedal, self._speed_mps = -1.0, speed_mps
        self._decided_s = self._outcome_seen_s = -math.inf
        self._usual_step_s = self._still_s = self._rolled_m = 0.0
        self._tries = 0
        self._is_lined_up = self._is_resting = False
        self._expects_rest = speed_mps < _AT_REST_MPS

    def throttle(self, speed_mps: float, now_s: float) -> float:
        step_s = now_s - self._decided_s
        if step_s < PHYSICS_STEP_S:  # The car might never feel it, as between a pair of frames.
            return self._pedal
        if step_s > _MEMORY_S:
            step_s = 0.0
        self._usual_step_s += (step_s - self._usual_step_s) / (4 if self._usual_step_s else 1)
        if min(speed_mps, self._speed_mps) > _TOO_SLOW_TO_AIM_MPS:
            self._fit.observe(self._speed_mps, speed_mps, step_s, now_s)
        self._watch_for_rest(speed_mps, step_s)
        self._pedal = 0.0 if self._is_resting else self._try_to_latch(speed_mps, now_s)
        self._fit.send(self._pedal, now_s)
        self._decided_s, self._speed_mps = now_s, speed_mps
        return self._pedal

    def _watch_for_rest(self, speed_mps: float, step_s: float) -> None:
        """A car that only passes through zero, on its way from backwards, is not at rest."""
        is_still = speed_mps < _AT_REST_MPS
        self._still_s = self._still_s + step_s if is_still else 0.0
        if not self._is_resting:
            self._is_resting = is_still and (self._expects_rest or self._still_s > _SETTLED_S)
            return
        self._rolled_m += speed_mps * step_s
        if speed_mps > _ROLLING_MPS or self._rolled_m > _ROLLED_M:
            self._is_resting = self._expects_rest = False
            self._still_s = self._rolled_m = 0.0

    def _try_to_latch(self, speed_mps: float, now_s: float) -> float:
        was_lined_up, self._is_lined_up = self._is_lined_up, False
        if speed_mps < _TOO_SLOW_TO_AIM_MPS:
            return 1.0
        step_s = self._usual_step_s or PHYSICS_STEP_S
        delay_s, pull_mps2, grip_mps2 = self._fit.best
        fall_mps2 = max(grip_mps2 - pull_mps2, 1)
        aim_mps = BRAKE_REVERSES_BELOW_MPS - fall_mps2 * PHYSICS_STEP_S / 2
        excess_mps = self._fit.coming_mps(speed_mps, now_s) - aim_mps
        fall_per_message_mps = fall_mps2 * step_s
        if self._pedal < 0:
            if excess_mps > fall_per_message_mps / 2:
                return -1.0
            self._tries += 1
            self._expects_rest = True
            self._outcome_seen_s = now_s + delay_s + step_s / 2
        # Braking again before the outcome is seen would clear a brake that has just latched.
        is_falling_through = speed_mps < min(self._speed_mps, BRAKE_REVERSES_BELOW_MPS)
        has_missed = now_s > self._outcome_seen_s and not is_falling_through
        if has_missed and (was_lined_up or excess_mps > _TOO_FAST_TO_AIM_MPS):
            return -1.0
        # Line up: top the speed up to what a whole number of messages' braking takes off.
        dither_mps = _DITHER_MPS * (2 * (self._tries * _GOLDEN_RATIO % 1) - 1)
        coasting_mps = excess_mps + pull_mps2 * step_s + dither_mps
        messages = max(math.ceil(coasting_mps / fall_per_message_mps - _NEAR_ENOUGH), 1)
        pedal = (messages * fall_per_message_mps - coasting_mps) / step_s / DRIVE_MPS2
        self._is_lined_up = pedal <= 1 + _NEAR_ENOUGH
        return float(np.clip(pedal, 0, 1))

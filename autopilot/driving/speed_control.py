"""The throttle: a PID on elapsed time, and guards against the simulator's quirks.

Reported speed has no sign, and the brake pedal reverses a slow car. Unguarded, a controller
takes rolling backwards for going too fast, brakes, and so speeds off in reverse.
"""

import math

from autopilot.driving.parking import Parking
from autopilot.preprocessing.geometry.car import BRAKE_REVERSES_BELOW_MPS, DRIVE_MPS2

_LONGEST_STEP_S = 0.3  # After a pause, the error has not really lasted all that time.
_HARDEST_BRAKING_MPS2 = 4.0
_LOWEST_BRAKING_MPS = BRAKE_REVERSES_BELOW_MPS + 0.3
_CLEARING_TAP = -0.01
_TAP_S = 0.15
_LONGEST_DELAY_S = 0.4  # From a command to the telemetry that shows its effect.
_WEAK_BRAKING_S, _FAILED_BRAKING_S, _LEAST_SLOWING_MPS = 0.3, 0.9, 0.4
_STUCK_MPS, _STUCK_S = 0.2, 2.0
_BACKING_THROTTLE, _BACKING_S, _FASTEST_BACKING_MPS = -0.7, 1.5, 1.5


class Pid:
    """Speed error in, wanted acceleration out."""

    PROPORTIONAL_PER_S, INTEGRAL_PER_S2, DERIVATIVE = 2.4, 1.3, 0.15
    _SMOOTHING_S = 0.15
    # While the error is larger, the car is still on its way and the error says nothing of slopes.
    _INTEGRATE_WITHIN_MPS = 0.3
    _STEADY_MPS2 = 0.25

    def __init__(self, uphill_mps2: float = 0.0) -> None:
        self._integral_mps2 = uphill_mps2
        self._smoothed_mps: float | None = None

    def update(self, speed_mps: float, target_mps: float, step_s: float, lowest: float) -> float:
        # This filter never divides by the step, so frames that come in pairs cause no spike.
        smoothed_mps = speed_mps if self._smoothed_mps is None else self._smoothed_mps
        rate_mps2 = (speed_mps - smoothed_mps) / (self._SMOOTHING_S + step_s)
        self._smoothed_mps = smoothed_mps + rate_mps2 * step_s
        error_mps = target_mps - speed_mps
        wanted = (
            self.PROPORTIONAL_PER_S * error_mps + self._integral_mps2 - self.DERIVATIVE * rate_mps2
        )
        saturated = wanted > DRIVE_MPS2 if error_mps > 0 else wanted < lowest
        closing_mps2 = rate_mps2 if error_mps > 0 else -rate_mps2
        is_far = abs(error_mps) > self._INTEGRATE_WITHIN_MPS
        approaching = is_far and closing_mps2 > self._STEADY_MPS2
        if not saturated and not approaching:
            self._integral_mps2 += self.INTEGRAL_PER_S2 * error_mps * step_s
        return min(max(wanted, lowest), DRIVE_MPS2)


def _pedal_for(acceleration_mps2: float) -> float:
    if acceleration_mps2 >= 0:
        return acceleration_mps2 / DRIVE_MPS2
    # The first hundredth of the brake's travel gives 2 m/s2; the rest adds little.
    return acceleration_mps2 / 200 + min(acceleration_mps2 + 2, 0) / 8


def _lowest_mps2(speed_mps: float) -> float:
    return -_HARDEST_BRAKING_MPS2 if speed_mps > _LOWEST_BRAKING_MPS else 0.0


def steady_throttle(speed_mps: float, target_mps: float, load_mps2: float) -> float:
    """The PID's pedal for a driver who is told what the slope and the drag take."""
    return _pedal_for(Pid(load_mps2).update(speed_mps, target_mps, 0.0, _lowest_mps2(speed_mps)))


class _Backwards:
    """Under full throttle a reversing car slows, and gains speed only once it has turned."""

    def __init__(self, speed_mps: float, now_s: float) -> None:
        self._fastest = self._slowest = speed_mps, now_s
        self._throttle_bites_s = now_s + _LONGEST_DELAY_S

    def has_turned(self, speed_mps: float, now_s: float) -> bool:
        if speed_mps > self._fastest[0] and now_s < self._throttle_bites_s:
            self._fastest = self._slowest = speed_mps, now_s
        self._slowest = min(self._slowest, (speed_mps, now_s))
        return speed_mps < _STUCK_MPS or now_s - self._slowest[1] > _LONGEST_DELAY_S

    @property
    def uphill_mps2(self) -> float:
        """What the slope took from the throttle. Without it, a slow car would roll back again."""
        lost_mps, took_s = self._fastest[0] - self._slowest[0], self._slowest[1] - self._fastest[1]
        return max(DRIVE_MPS2 - lost_mps / took_s, 0) if took_s > 0 else 0.0


class SpeedController:
    """One car's throttle, from -1 (brake) to 1."""

    def __init__(self) -> None:
        self._pid = Pid()
        self._last_s: float | None = None
        self._braking_from: tuple[float, float] | None = None  # Time and speed.
        self._backwards: _Backwards | None = None
        self._brake_may_be_latched = False
        self._parking: Parking | None = None
        self._pedal = self._stuck_s = 0.0
        self._attempts_to_free = 0
        self._override = (0.0, -math.inf)  # A throttle, and until when.

    def throttle(self, speed_mps: float, target_mps: float, now_s: float) -> float:
        step_s = 0.0 if self._last_s is None else min(max(now_s - self._last_s, 0), _LONGEST_STEP_S)
        self._last_s = now_s
        if self._still_going_backwards(speed_mps, now_s):
            self._parking, self._pedal = None, 1.0
        elif target_mps > 0:
            self._parking, self._pedal = None, self._cruise(speed_mps, target_mps, step_s, now_s)
        else:
            self._parking = self._parking or Parking(self._pedal, speed_mps, now_s)
            self._pedal = self._parking.throttle(speed_mps, now_s)
            self._watch_braking(min(self._pedal, 0) * _HARDEST_BRAKING_MPS2, speed_mps, now_s)
        return self._pedal

    def _cruise(self, speed_mps: float, target_mps: float, step_s: float, now_s: float) -> float:
        self._free_if_held(speed_mps, step_s, now_s)
        if now_s < self._override[1] and speed_mps < _FASTEST_BACKING_MPS:
            return self._override[0]
        wanted_mps2 = self._pid.update(speed_mps, target_mps, step_s, _lowest_mps2(speed_mps))
        self._watch_braking(wanted_mps2, speed_mps, now_s)
        if self._braking_from and now_s - self._braking_from[0] > _WEAK_BRAKING_S:
            return -1.0  # Down a steep hill, nothing less is sure to slow it.
        return _pedal_for(wanted_mps2)

    def _watch_braking(self, wanted_mps2: float, speed_mps: float, now_s: float) -> None:
        """Hard braking slows a car on any road. If it does not, the car is going backwards."""
        if speed_mps > _LOWEST_BRAKING_MPS + 1 or wanted_mps2 < 0:
            self._brake_may_be_latched = wanted_mps2 < 0
        if wanted_mps2 > -0.75 * _HARDEST_BRAKING_MPS2:
            self._braking_from = None
        elif self._braking_from is None or speed_mps < self._braking_from[1] - _LEAST_SLOWING_MPS:
            self._braking_from = (now_s, speed_mps)
        elif now_s - self._braking_from[0] > _FAILED_BRAKING_S:
            self._braking_from, self._backwards = None, _Backwards(speed_mps, now_s)

    def _still_going_backwards(self, speed_mps: float, now_s: float) -> bool:
        if self._backwards and self._backwards.has_turned(speed_mps, now_s):
            self._pid, self._backwards = Pid(self._backwards.uphill_mps2), None
        return self._backwards is not None

    def _free_if_held(self, speed_mps: float, step_s: float, now_s: float) -> None:
        """A brake applied above 5 mph stays on below it until tapped. A wall needs backing off."""
        if self._brake_may_be_latched and speed_mps < _FASTEST_BACKING_MPS:
            self._brake_may_be_latched = False
            self._override = (_CLEARING_TAP, now_s + _TAP_S)
        if now_s < self._override[1]:
            return
        self._stuck_s = self._stuck_s + step_s if speed_mps < _STUCK_MPS else 0.0
        if speed_mps > _FASTEST_BACKING_MPS:
            self._attempts_to_free = 0
        if self._stuck_s > _STUCK_S:
            tap, back_off = (_CLEARING_TAP, now_s + _TAP_S), (_BACKING_THROTTLE, now_s + _BACKING_S)
            self._override = back_off if self._attempts_to_free else tap
            self._attempts_to_free += 1
            self._stuck_s = 0.0

"""Labels from where the driver went, which is smooth even when the steering came in pulses."""

from dataclasses import dataclass

import numpy as np

from autopilot.preprocessing.arrays import Flags, Floats
from autopilot.preprocessing.geometry.path import AIM_M
from autopilot.preprocessing.geometry.road_ahead import ENDS_M
from autopilot.preprocessing.recordings.recording import Recording

_FITTED_M = np.linspace(3, 24, 8)
_WORST_FIT_M = 0.3


@dataclass(frozen=True)
class PathsAhead:
    """For each row, the path that the car took next, in the car's frame."""

    known: Flags  # It is usable, the car was moving forward, and the path goes on far enough.
    goes_on: Flags  # The next row is the next frame of the same drive, and is known.
    aim_right_m: Floats  # rows x AIM_M
    aim_ahead_m: Floats
    steering: Floats  # Toward those points, from the recorded pose.
    curve: Floats  # rows x 2: right = a * ahead^2 + b * ahead^3
    curve_fits: Flags  # False in hairpins, which no such curve follows.
    bends_per_m: Floats  # Of that curve, as a RoadAhead has them. NaN where it does not fit.

    @classmethod
    def of(cls, recording: Recording) -> "PathsAhead":
        along_m = np.concatenate([AIM_M, _FITTED_M])
        # A row that is on no path, or that an expert labelled, goes on along its label's arc.
        turn_rad = recording.manifest.car.curvature_per_m(recording.labels)[:, None] * along_m
        chord_m = along_m * np.sinc(turn_rad / (2 * np.pi))
        right_m, ahead_m = chord_m * np.sin(turn_rad / 2), chord_m * np.cos(turn_rad / 2)
        is_driven = recording.on_path & np.isnan(recording.expert_steering)
        left_to_go_m = np.where(is_driven, 0, np.inf)
        has_next = np.zeros(len(recording), bool)
        for stretch in recording.stretches:
            has_next[stretch[:-1]] = True
            route = recording.route(stretch)
            within = np.flatnonzero(is_driven[stretch])
            rows = stretch.start + within
            right_m[rows], ahead_m[rows] = route.points_ahead(within, along_m)
            left_to_go_m[rows] = route.distance_m[-1] - route.distance_m[within]
        aims = len(AIM_M)
        curve, fits = _fit_curves(right_m[:, aims:], ahead_m[:, aims:])
        fits &= left_to_go_m >= _FITTED_M[-1]
        ends_m = ENDS_M + recording.manifest.car.to_middle_m
        yaws_rad = np.arctan(curve @ [2 * ends_m, 3 * ends_m**2])
        known = recording.usable & recording.moving_forward & (left_to_go_m >= AIM_M.mean())
        aim_right_m, aim_ahead_m = right_m[:, :aims], ahead_m[:, :aims]
        steering = recording.manifest.car.steering_toward(aim_right_m, aim_ahead_m).mean(axis=1)
        return cls(
            known=known,
            goes_on=has_next & np.roll(known, -1),
            aim_right_m=aim_right_m,
            aim_ahead_m=aim_ahead_m,
            steering=steering,
            curve=curve,
            curve_fits=fits,
            bends_per_m=np.where(fits[:, None], np.diff(yaws_rad) / np.diff(ends_m), np.nan),
        )


def _fit_curves(right_m: Floats, ahead_m: Floats) -> tuple[Floats, Flags]:
    powers = np.stack([ahead_m**2, ahead_m**3], axis=-1)
    curve = np.linalg.pinv(powers) @ right_m[..., None]
    error_m = np.abs((powers @ curve)[..., 0] - right_m).max(axis=1)
    return curve[..., 0], (error_m < _WORST_FIT_M) & (ahead_m[:, -1] > 0.9 * _FITTED_M[-1])

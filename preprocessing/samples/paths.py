"""Labels from where the driver went, which is smooth even when the steering came in pulses."""

from dataclasses import dataclass

import numpy as np

from preprocessing.arrays import Flags, Floats
from preprocessing.recordings.recording import Recording

# The distances along the path that the car aims at. Their mean steering is the label.
AIM_M = np.array([6.0, 8.0, 10.0])
_FITTED_M = np.linspace(3, 24, 8)
_WORST_FIT_M = 0.3


@dataclass(frozen=True)
class PathsAhead:
    """For each row, the path that the car took next, in the car's frame."""

    known: Flags  # The car was moving forward, and the recording goes on far enough.
    aim_right_m: Floats  # rows x AIM_M
    aim_ahead_m: Floats
    curve: Floats  # rows x 2: right = a * ahead^2 + b * ahead^3
    curve_fits: Flags  # False in hairpins, which no such curve follows.

    @classmethod
    def of(cls, recording: Recording) -> "PathsAhead":
        along_m = np.concatenate([AIM_M, _FITTED_M])
        right_m = np.zeros((len(recording), len(along_m)))
        ahead_m = right_m + along_m
        left_to_go_m = np.zeros(len(recording))
        for stretch in recording.stretches:
            route = recording.route(stretch)
            rows = np.arange(len(stretch))
            right_m[stretch], ahead_m[stretch] = route.points_ahead(rows, along_m)
            left_to_go_m[stretch] = route.distance_m[-1] - route.distance_m
        aims = len(AIM_M)
        curve, fits = _fit_curves(right_m[:, aims:], ahead_m[:, aims:])
        return cls(
            known=recording.moving_forward & (left_to_go_m >= AIM_M.mean()),
            aim_right_m=right_m[:, :aims],
            aim_ahead_m=ahead_m[:, :aims],
            curve=curve,
            curve_fits=fits & (left_to_go_m >= _FITTED_M[-1]),
        )


def _fit_curves(right_m: Floats, ahead_m: Floats) -> tuple[Floats, Flags]:
    powers = np.stack([ahead_m**2, ahead_m**3], axis=-1)
    curve = np.linalg.pinv(powers) @ right_m[..., None]
    error_m = np.abs((powers @ curve)[..., 0] - right_m).max(axis=1)
    return curve[..., 0], (error_m < _WORST_FIT_M) & (ahead_m[:, -1] > 0.9 * _FITTED_M[-1])

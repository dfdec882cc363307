"""Which lane a recording keeps to, which no log says.

Seen from above and averaged along a road, shadows and scenery fade, and what is left is the same
on both sides of the road's middle.
"""

from typing import TYPE_CHECKING

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Indices

if TYPE_CHECKING:
    from autopilot.preprocessing.recordings.recording import Recording

_PARTS, _FRAMES_IN_A_PART = 5, 30  # One odd stretch is then outvoted.
_ACROSS_M = np.arange(-95, 96) / 10
_AHEAD_M = np.linspace(11, 13, 4)  # The nearest at which the camera sees that far to each side.
_REACH = 60  # From the middle to just past an edge, in steps of _ACROSS_M.
_STRAIGHTEST_SHARE, _NEARBY_ROWS = 0.3, 15
_OFF_CENTRE_M = 1.25  # Halfway to the middle of a lane.


def lane_kept(recording: "Recording") -> str:
    rows = np.flatnonzero(recording.usable & recording.moving_forward)
    if len(rows) < _PARTS * _FRAMES_IN_A_PART:
        return "centre"
    turning = np.convolve(np.abs(recording.labels), np.ones(_NEARBY_ROWS), "same")[rows]
    straightest = rows[turning <= np.quantile(turning, _STRAIGHTEST_SHARE)]
    sections = (_cross_section(recording, part) for part in np.array_split(straightest, _PARTS))
    right_m = -np.median([_middle_m(each) for each in sections])
    return "centre" if abs(right_m) < _OFF_CENTRE_M else "right" if right_m > 0 else "left"


def _cross_section(recording: "Recording", rows: Indices) -> Floats:
    """The mean colour at each distance across."""
    right_m, ahead_m = np.meshgrid(_ACROSS_M, _AHEAD_M)
    pixels = recording.camera.project_ground(right_m.ravel(), ahead_m.ravel()).astype(np.float32)
    where = pixels.reshape(*right_m.shape, 2)
    frames = map(recording.frame, rows[:: -(-len(rows) // _FRAMES_IN_A_PART)].tolist())
    strips = [
        cv2.remap(each, where, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for each in frames
    ]
    return np.asarray(np.log(np.concatenate(strips) + 6.0).mean(axis=0))


def _middle_m(section: Floats) -> float:
    windows = np.lib.stride_tricks.sliding_window_view(section, 2 * _REACH + 1, axis=0)
    windows = windows - windows.mean(axis=2, keepdims=True)
    symmetry = (windows * windows[..., ::-1]).sum(axis=(1, 2))
    symmetry /= np.square(windows).sum(axis=(1, 2)) + 1e-9
    # A picture with no road in it has no middle.
    return float(_ACROSS_M[_REACH + symmetry.argmax()]) if symmetry.max() > 0.5 else 0.0

"""Labels for the road head that cost nothing: the ground that the car went on to drive over."""

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Flags, Floats
from autopilot.preprocessing.samples.viewpoints import Ground
from autopilot.preprocessing.transform import Transform

_HALF_WIDTH_M, _LENGTH_M = 1.5, 24.0


def corridor_shape(transform: Transform) -> tuple[int, int]:
    return transform.size[1] // 2, transform.size[0] // 2


def corridor(
    ground: Ground, width_px: int, curve: Floats, curve_fits: Flags, transform: Transform
) -> Floats:
    """The share of each cell that is on the corridor; NaN for rows whose path no curve follows."""
    is_near = (ground.ahead_m < _LENGTH_M) & (ground.up_m < 0.05)
    inside = is_near & (np.abs(ground.across_m(curve)) < _HALF_WIDTH_M)
    rows, columns = corridor_shape(transform)
    masks = inside.reshape(len(inside), -1, width_px).astype(np.float32)
    cells = np.stack(
        [cv2.resize(each, (columns, rows), interpolation=cv2.INTER_AREA) for each in masks]
    )
    return np.where(curve_fits[:, None, None], cells, np.float32(np.nan))

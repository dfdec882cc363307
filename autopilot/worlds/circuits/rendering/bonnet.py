"""The car's bonnet, which each camera sees in a different place."""

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA, Side

_MIDDLE_PX, _SHIFT_PX_PER_M = 173, -175
# Rows below its outline, and the colour from there on: the paint, then the windscreen's edge.
_BANDS = (
    (0, (150, 146, 130)), (3, (132, 126, 110)), (7, (165, 162, 145)), (12, (105, 103, 95)),
    (13, (155, 152, 138)), (15, (45, 45, 45)), (16, (135, 135, 128)), (18, (50, 50, 50)),
    (19, (175, 178, 170)),
)  # fmt: skip


def paint_bonnet(side: Side) -> tuple[Pixels, Pixels]:
    """The pixels and the mask of the rows from the bonnet down."""
    camera = SIMULATOR_CAMERA
    rows, columns = np.mgrid[: camera.size[1] - camera.bonnet_row, : camera.size[0]]
    across_px = columns - _MIDDLE_PX - _SHIFT_PX_PER_M * camera.offsets_m[side]
    below_px = rows - 1 - (np.hypot(across_px, 60) - 60) * 0.3 - 0.015 * across_px
    starts_px, colours = zip(*_BANDS, strict=True)
    bands = np.searchsorted(starts_px, below_px, "right") - 1
    pixels = cv2.GaussianBlur(np.array(colours, np.uint8)[np.maximum(bands, 0)], (3, 3), 0.5)
    return pixels, (bands >= 0).astype(np.uint8)

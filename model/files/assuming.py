"""The preprocessing that other people's networks nearly always had, by their kind."""

from dataclasses import replace

import numpy as np

from autopilot.model.files.legacy.blueprint import Blueprint
from autopilot.preprocessing.transform import Transform

RAW_FRAME = Transform()
_SCALED_IN_NETWORK = Transform(
    rows=(60, 135), size=(200, 66), interpolation="bilinear", colour="yuv"
)
COURSE = replace(_SCALED_IN_NETWORK, blur_px=3, colour_first=True, scaling="unit")


def usual_transform(blueprint: Blueprint) -> Transform | None:
    if blueprint.input_shape == RAW_FRAME.input_shape:
        return RAW_FRAME
    if blueprint.input_shape != COURSE.input_shape:
        return None
    if not blueprint.scales_its_input:
        return COURSE
    scale = blueprint.input_scale
    if scale and np.allclose((scale.factor * 127.5, scale.offset), (1, -1), atol=0.01):
        # Keras 1 is of the time when OpenCV exchanged red and blue.
        is_old = blueprint.keras_version.startswith("1.")
        return replace(_SCALED_IN_NETWORK, colour="old-yuv" if is_old else "yuv")
    return None

"""The preprocessing that other people's networks nearly always had, by their kind."""

from dataclasses import replace

import numpy as np

from autopilot.preprocessing.transform import RAW_RANGE, Transform

RAW_FRAME = Transform()
_SCALED_IN_NETWORK = Transform(
    rows=(60, 135), size=(200, 66), interpolation="bilinear", colour="yuv"
)
COURSE = replace(_SCALED_IN_NETWORK, blur_px=3, colour_first=True, scaling="unit")


def for_200x66(pixel_range: tuple[float, float] | None, keras_version: str) -> Transform | None:
    """`pixel_range` is what the network makes of black and white before its first weights."""
    if pixel_range == RAW_RANGE:
        return COURSE
    if pixel_range and np.allclose(pixel_range, (-1, 1), atol=0.02):
        # Keras 1 is of the time when OpenCV exchanged red and blue.
        is_old = keras_version.startswith("1.")
        return replace(_SCALED_IN_NETWORK, colour="old-yuv" if is_old else "yuv")
    return None

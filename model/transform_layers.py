"""A transform as stock Keras parts. Its numbers are measured from OpenCV, so the two agree."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from autopilot.model.fixed_layers import mix_channels, resample
from autopilot.model.runtime.backend import keras
from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.transform import (
    COLOURS,
    CONTRAST_GAIN,
    LEAST_DEVIATION,
    LOG_OFFSET,
    SCALINGS,
    Transform,
    local_mean,
)

ops, layers = keras.ops, keras.layers
_FINENESS = 4096


def transformed(frame: Any, transform: Transform) -> Any:
    (top, bottom), height = transform.rows, transform.frame_size[1]
    image = layers.Cropping2D(((top, height - bottom), (0, 0)), name="frame_crop")(frame)
    if transform.colour_first:
        image = _converted(image, transform.colour)
    if transform.blur_px:
        image = _as_bytes(_filtered(image, transform.blur))
    if transform.size != transform.crop_size:
        is_halving = np.array_equal(np.divide(transform.crop_size, transform.size), (2, 2))
        is_whole = transform.interpolation != "area" or is_halving
        image = _as_bytes(_filtered(image, transform.resize), halves_go_up=is_whole)
    if not transform.colour_first:
        image = _converted(image, transform.colour)
    return _scaled(image, transform.scaling)


def _as_bytes(image: Any, *, halves_go_up: bool = True) -> Any:
    """OpenCV's whole-number arithmetic sends halves upward, and its other to the even side."""
    # Either way a half must be known for one, though float32 leaves it a little off.
    settled = image + 1 / _FINENESS if halves_go_up else ops.round(image * _FINENESS) / _FINENESS
    return ops.clip(ops.round(settled), 0, 255)


def _filtered(image: Any, operation: Callable[[Floats], Floats]) -> Any:
    """What a separable filter does to each single row and column says all about it."""
    height, width = image.shape[1:3]
    rows, columns = np.eye(height, dtype=np.float32), np.eye(width, dtype=np.float32)
    down = [operation(np.tile(each[:, None], (1, width)))[:, 0] for each in rows]
    across = [operation(np.tile(each, (height, 1)))[0] for each in columns]
    return resample(image, np.array(down), np.array(across))


def _converted(image: Any, colour: str) -> Any:
    conversion, channel = COLOURS[colour]
    if conversion in (cv2.COLOR_RGB2HSV, cv2.COLOR_RGB2HLS):
        image = _as_bytes(_by_hue(image, is_hsv=conversion == cv2.COLOR_RGB2HSV))
    elif conversion is not None:
        black, *primaries = cv2.cvtColor(np.eye(4, 3, -1, np.float32)[None], conversion)[0]
        mixed = mix_channels(image, np.array(primaries) - black)
        image = _as_bytes(layers.Rescaling(1.0, (256 * black).tolist())(mixed))
    return image if channel is None else mix_channels(image, np.eye(3)[:, [channel]])


def _by_hue(image: Any, *, is_hsv: bool) -> Any:
    hue = 180 * ops.image.rgb_to_hsv(image / 255)[..., 0]
    high, low = ops.max(image, axis=-1), ops.min(image, axis=-1)
    if is_hsv:
        saturation = 255 * (high - low) / ops.maximum(high, 1.0)
        return ops.stack([ops.mod(_as_bytes(hue), 180.0), saturation, high], axis=-1)
    saturation = 255 * (high - low) / ops.maximum(255 - ops.abs(high + low - 255), 1.0)
    return ops.stack([ops.round(hue), ops.round((high + low) / 2), saturation], axis=-1)


def _scaled(image: Any, scaling: str) -> Any:
    if scaling == "standardise":
        settings = {"epsilon": LEAST_DEVIATION**2, "center": False, "scale": False}
        return layers.GroupNormalization(groups=-1, **settings)(image)
    if scaling == "local-contrast":
        logarithm = ops.log(layers.Rescaling(1.0, LOG_OFFSET)(image))
        contrast = layers.Subtract()([logarithm, _filtered(logarithm, local_mean)])
        return layers.Rescaling(CONTRAST_GAIN)(contrast)
    black, white = SCALINGS[scaling](np.array([0, 255], np.uint8)).tolist()
    return layers.Rescaling((white - black) / 255, black)(image)

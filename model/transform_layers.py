"""A transform as stock Keras parts.

Its numbers are measured from OpenCV, and it rounds where OpenCV does: a network that divides by
little can steer 0.2 differently when a tenth of its pixels are one level off.
"""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from autopilot.model.fixed_layers import mix_channels, mix_columns, mix_rows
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
_FINENESS, _TINY = 4096, 1e-6


def transformed(frame: Any, transform: Transform) -> Any:
    (top, bottom), height = transform.rows, transform.frame_size[1]
    image = layers.Cropping2D(((top, height - bottom), (0, 0)), name="frame_crop")(frame)
    if transform.colour_first:
        image = _converted(image, transform.colour)
    if transform.blur_px:
        image = _as_bytes(_filtered(image, transform.blur))
    if transform.size != transform.crop_size:
        image = _resized(image, transform)
    if not transform.colour_first:
        image = _converted(image, transform.colour)
    return _scaled(image, transform.scaling)


def _as_bytes(image: Any, *, halves_go_up: bool = True) -> Any:
    """OpenCV's whole-number arithmetic sends halves upward, and its other to the even side."""
    # Either way a half must be known for one, though float32 leaves it a little off.
    settled = image + 1 / _FINENESS if halves_go_up else ops.round(image * _FINENESS) / _FINENESS
    return ops.clip(ops.round(settled), 0, 255)


def _matrices(image: Any, operation: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
    """What a separable filter does to each single row and column says all about it."""
    height, width = image.shape[1:3]
    rows, columns = np.eye(height, dtype=np.float32), np.eye(width, dtype=np.float32)
    down = [operation(np.tile(each[:, None], (1, width)))[:, 0] for each in rows]
    across = [operation(np.tile(each, (height, 1)))[0] for each in columns]
    return np.array(down), np.array(across)


def _filtered(image: Any, operation: Callable[[Floats], Floats]) -> Any:
    down, across = _matrices(image, operation)
    return mix_columns(mix_rows(image, down), across)


def _resized(image: Any, transform: Transform) -> Any:
    ratios, how = np.divide(transform.crop_size, transform.size), transform.interpolation
    if how == "bilinear" or (how == "area" and ratios.min() < 1):
        # OpenCV's weights have 11 bits, and it drops the low bits of each row's share.
        down, across = (np.round(each * 2**11) for each in _matrices(image, transform.resize))
        narrowed = ops.floor(mix_columns(image, across / 2**4))
        upper = down * ((down != 0).cumsum(axis=0) == 1)
        shares = [ops.floor(mix_rows(narrowed, each / 2**16)) for each in (upper, down - upper)]
        return ops.floor((shares[0] + shares[1] + 2) / 4)
    is_halving = how == "area" and bool((ratios == 2).all())
    return _as_bytes(_filtered(image, transform.resize), halves_go_up=is_halving)


def _converted(image: Any, colour: str) -> Any:
    conversion, channel = COLOURS[colour]
    if conversion == cv2.COLOR_RGB2HSV:
        image = _as_hsv(image)
    elif conversion == cv2.COLOR_RGB2HLS:
        image = _as_hls(image)
    elif conversion == cv2.COLOR_RGB2BGR:
        image = mix_channels(image, np.eye(3)[::-1])
    elif conversion is not None:
        image = _as_luma_and_chroma(image, conversion)
    return image if channel is None else mix_channels(image, np.eye(3)[:, [channel]])


def _as_luma_and_chroma(image: Any, conversion: int) -> Any:
    """Each chroma is a multiple of red or blue less the rounded luma. The weights have 14 bits."""
    black, *primaries = cv2.cvtColor(np.eye(4, 3, -1, np.float32)[None], conversion)[0]
    to_luma, to_chroma = np.split(np.array(primaries) - black, [1], axis=1)
    gains = np.where(to_chroma > 0, to_chroma / (1 - to_luma), 0)
    to_luma, gains = (np.round(each * 2**14) / 2**14 for each in (to_luma, gains))
    luma = ops.floor(mix_channels(image, to_luma) + 0.5)
    chroma = ops.floor(mix_channels(image - luma, gains) + 128.5)
    return ops.concatenate([luma, ops.clip(chroma, 0, 255)], axis=-1)


def _hue_in_sixths(image: Any, high: Any, spread: Any) -> Any:
    """Multiplied by the spread, so that it is a whole number."""
    red, green, blue = ops.unstack(image, axis=3)
    not_red = ops.where(ops.equal(high, green), blue - red + 2 * spread, red - green + 4 * spread)
    return ops.where(ops.equal(high, red), green - blue, not_red)


def _as_hsv(image: Any) -> Any:
    def share(part: Any, whole: Any, scale: int) -> Any:  # By a table of 12-bit reciprocals.
        return ops.floor(part * ops.round(scale * 2**12 / ops.maximum(whole, 1.0)) / 2**12 + 0.5)

    high = ops.max(image, axis=3)
    spread = high - ops.min(image, axis=3)
    hue = share(_hue_in_sixths(image, high, spread), spread, 30)
    return ops.stack([ops.mod(hue, 180.0), share(spread, high, 255), high], axis=3)


def _as_hls(image: Any) -> Any:
    image = image * (1 / 255)
    high, low = ops.max(image, axis=3), ops.min(image, axis=3)
    spread, total = high - low, high + low
    hue_degrees = _hue_in_sixths(image, high, spread) * (60 / ops.maximum(spread, _TINY))
    saturation = spread / ops.maximum(ops.minimum(total, 2 - total), _TINY)
    channels = ops.mod(hue_degrees, 360.0) / 2, total * 0.5 * 255, saturation * 255
    return ops.round(ops.stack(channels, axis=3))


def _scaled(image: Any, scaling: str) -> Any:
    if scaling == "standardise":
        settings = {"epsilon": LEAST_DEVIATION**2, "center": False, "scale": False}
        return layers.GroupNormalization(groups=-1, **settings)(image)
    if scaling in ("log", "local-contrast"):
        logarithm = ops.log(layers.Rescaling(1.0, LOG_OFFSET)(image))
        mean = (
            layers.GlobalAveragePooling2D(keepdims=True)(logarithm)
            if scaling == "log"
            else _filtered(logarithm, local_mean)
        )
        return layers.Rescaling(CONTRAST_GAIN)(layers.Subtract()([logarithm, mean]))
    black, white = SCALINGS[scaling](np.array([0, 255], np.uint8)).tolist()
    return layers.Rescaling((white - black) / 255, black)(image)

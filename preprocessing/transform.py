"""The one transform from a camera frame to a network input. Each model file stores its own."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Pixels

MAX_SIDE_PX = 2048
RAW_RANGE = (0.0, 255.0)  # Black and white, with no scaling.
LEAST_DEVIATION = 1e-3  # It keeps a flat frame finite.
LOG_OFFSET = 6  # It stops JPEG noise in the darkest pixels from counting as contrast.
CONTRAST_GAIN, CONTRAST_REACH_PX = 3, 4

# An OpenCV conversion from RGB, and the one channel to keep of it.
COLOURS: dict[str, tuple[int | None, int | None]] = {
    "rgb": (None, None),
    "bgr": (cv2.COLOR_RGB2BGR, None),
    "yuv": (cv2.COLOR_RGB2YUV, None),
    "old-yuv": (cv2.COLOR_BGR2YUV, None),  # OpenCV up to 3.1 exchanged red and blue.
    "ycrcb": (cv2.COLOR_RGB2YCrCb, None),
    "hsv": (cv2.COLOR_RGB2HSV, None),
    "hls": (cv2.COLOR_RGB2HLS, None),
    "gray": (cv2.COLOR_RGB2YUV, 0),
    "saturation": (cv2.COLOR_RGB2HSV, 1),
    "hls-saturation": (cv2.COLOR_RGB2HLS, 2),
}
INTERPOLATIONS = {
    "area": cv2.INTER_AREA,
    "bilinear": cv2.INTER_LINEAR,
    "nearest": cv2.INTER_NEAREST,
    "cubic": cv2.INTER_CUBIC,
}


def _standardise(image: Pixels) -> Floats:
    mean, deviation = (each.ravel().astype(np.float32) for each in cv2.meanStdDev(image))
    return np.asarray((image - mean) / np.maximum(deviation, np.float32(LEAST_DEVIATION)))


@functools.cache
def _log_table(gain: float = 1) -> Floats:
    return gain * np.log(np.arange(256, dtype=np.float32) + LOG_OFFSET)


def local_mean(image: Floats) -> Floats:
    return cv2.blur(image, (2 * CONTRAST_REACH_PX + 1,) * 2)


def _local_contrast(image: Pixels) -> Floats:
    """Light multiplies the scene, so the logarithm less its local mean hardly depends on it."""
    logarithm = cv2.LUT(image, _log_table())
    return cv2.addWeighted(logarithm, CONTRAST_GAIN, local_mean(logarithm), -CONTRAST_GAIN, 0)


def _log(image: Pixels) -> Floats:
    """The same, less its mean over the whole image: a road and its verge then still differ."""
    logarithm = cv2.LUT(image, _log_table(CONTRAST_GAIN))
    return cv2.subtract(logarithm, np.array(cv2.mean(logarithm)))


def _linear(divisor: float, offset: float) -> Callable[[Pixels], Floats]:
    return lambda image: image / np.float32(divisor) + np.float32(offset)


SCALINGS: dict[str, Callable[[Pixels], Floats]] = {
    "none": lambda image: image.astype(np.float32),
    "unit": _linear(255, 0),
    "half": _linear(255, -0.5),
    "signed": _linear(127.5, -1),
    "standardise": _standardise,
    "local-contrast": _local_contrast,
    "log": _log,
}

SCALING_FORMULAS = {
    "none": "x",
    "unit": "x / 255",
    "half": "x / 255 - 0.5",
    "signed": "x / 127.5 - 1",
    "standardise": "(x - mean) / deviation, for each channel of each image",
    "local-contrast": "3 * (L - cv2.blur(L, (9, 9))), where L = ln(x + 6)",
    "log": "3 * (L - its mean in each channel of each image), where L = ln(x + 6)",
}


@dataclass(frozen=True)
class Transform:
    """Crop, blur, resize, convert the colours and scale. Sizes are width by height."""

    frame_size: tuple[int, int] = (320, 160)
    rows: tuple[int, int] = (0, 160)
    size: tuple[int, int] = (320, 160)
    interpolation: str = "area"
    blur_px: int = 0
    colour: str = "rgb"
    colour_first: bool = False  # Rounding makes the order matter to a model trained either way.
    scaling: str = "none"

    def __post_init__(self) -> None:
        for value, known in (
            (self.interpolation, INTERPOLATIONS),
            (self.colour, COLOURS),
            (self.scaling, SCALINGS),
            (self.blur_px, (0, 3, 5)),
        ):
            if value not in known:
                raise ValueError(f"{value!r} is not one of {', '.join(map(str, known))}")
        if not all(0 < side <= MAX_SIDE_PX for side in (*self.frame_size, *self.size)):
            raise ValueError(f"an image's sides must be 1 to {MAX_SIDE_PX} pixels")
        top, bottom = self.rows
        if not 0 <= top < bottom <= self.frame_size[1]:
            raise ValueError(f"rows {top}:{bottom} are not within 0:{self.frame_size[1]}")

    @property
    def input_shape(self) -> tuple[int, int, int]:
        return self.size[1], self.size[0], 3 if COLOURS[self.colour][1] is None else 1

    @property
    def crop_size(self) -> tuple[int, int]:
        return self.frame_size[0], self.rows[1] - self.rows[0]

    @property
    def discounts_light(self) -> bool:
        """Whether a darker copy of a frame gives much the same input."""
        return self.scaling in ("log", "local-contrast", "standardise")

    @property
    def resizes_first(self) -> bool:
        return not self.colour_first and not self.blur_px

    def __call__(self, frame: Pixels) -> Floats:
        return self.finish(self.shrink(frame))

    def shrink(self, frame: Pixels) -> Pixels:
        """The first half, as far as the image is still plain RGB. Augmentation comes after it."""
        return self.shrink_crop(frame[self.rows[0] : self.rows[1]])

    def shrink_crop(self, crop: Pixels) -> Pixels:
        return self.resize(crop) if self.resizes_first else crop

    def finish(self, image: Pixels) -> Floats:
        if self.colour_first:
            image = self._convert(image)
        image = self.resize(self.blur(image))
        if not self.colour_first:
            image = self._convert(image)
        return SCALINGS[self.scaling](image).reshape(self.input_shape)

    def blur(self, image: Pixels) -> Pixels:
        return cv2.GaussianBlur(image, (self.blur_px, self.blur_px), 0) if self.blur_px else image

    def resize(self, image: Pixels) -> Pixels:
        if image.shape[1::-1] == self.size:
            return image
        return cv2.resize(image, self.size, interpolation=INTERPOLATIONS[self.interpolation])

    def _convert(self, image: Pixels) -> Pixels:
        conversion, channel = COLOURS[self.colour]
        if conversion is not None:
            image = cv2.cvtColor(image, conversion)
        return image if channel is None else cv2.extractChannel(image, channel)

    def describe(self) -> str:
        if self == Transform():
            return "the raw RGB frame"
        steps = [f"rows {self.rows[0]}:{self.rows[1]}"]
        if self.blur_px:
            steps.append(f"blur {self.blur_px}")
        steps.append(f"{self.interpolation} {self.size[0]}x{self.size[1]}")
        steps.insert(1 if self.colour_first else len(steps), self.colour)
        return ", ".join([*steps, f"scaling {self.scaling}"])

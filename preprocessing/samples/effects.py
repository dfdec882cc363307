"""Changes of appearance. Each takes a stack of images, and leaves the steering as it is."""

from collections.abc import Callable

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Pixels

Effect = Callable[[Pixels, np.random.Generator], Pixels]


def as_one_image(stack: Pixels) -> Pixels:
    """OpenCV handles a whole stack in one call when it is laid out as one tall image."""
    return stack.reshape(-1, *stack.shape[2:])


def _scale_channel(
    images: Pixels, conversions: tuple[int, int], channel: int, gain: Floats
) -> Pixels:
    converted = cv2.cvtColor(as_one_image(images), conversions[0]).reshape(images.shape)
    converted[..., channel] = np.minimum(converted[..., channel] * gain.astype(np.float32), 255)
    return cv2.cvtColor(as_one_image(converted), conversions[1]).reshape(images.shape)


def brightness(images: Pixels, rng: np.random.Generator) -> Pixels:
    """Published: HSV value times 0.8 to 1.2."""
    gain = rng.uniform(0.8, 1.2, (len(images), 1, 1))
    return _scale_channel(images, (cv2.COLOR_RGB2HSV, cv2.COLOR_HSV2RGB), 2, gain)


def side_shadow(images: Pixels, rng: np.random.Generator) -> Pixels:
    """Published: HLS lightness times 0.2 to 0.5 on one side of a line from top to bottom."""
    count, height, width, _ = images.shape
    top, bottom = rng.uniform(0, width, (2, count, 1, 1))
    edge = top + (bottom - top) * np.linspace(0, 1, height)[:, None]
    shaded = (np.arange(width) < edge) ^ (rng.random((count, 1, 1)) < 0.5)
    gain = np.where(shaded, rng.uniform(0.2, 0.5, (count, 1, 1)), 1)
    return _scale_channel(images, (cv2.COLOR_RGB2HLS, cv2.COLOR_HLS2RGB), 1, gain)


def colour_matrices(count: int, rng: np.random.Generator, mixing: float) -> Floats:
    """Random 3x4 colour transforms: saturation, hue, contrast and exposure."""
    gray = np.full((3, 3), 1 / 3)
    chroma = rng.uniform(0.2, 1.3, (count, 1, 1)) * np.eye(3) + rng.normal(0, mixing, (count, 3, 3))
    matrix = gray + chroma @ (np.eye(3) - gray)
    contrast = rng.uniform(0.5, 1.3, (count, 1, 1))
    affine = np.concatenate([matrix * contrast, np.tile(110 * (1 - contrast), (1, 3, 1))], axis=2)
    exposure = np.exp(rng.uniform(-1.3, 0.3, (count, 1, 1)) + rng.normal(0, 0.07, (count, 3, 1)))
    return np.asarray(affine * exposure)


def recolour(images: Pixels, rng: np.random.Generator) -> Pixels:
    matrices = colour_matrices(len(images), rng, mixing=0.35)
    return np.stack([cv2.transform(*pair) for pair in zip(images, matrices, strict=True)])


def patchy_shade(images: Pixels, rng: np.random.Generator) -> Pixels:
    """Tinted shade, from blots as trees throw them to long edges as cliffs do.

    A long edge that runs toward the horizon is easily taken for the edge of the road.
    """
    count, height, width, _ = images.shape

    def uniform(low: float, high: float) -> Floats:
        return rng.uniform(low, high, (count, 1, 1)).astype(np.float32)

    coarse = rng.standard_normal((count * rng.integers(2, 9), rng.integers(2, 7)), np.float32)
    blots = cv2.resize(coarse, (width, count * height)).reshape(count, height, width)
    angle_rad, steepness = uniform(0, 2 * np.pi), uniform(-0.1, 0.5).clip(0)
    across = (np.arange(width, dtype=np.float32) - width * uniform(0.2, 0.8)) * np.cos(angle_rad)
    down = (np.arange(height, dtype=np.float32)[:, None] - height * uniform(0.1, 0.8)) * np.sin(
        angle_rad
    )
    field = (blots + across * steepness + down * steepness) * uniform(3, 12)
    shaded = cv2.convertScaleAbs(field.clip(0, 1).reshape(-1, width), alpha=255)
    shaded = cv2.cvtColor(shaded, cv2.COLOR_GRAY2RGB).reshape(images.shape)
    kept = rng.uniform(0.2, 1.3, (count, 1)) * rng.lognormal(0, 0.1, (count, 3))
    lights = [
        cv2.transform(mask, np.column_stack([np.diag(share - 1), np.full(3, 255)]))
        for mask, share in zip(shaded, kept.clip(max=1), strict=True)
    ]
    return cv2.multiply(as_one_image(images), np.concatenate(lights), scale=1 / 255).reshape(
        images.shape
    )


def smear(images: Pixels, rng: np.random.Generator) -> Pixels:
    """Streaks at one side, like a warp's but unrelated to the label, so that they mean nothing."""
    images = images.copy()
    widths = (rng.uniform(-0.45, 0.45, len(images)) * images.shape[2]).astype(int)
    for image, width, from_right in zip(images, widths, rng.random(len(images)) < 0.5, strict=True):
        columns = image[:, ::-1] if from_right else image
        if width > 0:
            columns[:, :width] = columns[:, width, None]
    return images


EFFECTS: dict[str, Effect] = {
    "brightness": brightness,
    "side-shadow": side_shadow,
    "smear": smear,
    "recolour": recolour,
    "patchy-shade": patchy_shade,
}

"""Changes of appearance. Each takes a stack of images, and leaves the steering as it is."""

from collections.abc import Callable, Iterable
from functools import partial

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Pixels

Effect = Callable[[Pixels, np.random.Generator], Pixels]


def as_one_image(stack: Pixels) -> Pixels:
    """OpenCV handles a whole stack in one call when it is laid out as one tall image."""
    return stack.reshape(-1, *stack.shape[2:])


def on_some(share: float, effect: Effect) -> Effect:
    """A network learns slowly from images that are all spoiled."""

    def partly(images: Pixels, rng: np.random.Generator) -> Pixels:
        if (chosen := rng.random(len(images)) < share).any():
            images = images.copy()
            images[chosen] = effect(images[chosen], rng)
        return images

    return partly


def _blobs(images: Pixels, counts: Iterable[int], rng: np.random.Generator) -> Floats:
    """A smooth random field for each image, with so many blobs down and across."""
    count, height, width, _ = images.shape
    rows, columns = counts
    coarse = rng.standard_normal((count * rows, columns), np.float32)
    return cv2.resize(coarse, (width, count * height)).reshape(count, height, width)


def _one_each(images: Pixels, rng: np.random.Generator, low: float, high: float) -> Floats:
    return rng.uniform(low, high, (len(images), 1, 1)).astype(np.float32)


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


def _colour_matrices(count: int, rng: np.random.Generator) -> Floats:
    """Random 3x4 colour transforms: saturation, hue, contrast and exposure."""
    gray = np.full((3, 3), 1 / 3)
    chroma = rng.uniform(0.3, 1.3, (count, 1, 1)) * np.eye(3) + rng.normal(0, 0.25, (count, 3, 3))
    matrix = gray + chroma @ (np.eye(3) - gray)
    contrast = rng.uniform(0.7, 1.15, (count, 1, 1)) ** 2
    lift = 90 * (1 - contrast).clip(0)
    affine = np.concatenate([matrix * contrast, np.tile(lift, (1, 3, 1))], axis=2)
    dimming = rng.exponential(0.45, (count, 1, 1)).clip(max=2.3)
    exposure = np.exp(0.35 - dimming + rng.normal(0, 0.07, (count, 3, 1)))
    return np.asarray(affine * exposure)


def recolour(images: Pixels, rng: np.random.Generator) -> Pixels:
    matrices = _colour_matrices(len(images), rng)
    return np.stack([cv2.transform(*pair) for pair in zip(images, matrices, strict=True)])


def patchy_shade(images: Pixels, rng: np.random.Generator) -> Pixels:
    """Tinted shade, from blots as trees throw them to long edges as cliffs do.

    A long edge that runs toward the horizon is easily taken for the edge of the road.
    """
    count, height, width, _ = images.shape
    uniform = partial(_one_each, images, rng)
    blots = _blobs(images, rng.integers(2, (9, 7)), rng)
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


def occlusion(images: Pixels, rng: np.random.Generator) -> Pixels:
    """Patches of one colour, from small and solid to a wide, faint veil."""
    count, height, width, _ = images.shape
    uniform, rows = partial(_one_each, images, rng), int(rng.integers(2, 12))
    field = _blobs(images, (rows, int(rows * rng.uniform(1.2, 4))), rng)
    cover = ((field - uniform(0, 1.2)) * uniform(0.5, 8)).clip(0, 1) * uniform(0.5, 1.5).clip(max=1)
    colours = 255 * uniform(0, 1) ** 1.5 * rng.lognormal(0, 0.2, (count, 1, 3))
    fill = cv2.resize(
        colours.clip(0, 255).astype(np.uint8),
        (width, count * height),
        interpolation=cv2.INTER_NEAREST,
    )
    cover = cover.reshape(-1, width)
    return cv2.blendLinear(fill, as_one_image(images), cover, 1 - cover).reshape(images.shape)


def defocus(images: Pixels, rng: np.random.Generator) -> Pixels:
    spread_px = rng.uniform(0.005, 0.015) * images.shape[2]
    return np.stack([cv2.GaussianBlur(each, (0, 0), spread_px) for each in images])


def grain(images: Pixels, rng: np.random.Generator) -> Pixels:
    """Specks, or upright streaks."""
    field = _blobs(images, rng.integers((5, 40), (33, 81)), rng) * _one_each(images, rng, 0, 20)
    specks = cv2.cvtColor(field.reshape(-1, images.shape[2]), cv2.COLOR_GRAY2RGB)
    return cv2.add(as_one_image(images), specks, dtype=cv2.CV_8U).reshape(images.shape)


EFFECTS: dict[str, Effect] = {
    "brightness": brightness,
    "side-shadow": side_shadow,
    "recolour": recolour,
    "patchy-shade": on_some(0.3, patchy_shade),
    "rare-occlusion": on_some(0.25, occlusion),
    "occlusion": on_some(0.45, occlusion),
    "defocus": on_some(0.1, defocus),
    "grain": on_some(0.15, grain),
}

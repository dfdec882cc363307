"""Smooth random patterns, for textures, landscapes and weather."""

import numpy as np

from autopilot.preprocessing.arrays import Floats


def noise(rng: np.random.Generator, shape: tuple[int, int], *grains_px: float) -> Floats:
    """It has blobs of each size given, tiles without a seam, and has mean 0 and deviation 1."""
    frequency_squared = np.fft.fftfreq(shape[0])[:, None] ** 2 + np.fft.rfftfreq(shape[1]) ** 2
    strength = sum(size * np.exp(-2 * size**2 * frequency_squared) for size in grains_px)
    spectrum = np.fft.rfft2(rng.standard_normal(shape, np.float32))
    spectrum *= np.asarray(strength, np.float32)
    spectrum[0, 0] = 0
    pattern = np.fft.irfft2(spectrum, shape)
    return np.asarray(pattern / pattern.std())

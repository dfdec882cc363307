"""Ways to make a replay harder than the recording was. Training uses none of them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Flags, Floats, Pixels
from autopilot.preprocessing.geometry.camera import Camera

_BAND_PERIOD_M = 10.0
_BAND_SHARE = 0.4
_BAND_BRIGHTNESS = 0.35
_BAND_SLANT = 0.3
_LOW_LIGHT_BRIGHTNESS = 0.25
_LOW_LIGHT_NOISE = 2.0


@dataclass(frozen=True)
class Conditions:
    shadows: bool = False
    low_light: bool = False
    delay_s: float = 0.0


class Lighting:
    def __init__(self, camera: Camera, conditions: Conditions) -> None:
        self._camera, self._conditions = camera, conditions

    @cached_property
    def _bands(self) -> tuple[Floats, Flags]:
        """Each pixel's place in the pattern of bands, and whether it shows the ground."""
        rays = self._camera.rays()
        right_m, ahead_m = self._camera.ground_points(rays, farthest_m=200)
        is_ground = self._camera.nearness(rays) > 0
        is_ground[self._camera.bonnet_row :] = False
        return (ahead_m + _BAND_SLANT * right_m) / _BAND_PERIOD_M, is_ground

    @cached_property
    def _noise(self) -> Pixels:
        width, height = self._camera.size
        noise = np.random.default_rng(0).normal(0, _LOW_LIGHT_NOISE, (height, width, 3))
        return noise.round().astype(np.int16)

    def __call__(self, frame: Pixels, travelled_m: float) -> Pixels:
        if self._conditions.shadows:
            phase, is_ground = self._bands
            phase = phase + np.float32(travelled_m / _BAND_PERIOD_M % 1)
            shaded = (phase - np.floor(phase) < _BAND_SHARE) & is_ground
            dark = cv2.convertScaleAbs(frame, alpha=_BAND_BRIGHTNESS)
            frame = cv2.copyTo(dark, shaded.view(np.uint8), frame.copy())
        if self._conditions.low_light:
            noise = np.roll(self._noise, int(travelled_m * 997), axis=0)
            frame = cv2.addWeighted(frame, _LOW_LIGHT_BRIGHTNESS, noise, 1, 0, dtype=cv2.CV_8U)
        return frame

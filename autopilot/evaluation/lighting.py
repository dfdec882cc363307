"""The two fixed changes of light that a replay offers. Training uses neither."""

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.geometry.camera import Camera
from autopilot.worlds.views import Perturbation, View

_BAND_PERIOD_M = 10.0
_BAND_SHARE = 0.4
_BAND_BRIGHTNESS = 0.35
_BAND_SLANT = 0.3
_LOW_LIGHT_BRIGHTNESS = 0.25
_LOW_LIGHT_NOISE = 2.0


def shadow_bands(camera: Camera) -> Perturbation:
    rays = camera.rays()
    right_m, ahead_m = camera.ground_points(rays, farthest_m=200)
    is_ground = camera.nearness(rays) > 0
    is_ground[camera.bonnet_row :] = False
    place = (ahead_m + _BAND_SLANT * right_m) / _BAND_PERIOD_M

    def perturb(view: View) -> Pixels:
        phase = place + np.float32(view.travelled_m / _BAND_PERIOD_M % 1)
        shaded = (phase - np.floor(phase) < _BAND_SHARE) & is_ground
        dark = cv2.convertScaleAbs(view.frame, alpha=_BAND_BRIGHTNESS)
        return cv2.copyTo(dark, shaded.view(np.uint8), view.frame.copy())

    return perturb


def low_light(camera: Camera) -> Perturbation:
    grain = np.random.default_rng(0).normal(0, _LOW_LIGHT_NOISE, (*camera.size[::-1], 3))
    pattern = grain.round().astype(np.int16)

    def perturb(view: View) -> Pixels:
        noise = np.roll(pattern, int(view.travelled_m * 997), axis=0)
        return cv2.addWeighted(view.frame, _LOW_LIGHT_BRIGHTNESS, noise, 1, 0, dtype=cv2.CV_8U)

    return perturb

"""Where in the frame the network looks, and where it sees the road."""

from typing import NamedTuple

import cv2
import numpy as np

from autopilot.model.policy import ROAD, NetworkPolicy, Run
from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.inputs import Readings

_CRUISING = Readings(speed_mps=10)


class Masks(NamedTuple):
    """One byte for each of the frame's pixels; 0 outside the crop."""

    salient: Pixels
    road: Pixels | None  # Only from a network with a road head.


class Saliency:
    """Runs the network from visual_backprop.py, and maps its mask back through the crop."""

    def __init__(self, salient: Run, policy: NetworkPolicy) -> None:
        self._salient, self._policy = salient, policy

    def __call__(self, frame: Pixels) -> Masks:
        mask = np.nan_to_num(self._salient(self._policy.transform(frame))[0])
        # The floor is what every pixel gets, and the root lets weaker cues show beside the peak.
        mask = np.sqrt(np.maximum(mask - mask.mean(), 0))
        road = None
        if ROAD in self._policy.further_outputs:
            road = self._uncrop(self._policy.predict(frame, _CRUISING).outputs[ROAD])
        return Masks(self._uncrop(mask / max(float(mask.max()), 1e-20)), road)

    def _uncrop(self, mask: Floats) -> Pixels:
        transform = self._policy.transform
        (width, height), (top, bottom) = transform.frame_size, transform.rows
        whole = np.zeros((height, width), np.uint8)
        whole[top:bottom] = cv2.resize(cv2.convertScaleAbs(mask, alpha=255), (width, bottom - top))
        return whole

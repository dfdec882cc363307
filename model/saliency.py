"""Where in the frame the network looks, and where it sees the road."""

from typing import NamedTuple

import cv2
import numpy as np

from autopilot.model.files.card import Card
from autopilot.model.runtime.engine import Engine
from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.inputs import Readings, extra_arrays

_CRUISING = Readings(speed_mps=10)


class Masks(NamedTuple):
    """One byte for each of the frame's pixels; 0 outside the crop."""

    salient: Pixels
    road: Pixels | None  # Only from a network with a road head.


class Saliency:
    """Runs the network from visual_backprop.py, and maps its mask back through the crop."""

    def __init__(self, salient: Engine, road: Engine | None, card: Card) -> None:
        self._salient, self._road, self._card = salient, road, card

    def __call__(self, frame: Pixels) -> Masks:
        image = self._card.transform(frame)
        mask = np.nan_to_num(self._salient.run(image))
        # The floor is what every pixel gets, and the root lets weaker cues show beside the peak.
        mask = np.sqrt(np.maximum(mask - mask.mean(), 0))
        road = None
        if self._road:
            road = self._uncrop(self._road.run(image, *extra_arrays(self._card.inputs, _CRUISING)))
        return Masks(self._uncrop(mask / max(float(mask.max()), 1e-20)), road)

    def _uncrop(self, mask: Floats) -> Pixels:
        (width, height), (top, bottom) = self._card.transform.frame_size, self._card.transform.rows
        whole = np.zeros((height, width), np.uint8)
        whole[top:bottom] = cv2.resize(cv2.convertScaleAbs(mask, alpha=255), (width, bottom - top))
        return whole

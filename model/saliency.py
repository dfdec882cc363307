"""Where in the frame the network looks."""

import cv2
import numpy as np

from model.engine import Engine
from preprocessing.arrays import Floats, Pixels
from preprocessing.transform import Transform


class Saliency:
    """Runs the network from visual_backprop.py, and maps its mask back through the crop."""

    def __init__(self, flatbuffer: bytes, transform: Transform) -> None:
        self._engine, self._transform = Engine(flatbuffer), transform

    def __call__(self, frame: Pixels) -> Pixels:
        """One byte for each of the frame's pixels; 0 outside the crop."""
        mask: Floats = np.nan_to_num(self._engine.run(self._transform(frame)))
        # The floor is what every pixel gets, and the root lets weaker cues show beside the peak.
        mask = np.sqrt(np.maximum(mask - mask.mean(), 0))
        strength = cv2.convertScaleAbs(mask, alpha=255 / max(float(mask.max()), 1e-20))
        top, bottom = self._transform.rows
        whole = np.zeros(frame.shape[:2], np.uint8)
        whole[top:bottom] = cv2.resize(strength, (frame.shape[1], bottom - top))
        return whole

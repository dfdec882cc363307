"""A camera's view, with what weather needs to know of it."""

from collections.abc import Callable
from typing import NamedTuple

from autopilot.preprocessing.arrays import Floats, Pixels

BONNET_NEARNESS = 1.0


class View(NamedTuple):
    frame: Pixels
    nearness: Floats  # One over each pixel's depth in metres, and 0 for the sky.
    travelled_m: float
    time_s: float


Perturbation = Callable[[View], Pixels]  # It must leave the view's own arrays unchanged.


def unchanged(view: View) -> Pixels:
    return view.frame

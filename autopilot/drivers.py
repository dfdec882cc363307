"""Whatever a user gives as a model, in the one form that scoring and serving take."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from autopilot.driving.pilot import DEFAULT_SPEED_MPH
from autopilot.model.files.card import COURSE_SPEED_MPH, Card
from autopilot.model.policy import ROAD_AHEAD, FunctionPolicy, Policy
from autopilot.model.saliency import Saliency
from autopilot.models import Model, open_model
from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.transform import Transform

AnyModel = Model | str | os.PathLike[str] | Callable[[Pixels], Any]


@dataclass(frozen=True)
class _Function:
    """Its card says only that it takes the raw frame."""

    name: str
    policy: Policy
    card: Card = Card(Transform(), COURSE_SPEED_MPH)

    def saliency(self) -> Saliency | None:
        return None


Driver = Model | _Function


def speed_of(driver: Driver, asked_mph: float | None) -> float:
    return asked_mph or driver.card.speed_mph or DEFAULT_SPEED_MPH


def check_keeps_lanes(driver: Driver) -> None:
    if not (isinstance(driver, Model) and ROAD_AHEAD in driver.file.outline.further_outputs):
        raise InputError(
            f"{driver.name} gives only the steering, so it cannot be told which lane to keep to. "
            "Drop --lane, or use the shipped model or one that the default network learned."
        )


def as_driver(given: AnyModel | None, say: Callable[[str], None]) -> Driver:
    if callable(given) and not _is_keras(given):
        return _Function(getattr(given, "__name__", type(given).__name__), FunctionPolicy(given))
    return as_model(given, say)


def as_model(given: AnyModel | None, say: Callable[[str], None]) -> Model:
    if isinstance(given, Model):
        return given
    if given is None or isinstance(given, str | os.PathLike):
        return open_model(given, say)
    if _is_keras(given):
        raise InputError(
            "A bare Keras model does not say how to prepare frames. If it learned from "
            "data = autopilot.batches(...), give data.to_model(network). Otherwise give a function "
            "that takes a frame, prepares it and returns the network's steering."
        )
    raise InputError(f"Give a model or the path of one, not {type(given).__name__}.")


def _is_keras(given: object) -> bool:
    return hasattr(given, "to_json") and hasattr(given, "layers")

"""Opens any model file as a driver, and starts TensorFlow only the first time that it sees it."""

import shlex
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from model.cache import cached
from model.card import COURSE_SPEED_MPH, Card
from model.driver import Driver
from model.engine import ConversionError, Engine
from model.reading.blueprint import Blueprint, make_blueprint
from model.reading.containers import read_stored_model
from model.saliency import Saliency
from preprocessing.errors import InputError
from preprocessing.inputs import extra_shapes
from preprocessing.transform import Transform

RAW_FRAME = Transform()
COURSE = Transform(
    rows=(60, 135),
    size=(200, 66),
    interpolation="bilinear",
    blur_px=3,
    colour="yuv",
    colour_first=True,
    scaling="unit",
)


def _quoted(path: Path) -> str:
    return f'"{path}"' if sys.platform == "win32" else shlex.quote(str(path))


@dataclass(frozen=True)
class ModelFile:
    blueprint: Blueprint
    card: Card | None  # None in other people's files.

    @classmethod
    def read(cls, path: Path, formulas: Mapping[str, str] | None = None) -> "ModelFile":
        stored = read_stored_model(path)
        card = None if stored.card is None else Card.from_json(stored.card, path)
        blueprint = make_blueprint(
            stored, formulas or {}, extra_shapes(card.inputs if card else ())
        )
        if card and card.transform.input_shape != blueprint.input_shape:
            raise InputError(f"{path} is damaged: its transform does not fit its network.")
        return cls(blueprint, card)

    def network(self) -> Any:
        from model.reading.rebuild import rebuild  # Imported late, as it starts TensorFlow.

        return rebuild(self.blueprint)

    def usual_card(self, say: Callable[[str], None]) -> Card:
        """Its own card, or the one that a file of its shape nearly always needs."""
        if self.card:
            return self.card
        path, shape = self.blueprint.path, self.blueprint.input_shape
        if shape == RAW_FRAME.input_shape:
            return Card(RAW_FRAME, COURSE_SPEED_MPH)
        new = path.with_name(f"{path.stem}-imported.h5")
        command = f"autopilot import {_quoted(path)} --tracks track1 -o {_quoted(new)}"
        if shape == COURSE.input_shape and not self.blueprint.scales_its_input:
            say(
                f"{path} does not say how to prepare frames, so it gets the course recipe "
                f"({COURSE.describe()}). If it steers badly, run: {command}"
            )
            return Card(COURSE, COURSE_SPEED_MPH)
        raise InputError(
            f"{path} takes {shape[1]}x{shape[0]} images and does not say how to make them. "
            f"To find out from your recording track1, run: {command}"
        )

    def engine(self, output: int = 0) -> Engine:
        def convert() -> bytes:
            from model.conversion import to_litert  # Imported late, as it starts TensorFlow.

            return to_litert(self.network(), output)

        return Engine(cached(f"output{output}-1", self.blueprint.digest, convert))

    def predictor(self, say: Callable[[str], None]) -> Callable[..., float]:
        try:
            return self.engine().predict
        except ConversionError as error:
            say(f"{self.blueprint.path} runs on Keras, which is slower, since {error}.")
        from model.conversion import keras_predictor  # Imported late, as it starts TensorFlow.

        return keras_predictor(self.network())

    def driver(self, card: Card, say: Callable[[str], None]) -> Driver:
        return Driver(card.transform, self.predictor(say), card.inputs)

    def saliency(self, card: Card) -> Saliency | None:
        """None for a network that VisualBackProp does not fit."""

        def convert() -> bytes:
            from model.conversion import to_litert  # Imported late, as they start TensorFlow.
            from model.visual_backprop import visual_backprop_network

            try:
                return to_litert(visual_backprop_network(self.network()))
            except (ConversionError, ValueError):
                return b""  # Cached too, so that the next start need not find out again.

        flatbuffer = cached("saliency-1", self.blueprint.digest, convert)
        if not flatbuffer:
            return None
        road = self.engine(output=1) if len(self.blueprint.outputs) > 1 else None
        return Saliency(Engine(flatbuffer), road, card)

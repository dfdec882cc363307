"""Opens any model file as a driver, and starts TensorFlow only the first time that it sees it."""

import shlex
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autopilot.model.files.assuming import usual_transform
from autopilot.model.files.card import COURSE_SPEED_MPH, Card
from autopilot.model.files.containers import read_stored_model
from autopilot.model.files.legacy.blueprint import Blueprint, make_blueprint
from autopilot.model.policy import Driver
from autopilot.model.runtime.cache import cached
from autopilot.model.runtime.engine import ConversionError, Engine
from autopilot.model.saliency import Saliency
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.inputs import extra_shapes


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
        from autopilot.model.files.legacy.rebuild import (
            rebuild,  # Imported late, as it starts TensorFlow.
        )

        return rebuild(self.blueprint)

    def usual_card(self, say: Callable[[str], None]) -> Card:
        """Its own card, or the one that a file of its kind nearly always needs."""
        card, path = self.card, self.blueprint.path
        how = f"record a lap in the simulator as track1, and run: {self.import_command}"
        if card is None:
            if (transform := usual_transform(self.blueprint)) is None:
                height, width, _ = self.blueprint.input_shape
                raise InputError(
                    f"{path} takes {width}x{height} images and does not say how to make them. "
                    f"To find out, {how}"
                )
            card = Card(transform, COURSE_SPEED_MPH, history={"preprocessing": "assumed"})
        if card.is_assumed:
            say(
                f"{path} does not say how to prepare frames, so this is assumed: "
                f"{card.transform.describe()}. If it steers badly, {how}"
            )
        return card

    @property
    def import_command(self) -> str:
        path = self.blueprint.path
        new = path.with_name(f"{path.stem}-imported.h5")
        return f"autopilot import {_quoted(path)} --tracks track1 -o {_quoted(new)}"

    def engine(self, output: int = 0) -> Engine:
        def convert() -> bytes:
            from autopilot.model.runtime.conversion import (
                to_litert,  # Imported late, as it starts TensorFlow.
            )

            return to_litert(self.network(), output)

        return Engine(cached(f"output{output}-1", self.blueprint.digest, convert))

    def predictor(self, say: Callable[[str], None]) -> Callable[..., float]:
        if self.blueprint.is_random:
            say(
                f"{self.blueprint.path} keeps dropout or noise on outside training. That stays in "
                "the file, but is paused here, so that the steering does not shake."
            )
        try:
            return self.engine().predict
        except ConversionError as error:
            say(f"{self.blueprint.path} runs on Keras, which is slower, since {error}.")
        from autopilot.model.runtime.conversion import (
            keras_predictor,  # Imported late, as it starts TensorFlow.
        )

        return keras_predictor(self.network())

    def driver(self, card: Card, say: Callable[[str], None]) -> Driver:
        return Driver(card.transform, self.predictor(say), card.inputs)

    def saliency(self, card: Card) -> Saliency | None:
        """None for a network that VisualBackProp does not fit."""

        def convert() -> bytes:
            from autopilot.model.runtime.conversion import (
                to_litert,  # Imported late, as they start TensorFlow.
            )
            from autopilot.model.visual_backprop import visual_backprop_network

            try:
                network = visual_backprop_network(self.network())
            except (ConversionError, ValueError):
                return b""  # This lies in the network, so it is cached too.
            return to_litert(network)

        try:
            flatbuffer = cached("saliency-2", self.blueprint.digest, convert)
            if not flatbuffer:
                return None
            road = self.engine(output=1) if len(self.blueprint.outputs) > 1 else None
            return Saliency(Engine(flatbuffer), road, card)
        except ConversionError:  # This may pass, as a full disk does, so it is tried again.
            return None

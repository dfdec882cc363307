"""Opens any model file as a policy, and starts TensorFlow only the first time that it sees it."""

import hashlib
import json
import math
import shlex
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from autopilot.model.files.assuming import COURSE, RAW_FRAME, for_200x66
from autopilot.model.files.card import COURSE_SPEED_MPH, Card
from autopilot.model.files.containers import StoredModel, read_stored_model
from autopilot.model.files.legacy.blueprint import Blueprint, make_blueprint
from autopilot.model.files.outline import Outline
from autopilot.model.policy import NetworkPolicy, Run
from autopilot.model.runtime.cache import cached
from autopilot.model.runtime.engine import ConversionError, Engine
from autopilot.model.saliency import Saliency
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.inputs import extra_shapes
from autopilot.preprocessing.transform import Transform


def _quoted(path: Path) -> str:
    return f'"{path}"' if sys.platform == "win32" else shlex.quote(str(path))


@dataclass(frozen=True)
class ModelFile:
    """The imports inside its methods are late because they start TensorFlow."""

    stored: StoredModel
    outline: Outline
    card: Card | None  # None in other people's files.
    formulas: Mapping[str, str]  # What named layers compute, as the user states it.
    blueprint: Blueprint | None  # Of a file that is too old for Keras to read.

    @classmethod
    def read(
        cls, path: Path, formulas: Mapping[str, str] | None = None, content: bytes | None = None
    ) -> "ModelFile":
        stored = read_stored_model(path, content)
        card = None if stored.card is None else Card.from_json(stored.card, path)
        outline = Outline.of(stored)
        inputs = 1 + len(extra_shapes(card.inputs if card else ()))
        if outline.input_count != inputs or (outline.further_outputs and not card):
            raise InputError(
                f"{path} has {outline.input_count} inputs and {1 + len(outline.further_outputs)} "
                "outputs; a driver takes one image and gives one steering value."
            )
        if card and card.transform.input_shape != outline.input_shape:
            raise InputError(f"{path} is damaged: its transform does not fit its network.")
        blueprint = None if stored.is_keras_3 else make_blueprint(stored, formulas or {})
        return cls(stored, outline, card, formulas or {}, blueprint)

    @property
    def path(self) -> Path:
        return self.stored.path

    @property
    def input_shape(self) -> tuple[int, int, int]:
        return self.outline.input_shape

    @property
    def weight_count(self) -> int:
        return sum(each.size for each in self.stored.weights.values())

    @cached_property
    def digest(self) -> bytes:
        stored = self.stored
        digest = hashlib.sha256(repr((stored.config, stored.keras_version, self.formulas)).encode())
        for name, weights in stored.weights.items():
            digest.update(name.encode() + weights.tobytes())
        return digest.digest()

    def network(self) -> Any:
        """A new Keras model each time."""
        from autopilot.model.files.deserialising import deserialise
        from autopilot.model.files.legacy.rebuild import rebuild
        from autopilot.model.runtime.graph import taking_images

        if self.blueprint:
            network = rebuild(self.blueprint, self.input_shape)
        else:
            network = taking_images(deserialise(self.stored, self.formulas))
        shape = network.outputs[0].shape[1:]
        if None in shape or math.prod(shape) != 1:
            raise InputError(f"{self.path} gives outputs of shape {shape}, not one steering value.")
        return network

    @cached_property
    def _shared_network(self) -> Any:
        return self.network()

    @cached_property
    def pixel_range(self) -> tuple[float, float] | None:
        def measure() -> bytes:
            from autopilot.model.runtime.graph import pixel_range

            return json.dumps(pixel_range(self._shared_network)).encode()

        measured = json.loads(cached("range-1", self.digest, measure))
        return measured and tuple(measured)

    @property
    def usual_transform(self) -> Transform | None:
        """What networks of its kind nearly always had."""
        if self.input_shape == COURSE.input_shape:
            return for_200x66(self.pixel_range, self.stored.keras_version)
        return RAW_FRAME if self.input_shape == RAW_FRAME.input_shape else None

    def usual_card(self, say: Callable[[str], None]) -> Card:
        """Its own card, or the one that a file of its kind nearly always needs."""
        card = self.card
        how = f"record a lap in the simulator as track1, and run: {self.import_command}"
        if card is None:
            if (transform := self.usual_transform) is None:
                height, width, _ = self.input_shape
                raise InputError(
                    f"{self.path} takes {width}x{height} images and does not say how to make them. "
                    f"To find out, {how}"
                )
            card = Card(transform, COURSE_SPEED_MPH, history={"preprocessing": "assumed"})
        if card.is_assumed:
            say(
                f"{self.path} does not say how to prepare frames, so this is assumed: "
                f"{card.transform.describe()}. If it steers badly, {how}"
            )
        return card

    @property
    def import_command(self) -> str:
        new = self.path.with_name(f"{self.path.stem}-imported.h5")
        return f"autopilot import {_quoted(self.path)} --tracks track1 -o {_quoted(new)}"

    def run(self, say: Callable[[str], None]) -> Run:
        def convert() -> bytes:
            from autopilot.model.runtime.conversion import to_litert

            return to_litert(self._shared_network)

        if self.outline.is_random:
            say(
                f"{self.path} keeps dropout or noise on outside training. That stays in "
                "the file, but is paused here, so that the steering does not shake."
            )
        try:
            return Engine(cached("network-2", self.digest, convert))
        except ConversionError as error:
            say(f"{self.path} runs on Keras, which is slower, since {error}.")
        from autopilot.model.runtime.conversion import on_keras

        return on_keras(self._shared_network)

    def policy(self, card: Card, say: Callable[[str], None]) -> NetworkPolicy:
        further = self.outline.further_outputs
        return NetworkPolicy(card.transform, self.run(say), card.inputs, further)

    def saliency(self, policy: NetworkPolicy) -> Saliency | None:
        """None for a network that VisualBackProp does not fit."""

        def convert() -> bytes:
            from autopilot.model.runtime.conversion import to_litert
            from autopilot.model.visual_backprop import visual_backprop_network

            try:
                network = visual_backprop_network(self._shared_network)
            except (ConversionError, ValueError):
                return b""  # This lies in the network, so it is cached too.
            return to_litert(network)

        try:
            flatbuffer = cached("saliency-3", self.digest, convert)
            return Saliency(Engine(flatbuffer), policy) if flatbuffer else None
        except ConversionError:  # This may pass, as a full disk does, so it is tried again.
            return None

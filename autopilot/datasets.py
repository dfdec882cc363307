"""Our batches, as a data set for the user's own `model.fit`."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from autopilot.evaluation.open_loop import usable_places
from autopilot.evaluation.verdict import judge_of
from autopilot.model.adapting import for_own_network
from autopilot.model.files.card import Card
from autopilot.model.files.saving import check_storable, stored
from autopilot.model.options import Options
from autopilot.model.own_network import as_functional, check_ends
from autopilot.model.policy import with_gain
from autopilot.model.recipes import Recipe
from autopilot.model.runtime.backend import keras
from autopilot.models import Model
from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.frames import opencv_on_one_thread
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.tracks import Tracks, open_tracks
from autopilot.training import history_of, judging
from autopilot.training_data import TrainingData


class Batches(keras.utils.PyDataset):  # type: ignore[misc]
    """Pairs of (images, steering), as float32 arrays. Every batch is drawn anew.

    Attributes:
        input_shape: Height, width and channels, for your network's Input.
        transform: The preprocessing. Call it on a frame to get the network's input.
    """

    def __init__(self, recordings: Sequence[Recording], recipe: Recipe, seed: int) -> None:
        super().__init__()
        self._card = Card.for_frames_of(recordings[0].manifest, recipe.transform)
        for recording in recordings:
            self._card.check_fits(recording.manifest, recording.name)
        self._recordings, self._recipe, self._seed = recordings, recipe, seed
        self._data = TrainingData(recordings, recipe, seed)
        self.transform, self.input_shape = recipe.transform, recipe.transform.input_shape

    def __len__(self) -> int:
        return self._data.steps_per_epoch

    @opencv_on_one_thread()
    def __getitem__(self, index: int) -> tuple[Floats, Floats]:
        if not -len(self) <= index < len(self):
            raise IndexError(f"an epoch has {len(self)} batches")
        batch = self._data.batches.order(self._recipe.batch_size)()
        # Our own loss applies the gain. For any other, it must be in the labels.
        labels = with_gain(batch.steering, self._recipe.bend_gain)
        return batch.inputs[0], labels[:, None]

    @cached_property
    def validation(self) -> tuple[Floats, Floats]:
        """The held-out frames and their recorded steering, for `validation_data`."""
        rows = usable_places(self._data.validation)
        images = np.stack([self.transform(each.frame(row)) for each, row in rows])
        return images, np.array([[each.labels[row]] for each, row in rows], np.float32)

    def to_model(self, network: Any) -> Model:
        """Join a network that learned from these batches with their preprocessing.

        Args:
            network: Your Keras model.

        Returns:
            A model to score, drive or save.
        """
        log = getattr(getattr(network, "history", None), "history", {})
        network = as_functional(network, self.input_shape)
        if (shape := tuple(network.inputs[0].shape[1:])) != self.input_shape:
            raise InputError(
                f"The network takes {shape}, and these batches hold {self.input_shape}."
            )
        check_ends(network, self._card.inputs)
        check_storable(network, self._card)
        losses = zip(
            log.get("loss", ()), log.get("val_loss") or itertools.repeat(None), strict=False
        )
        epochs = [
            {"number": number, "training_mse": loss, "validation_mse": held_out}
            for number, (loss, held_out) in enumerate(losses, start=1)
        ]
        history = history_of(self._recordings, self._recipe, self._seed) | {
            "recipe": "own fit",
            "network": network.name,
            "epochs": epochs,
            "chosen_epoch": len(epochs),
        }
        card = replace(self._card, history=history)
        judge = judging(judge_of(self._recordings, self._data.validation, self._recipe))
        return Model(network.name, stored(network, card), card, network, judge)

    def __repr__(self) -> str:
        return f"<Batches: {len(self)} of {self._recipe.batch_size}, {self.transform.describe()}>"


def batches(
    tracks: Tracks,
    *,
    seed: int = 0,
    crop: tuple[int | None, int | None] | None = None,
    size: tuple[int, int] | None = None,
    colour: str | None = None,
    scaling: str | None = None,
    batch_size: int | None = None,
    steps: int | None = None,
    without: str | Sequence[str] = (),
    recipe: str = "default",
) -> Batches:
    """Augmented, preprocessed batches, for your own `network.fit(batches)`.

    Args:
        tracks: One or several: names, paths, "practice", or what `read` returned.
        seed, crop, colour, batch_size, steps, without, recipe: As for `train`.
        size: Width and height of the images. Default: (80, 32).
        scaling: As for `train`. Give "none" if your network scales the pixels itself.
    """
    options = Options(
        recipe, crop=crop, size=size, colour=colour, scaling=scaling,
        steps=steps, batch_size=batch_size, without=without,
    )  # fmt: skip
    recordings = open_tracks(tracks, for_training=True)
    plan = for_own_network(options.for_new_network(recordings))
    return Batches(recordings, options.tuned(plan), seed)

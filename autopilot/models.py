"""A model as users hold it: loaded or freshly trained, and ready to steer or to be saved."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autopilot.messages import say
from autopilot.model.files.card import LOSS_PLOT_ENDING, Card
from autopilot.model.files.containers import needs_its_json
from autopilot.model.files.loading import ModelFile
from autopilot.model.policy import NetworkPolicy, within_lock
from autopilot.model.saliency import Saliency
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.inputs import Readings
from autopilot.preprocessing.outputs import MODEL, PLOT, Output, check_output, write_output
from autopilot.preprocessing.transform import Transform

_USUAL_NAME = "model.h5"
_PACKAGE = Path(__file__).resolve().parent


class Model:
    """A network, with the preprocessing that it needs. `train` and `load` return one.

    Attributes:
        name: What scores call it. You may change it.
    """

    def __init__(
        self,
        name: str,
        file: ModelFile,
        card: Card,
        network: Any = None,
        judge: Callable[["Model"], list[str]] | None = None,
    ) -> None:
        self.name, self.card, self._file, self._judge = name, card, file, judge
        self._policy: NetworkPolicy | None = None
        self._network, self._weights = network, network and network.get_weights()

    @property
    def transform(self) -> Transform:
        """The preprocessing. Call it on a frame to get the network's input."""
        return self.card.transform

    @property
    def history(self) -> dict[str, Any]:
        """How it was made. Under "epochs" are each one's errors and departures."""
        return self.card.history

    @property
    def network(self) -> Any:
        """The Keras model. If you change its weights, this model steers by the new ones."""
        if self._network is None:
            self._network = self._file.network()
            self._weights = self._network.get_weights()
        return self._network

    @cached_property
    def verdict(self) -> str:
        """How it drove on held-out rows and on the circuits. Empty for a model from a file."""
        return "\n".join(self._judge(self)) if self._judge else ""

    def steer(self, frame: ArrayLike, speed_mph: float | None = None) -> float:
        """The steering for one frame, from -1 (full left) to 1.

        Args:
            frame: The camera's whole picture, as 160 x 320 x RGB bytes, or a PIL image.
            speed_mph: Needed only by a model that was trained with the speed as an input.
        """
        pixels, (width, height) = np.asarray(frame), self.transform.frame_size
        if pixels.shape != (height, width, 3) or pixels.dtype != np.uint8:
            raise InputError(
                f"A frame must be uint8 of shape {(height, width, 3)}, as the camera gives it, not "
                f"{pixels.dtype} of shape {pixels.shape}. The model does its own preprocessing."
            )
        if speed_mph is None and "speed" in self.card.inputs:
            raise InputError(f"{self.name} also takes the speed; give speed_mph.")
        readings = Readings((speed_mph or 0.0) * MPS_PER_MPH)
        return float(within_lock(self.policy.predict(pixels, readings).steering))

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the model for drive.py, and its loss plot. An earlier file is kept.

        Args:
            path: A name that ends in .h5.

        Returns:
            Where it went, which differs only if that file could not be replaced.
        """
        check_model_output(Path(path))
        outputs = list(self.write(Path(path)))
        for output in outputs:
            say(output.describe())
        return outputs[0].path

    def write(self, path: Path) -> Iterator[Output]:
        """The model and then its plot, each yielded once it is safe on the disk."""
        file = self.file
        content = file.stored.weights_file  # In a file of ours, that is the whole of it.
        if file.card != self.card or file.formulas:
            from autopilot.model.files.saving import serialised  # Late, as it starts TensorFlow.

            content = serialised(self.network, self.card)
        companions = [LOSS_PLOT_ENDING, *([".json"] if needs_its_json(path) else [])]
        try:
            with write_output(path, companions) as output:
                output.scratch.write_bytes(content)
        except OSError as error:
            cause = error.strerror or error
            raise InputError(f"Cannot write {path}, which is unchanged: {cause}.") from error
        yield output
        if self.card.epochs:
            from autopilot.reports.plots import loss_plot

            with write_output(_plot_beside(output.path)) as plot:
                plot.scratch.write_bytes(loss_plot(self.card))
            yield plot

    @property
    def file(self) -> ModelFile:
        """As it would be saved now."""
        if self._network is not None:
            weights = self._network.get_weights()
            if not all(map(_is_same, weights, self._weights)):
                from autopilot.model.files.saving import stored

                self._file, self._weights = stored(self._network, self.card), weights
                self._policy = None
                vars(self).pop("verdict", None)
        return self._file

    @property
    def policy(self) -> NetworkPolicy:
        file = self.file
        self._policy = self._policy or file.policy(self.card, say)
        return self._policy

    def twin(self) -> "Model":
        """The same model, for another thread to steer with."""
        twin = Model(self.name, self.file, self.card)
        twin._policy = self.policy.twin()
        return twin

    def saliency(self) -> Saliency | None:
        return self.file.saliency(self.policy)

    def __repr__(self) -> str:
        return f"<Model {self.name}: {self.transform.describe()}>"

    def _repr_html_(self) -> str:
        from autopilot.reports.notebook import model_html  # Late: plotting is slow to load.

        return model_html(self.name, self.card, self.file.weight_count, self.verdict)


def _is_same(one: Any, other: Any) -> bool:
    return bool(one.tobytes() == other.tobytes())


def load(path: str | os.PathLike[str] | None = None) -> Model:
    """Open any file that drive.py takes. No code in it is run.

    Args:
        path: A .h5, .keras or .json file, of any Keras version. The default is model.h5 in this
            folder, or else the shipped one.
    """
    return open_model(path, say)


def open_model(path: str | os.PathLike[str] | None, say: Callable[[str], None]) -> Model:
    file = ModelFile.read(_default_model() if path is None else Path(path))
    return Model(str(file.path), file, file.usual_card(say))


def _default_model() -> Path:
    """The user's own, else the shipped one: inside an installed package, or atop a checkout."""
    places = (Path(_USUAL_NAME), _PACKAGE / _USUAL_NAME, _PACKAGE.parent / _USUAL_NAME)
    return next(filter(Path.exists, places), places[0])


def check_model_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    if path.suffix != ".h5" or path.name.endswith(".weights.h5"):
        raise InputError(f"The model's file name must be like model.h5, not {path.name}.")
    check_output(path, MODEL, inputs)
    check_output(_plot_beside(path), PLOT)


def _plot_beside(model: Path) -> Path:
    return model.with_name(model.stem + LOSS_PLOT_ENDING)

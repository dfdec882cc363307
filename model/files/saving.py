"""Writes a model file: a plain Keras .h5 with our card as one more attribute."""

from pathlib import Path

import h5py

from autopilot.model.files.card import LOSS_PLOT_ENDING, Card
from autopilot.model.files.containers import CARD_ATTRIBUTE
from autopilot.model.runtime.backend import keras
from autopilot.model.runtime.native_logs import native_logs_hidden
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.outputs import Output, write_output

_MOST_METADATA_BYTES = 2**21


def save_model(network: keras.Model, card: Card, path: Path) -> Output:
    companions = [LOSS_PLOT_ENDING, *([".json"] if _needs_its_json(path) else [])]
    try:
        with write_output(path, companions) as output:
            # HDF5 can crash the process on a full disk, so first make sure that there is room.
            output.scratch.write_bytes(bytes(4 * network.count_params() + _MOST_METADATA_BYTES))
            with native_logs_hidden():  # Keras advises against .h5, which users expect.
                network.save(output.scratch)
            with h5py.File(output.scratch, "r+") as file:
                file.attrs[CARD_ATTRIBUTE] = card.to_json()
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"Cannot write {path}, which is unchanged: {cause}.") from error
    return output


def _needs_its_json(path: Path) -> bool:
    """Older projects keep the weights in model.h5, and the architecture in model.json."""
    try:
        with h5py.File(path) as file:
            return "model_config" not in file.attrs
    except OSError:
        return False

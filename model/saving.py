"""Writes a model file: a plain Keras .h5 with our card as one more attribute."""

from pathlib import Path

import h5py

from model.backend import keras
from model.card import Card
from model.native_logs import native_logs_hidden
from model.reading.containers import CARD_ATTRIBUTE
from preprocessing.errors import InputError
from preprocessing.files import atomic_write, keep_copy

_MOST_METADATA_BYTES = 2**21


def save_model(network: keras.Model, card: Card, path: Path) -> Path | None:
    """Replace `path` in one step. Returns the name under which its old content is kept."""
    try:
        with atomic_write(path) as scratch:
            # HDF5 can crash the process on a full disk, so first make sure that there is room.
            scratch.write_bytes(bytes(4 * network.count_params() + _MOST_METADATA_BYTES))
            with native_logs_hidden():  # Keras advises against .h5, which users expect.
                network.save(scratch)
            with h5py.File(scratch, "r+") as file:
                file.attrs[CARD_ATTRIBUTE] = card.to_json()
            return keep_copy(path)
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"Cannot write {path}, which is unchanged: {cause}.") from error

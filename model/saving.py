"""Writes a model file: a plain Keras .h5 with our card as one more attribute."""

from pathlib import Path

import h5py

from model.backend import keras
from model.card import Card
from model.native_logs import native_logs_hidden
from model.reading.containers import CARD_ATTRIBUTE
from preprocessing.errors import InputError
from preprocessing.files import atomic_write, keep_copy


def save_model(network: keras.Model, card: Card, path: Path) -> Path | None:
    """Replace `path` in one step. Returns the name under which its old content is kept."""
    try:
        with atomic_write(path) as scratch:
            with native_logs_hidden():  # Keras advises against .h5, which users expect.
                network.save(scratch)
            with h5py.File(scratch, "r+") as file:
                file.attrs[CARD_ATTRIBUTE] = card.to_json()
            return keep_copy(path)
    except (OSError, RuntimeError) as error:  # HDF5 reports a full disk as either.
        raise InputError(f"Cannot write {path}, which is unchanged: {error}") from error

"""Takes the architecture and the weights out of .h5, .keras and model.json files."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.frames import LFS_POINTER_START

MAX_MODEL_BYTES = 512 * 2**20
CARD_ATTRIBUTE = "autopilot"
_HDF5_START, _ZIP_START = b"\x89HDF", b"PK"
_BUILT_IN_FILTERS = {1, 2, 3, 32000}  # Any other would make HDF5 look for a plug-in to run.


@dataclass(frozen=True)
class StoredModel:
    path: Path
    config: dict[str, Any]
    keras_version: str
    # A .keras file keys weights by "layers/<class>/vars/<n>", a .h5 file by "<layer>/<weight>".
    weights: dict[str, Floats]
    weights_file: bytes  # The HDF5 file that they came from.
    card: str | None = None

    @property
    def is_keras_3(self) -> bool:
        """Keras 3's model.json has no version, and every earlier one that names modules has."""
        return self.keras_version.startswith("3.") or (
            not self.keras_version and "module" in self.config
        )


def read_stored_model(path: Path, content: bytes | None = None) -> StoredModel:
    """With `content`, the path is only a name for messages."""
    try:
        data = _read(path) if content is None else content
        if data.startswith(_HDF5_START):
            return _from_hdf5(path, data)
        if data.startswith(_ZIP_START):
            return _from_zip(path, data)
        if path.suffix.lower() == ".json":
            return _from_json(path, data)
    except (
        OSError,
        ValueError,
        KeyError,
        TypeError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(f"{path} is cut off or damaged: {str(error).splitlines()[0]}") from error
    raise InputError(
        f"{path} is {'not a Keras model' if data else 'empty'}; give a .h5, .keras or .json file."
    )


def needs_its_json(path: Path) -> bool:
    """Older projects keep the weights in model.h5, and the architecture in model.json."""
    try:
        with h5py.File(path) as file:
            return "model_config" not in file.attrs
    except OSError:
        return False


def _read(path: Path) -> bytes:
    if path.is_dir():
        raise InputError(f"{path} is a folder; give a .h5, .keras or .json model file.")
    if not path.is_file():
        raise InputError(f"There is no model file {path}. `python train.py` makes one.")
    _check_size(path, path.stat().st_size)
    data = path.read_bytes()
    if data.startswith(LFS_POINTER_START):
        raise InputError(f"{path} is a Git LFS pointer, not the model; run `git lfs pull`.")
    return data


def _check_size(path: Path, size_bytes: int) -> None:
    if size_bytes > MAX_MODEL_BYTES:
        raise InputError(f"{path} holds more than the limit of {MAX_MODEL_BYTES // 2**20} MB.")


def _parse_config(text: str | bytes) -> dict[str, Any]:
    config = json.loads(text)
    # The course's own example wrote json.dump(model.to_json()), which encodes it twice.
    return dict(json.loads(config) if isinstance(config, str) else config)


def _text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


def _from_hdf5(path: Path, data: bytes) -> StoredModel:
    attributes, weights = _read_hdf5(path, data)
    if "model_config" in attributes:
        config = _parse_config(attributes["model_config"])
    else:
        beside = path.with_name(
            path.name.removesuffix(path.suffix).removesuffix(".weights") + ".json"
        )
        if not beside.is_file():
            raise InputError(
                f"{path} holds weights but no architecture; put its {beside.name} beside it."
            )
        config = _parse_config(_read(beside))
    version = attributes.get("keras_version") or config.get("keras_version", "")
    return StoredModel(path, config, str(version), weights, data, attributes.get(CARD_ATTRIBUTE))


def _from_json(path: Path, data: bytes) -> StoredModel:
    config = _parse_config(data)
    candidates = [path.with_suffix(suffix) for suffix in (".h5", ".weights.h5", ".hdf5")]
    for beside in filter(Path.is_file, candidates):
        weights = _read_hdf5(beside, stored := _read(beside))[1]
        return StoredModel(path, config, str(config.get("keras_version", "")), weights, stored)
    raise InputError(
        f"{path} holds an architecture but no weights; put {candidates[0].name} beside it."
    )


def _from_zip(path: Path, data: bytes) -> StoredModel:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "config.json" not in archive.namelist():
            raise InputError(f"{path} is a zip but not a Keras model; give a .h5 or .keras file.")
        _check_size(path, sum(member.file_size for member in archive.infolist()))
        version = json.loads(archive.read("metadata.json"))["keras_version"]
        weights = _read_hdf5(path, stored := archive.read("model.weights.h5"))[1]
        config = _parse_config(archive.read("config.json"))
        return StoredModel(path, config, str(version), weights, stored)


def _read_hdf5(path: Path, data: bytes) -> tuple[dict[str, str], dict[str, Floats]]:
    with h5py.File(io.BytesIO(data)) as file:
        datasets = _contained_datasets(path, file)
        _check_size(path, sum(4 * dataset.size for dataset in datasets.values()))
        root = file.get("model_weights", file)
        if "layer_names" in root.attrs:
            datasets = {
                f"{layer}/{weight}": root[layer][weight]
                for layer in map(_text, root.attrs["layer_names"])
                for weight in map(_text, root[layer].attrs["weight_names"])
            }
        weights = {name: np.asarray(each[()], np.float32) for name, each in datasets.items()}
        wanted = ("model_config", "keras_version", CARD_ATTRIBUTE)
        return {name: _text(file.attrs[name]) for name in wanted if name in file.attrs}, weights


def _contained_datasets(path: Path, file: h5py.File) -> dict[str, h5py.Dataset]:
    """Every dataset, having made sure that none leads out of the file."""
    links: list[tuple[str, Any]] = []
    file.visititems_links(lambda name, link: links.append((name, link)))
    refusal = InputError(f"{path} refers to other files or plug-ins, which is not allowed.")
    if not all(isinstance(link, h5py.HardLink) for _, link in links):
        raise refusal
    datasets = {}
    for name, _ in links:
        if isinstance(item := file[name], h5py.Dataset):
            layout = item.id.get_create_plist()
            filters = {layout.get_filter(n)[0] for n in range(layout.get_nfilters())}
            if item.external or item.is_virtual or filters - _BUILT_IN_FILTERS:
                raise refusal
            # Keras 2.13 named the group differently, and on Windows it used backslashes.
            name = name.replace("\\", "/").replace("_layer_checkpoint_dependencies", "layers")
            if not name.startswith("optimizer"):
                datasets[name] = item
    return datasets

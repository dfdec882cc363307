"""Which model file a command reads, and whether it may write one."""

from collections.abc import Iterable
from pathlib import Path

from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.outputs import MODEL, check_output

_NAME = "model.h5"
_PACKAGE = Path(__file__).resolve().parents[1]


def default_model() -> Path:
    """The user's own, else the shipped one: inside an installed package, or atop a checkout."""
    places = (Path(_NAME), _PACKAGE / _NAME, _PACKAGE.parent / _NAME)
    return next(filter(Path.exists, places), places[0])


def check_model_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    if path.suffix != ".h5" or path.name.endswith(".weights.h5"):
        raise InputError(f"The model's file name must be like model.h5, not {path.name}.")
    check_output(path, MODEL, inputs)

"""An autopilot for the Udacity self-driving-car simulator.

    model = autopilot.train("track1", network=build)  # build(input_shape) gives a Keras model
    autopilot.lap(model)  # Will it get round the lake and the jungle?
    model.save("model.h5")
    autopilot.drive(model)

`read` and `load` open recordings and models, `evaluate` scores on recordings, `batches` feeds your
own `fit`, and `write_up` and `export_standalone` make what you hand in. Input that cannot be used
raises `InputError`.
"""

import importlib
from typing import TYPE_CHECKING, Any

from autopilot.checkout import mount_top_folders

if TYPE_CHECKING:
    from autopilot.datasets import Batches, batches
    from autopilot.evaluating import Scores, evaluate
    from autopilot.evaluation.lap_result import Lap
    from autopilot.evaluation.scoring import Score
    from autopilot.exporting import export_standalone
    from autopilot.lapping import Laps, lap
    from autopilot.models import Model, load
    from autopilot.preprocessing.errors import InputError
    from autopilot.serving import Run, drive
    from autopilot.tracks import Track, read
    from autopilot.training import train
    from autopilot.writing_up import write_up

__version__ = "0.2.0"
__all__ = [
    "Batches", "InputError", "Lap", "Laps", "Model", "Run", "Score", "Scores", "Track",
    "batches", "drive", "evaluate", "export_standalone", "lap", "load", "read", "train",
    "write_up",
]  # fmt: skip

# Each module is loaded at the first use of one of its names, so that importing takes no time.
_NAMES_BY_MODULE = {
    "datasets": ("Batches", "batches"),
    "evaluating": ("Scores", "evaluate"),
    "evaluation.lap_result": ("Lap",),
    "evaluation.scoring": ("Score",),
    "exporting": ("export_standalone",),
    "lapping": ("Laps", "lap"),
    "models": ("Model", "load"),
    "preprocessing.errors": ("InputError",),
    "serving": ("Run", "drive"),
    "tracks": ("Track", "read"),
    "training": ("train",),
    "writing_up": ("write_up",),
}

mount_top_folders()

if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> Any:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(importlib.import_module(f"autopilot.{module}"), name)
        raise AttributeError(f"module 'autopilot' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

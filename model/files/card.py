"""What our model files say about themselves, beside the Keras network."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.inputs import IMAGE_ONLY, INPUTS
from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.preprocessing.settings import settings_from_json
from autopilot.preprocessing.transform import Transform

FORMAT_VERSION = 1
COURSE_SPEED_MPH = 9.0
LOSS_PLOT_ENDING = "-loss.png"  # Of the file beside a model that shows its history.
EPOCH_SCORES = ("number", "training_mse", "validation_mse", "departures", "seconds", "offset_m")


def _number(value: Any) -> float | None:
    return value if isinstance(value, int | float) else None


def camera_kind(manifest: Manifest) -> str:
    return "simulator" if manifest.camera else "real"


@dataclass(frozen=True)
class Card:
    transform: Transform
    speed_mph: float | None = None  # Set for models that were not made for our usual speed.
    inputs: tuple[str, ...] = IMAGE_ONLY
    camera: str = "simulator"  # Or "real".
    history: dict[str, Any] = field(default_factory=dict)  # For people; no driving depends on it.

    @classmethod
    def for_frames_of(
        cls, manifest: Manifest, transform: Transform, inputs: tuple[str, ...] = IMAGE_ONLY
    ) -> "Card":
        return cls(transform, inputs=inputs, camera=camera_kind(manifest))

    @property
    def is_assumed(self) -> bool:
        """Its transform is our guess, which nobody has stated or tried."""
        return bool(self.history.get("preprocessing") == "assumed")

    @property
    def epochs(self) -> list[dict[str, float | None]]:
        """Each epoch's scores, with None for those that were not measured."""
        try:
            # Up to 0.2.0, departures were kept as the `cost` of a recipe that drove.
            has_driven = self.history.get("settings", {}).get("closed_loop")
            epochs = [
                {"departures": each.get("cost") if has_driven else None} | each
                for each in self.history.get("epochs", ())
            ]
            return [{key: _number(each.get(key)) for key in EPOCH_SCORES} for each in epochs]
        except (AttributeError, TypeError):  # Anyone may have edited the history.
            return []

    def check_fits(self, manifest: Manifest, source: str, model: str = "The model") -> None:
        """Refuse a source of frames that the model was not made for, saying why."""
        ours, theirs = (
            (self.camera, self.transform.frame_size),
            (camera_kind(manifest), manifest.frame_size),
        )
        if ours != theirs:
            made_for, given = (f"a {kind} camera of {w}x{h}" for kind, (w, h) in (ours, theirs))
            raise InputError(f"{model} is for {made_for}, and {source} has {given}.")
        if missing := [
            name for name in self.inputs if name not in (*IMAGE_ONLY, *manifest.signals)
        ]:
            raise InputError(f"{model} needs {' and '.join(missing)}, and {source} has none.")

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)})

    @classmethod
    def from_json(cls, text: str, path: Path) -> "Card":
        try:
            fields = json.loads(text)
            if fields["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path} was written by a newer autopilot; upgrade to open it.")
            transform = settings_from_json(Transform, fields["transform"])
            speed_mph = fields["speed_mph"] and float(fields["speed_mph"])
            inputs = tuple(sorted(fields["inputs"], key=INPUTS.index))
            return cls(transform, speed_mph, inputs, str(fields["camera"]), dict(fields["history"]))
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{path} has a damaged description: {error}") from error

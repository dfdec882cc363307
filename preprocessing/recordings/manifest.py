"""recording.json: who drove, in which car, behind which camera."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA, Camera
from autopilot.preprocessing.geometry.car import SIMULATOR_CAR, UDACITY_CAR, Car
from autopilot.preprocessing.inputs import STATE_INPUTS
from autopilot.preprocessing.settings import settings_from_json
from autopilot.preprocessing.transform import MAX_SIDE_PX

MANIFEST_NAME = "recording.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Manifest:
    """The defaults describe a recording with no manifest: a person's, from the simulator."""

    driver: str = "person"  # Or "model", or "built-in" for the practice track's own driver.
    frame_size: tuple[int, int] = SIMULATOR_CAMERA.size
    camera: Camera | None = SIMULATOR_CAMERA  # None where its geometry is not known.
    car: Car = SIMULATOR_CAR
    signals: tuple[str, ...] = STATE_INPUTS  # What it holds beside images and steering.

    def __post_init__(self) -> None:
        if not all(0 < side <= MAX_SIDE_PX for side in self.frame_size):
            raise InputError(
                f"Frames of {self.frame_size} are not 1 to {MAX_SIDE_PX} pixels a side."
            )
        if self.camera and self.camera.size != self.frame_size:
            raise ValueError("the camera's size is not the frames'")

    @classmethod
    def of_real_car(cls, frame_size: tuple[int, int], signals: tuple[str, ...]) -> "Manifest":
        return cls(frame_size=frame_size, camera=None, car=UDACITY_CAR, signals=signals)

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2) + "\n"

    @classmethod
    def from_json(cls, data: bytes, name: str) -> "Manifest":
        try:
            fields: dict[str, Any] = dict(json.loads(data))
            if fields.pop("format_version") > FORMAT_VERSION:
                raise InputError(f"{name} was written by a newer autopilot; upgrade to read it.")
            return settings_from_json(cls, fields)
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{name} is damaged: {error}") from error

"""recording.json: who drove, in which car, behind which camera."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from preprocessing.errors import InputError
from preprocessing.geometry.camera import SIMULATOR_CAMERA, Camera
from preprocessing.geometry.car import SIMULATOR_CAR, Car
from preprocessing.settings import settings_from_json

MANIFEST_NAME = "recording.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Manifest:
    """The defaults describe a recording with no manifest: a person's, from the simulator."""

    driver: str = "person"  # Or "model", or "built-in" for the practice track's own driver.
    camera: Camera = SIMULATOR_CAMERA
    car: Car = SIMULATOR_CAR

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

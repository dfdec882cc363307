"""What our model files say about themselves, beside the Keras network."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from preprocessing.errors import InputError
from preprocessing.settings import settings_from_json
from preprocessing.transform import Transform

FORMAT_VERSION = 1
COURSE_SPEED_MPH = 9.0


@dataclass(frozen=True)
class Card:
    transform: Transform
    speed_mph: float | None = None  # Set for models that were not made for our usual speed.
    history: dict[str, Any] = field(default_factory=dict)  # For people; nothing depends on it.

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
            return cls(transform, speed_mph, dict(fields["history"]))
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{path} has a damaged description: {error}") from error

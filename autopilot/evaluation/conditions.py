"""What a run is made harder by, from the words in which the user asks for it."""

import itertools
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from autopilot.evaluation import lighting
from autopilot.evaluation.weather import EFFECTS, STRENGTHS
from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import Camera
from autopilot.worlds.views import Perturbation, View

CLEAR = "none"
LONGEST_DELAY_MS = 1000
_USUAL_STRENGTH = "3"
_MOST_WEATHERS = 200
_STRENGTHS_FORM = re.compile(r"[1-5](-[1-5])?(,[1-5](-[1-5])?)*")

OwnWeather = Callable[[Pixels], Any]
Perturb = str | OwnWeather | Iterable[str | OwnWeather] | None


@dataclass(frozen=True)
class Weather:
    """Of one run: effects with their strengths, or the user's function."""

    effects: tuple[tuple[str, int], ...] = ()
    own: OwnWeather | None = None

    @property
    def name(self) -> str:
        if self.own:
            return str(getattr(self.own, "__name__", type(self.own).__name__))
        return "+".join(f"{effect}:{strength}" for effect, strength in self.effects) or CLEAR


@dataclass(frozen=True)
class Conditions:
    weather: Weather = Weather()
    seed: int = 0
    delay_ms: float = 0.0
    shadow_bands: bool = False
    low_light: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.delay_ms <= LONGEST_DELAY_MS:
            raise InputError(f"The delay must be 0 to {LONGEST_DELAY_MS} ms, not {self.delay_ms}.")
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"The seed must be a whole number from 0, not {self.seed!r}.")

    @property
    def delay_s(self) -> float:
        return self.delay_ms / 1000

    def perturbation(self, camera: Camera) -> Perturbation:
        steps = [lighting.shadow_bands(camera)] if self.shadow_bands else []
        steps += [lighting.low_light(camera)] if self.low_light else []
        for effect, strength in self.weather.effects:
            rng = np.random.default_rng([self.seed, *effect.encode()])
            steps.append(EFFECTS[effect](camera, strength, rng))
        steps += [self._own] if self.weather.own else []

        def perturb(view: View) -> Pixels:
            for step in steps:
                view = view._replace(frame=step(view))
            return view.frame

        return perturb

    def _own(self, view: View) -> Pixels:
        assert self.weather.own
        frame = np.ascontiguousarray(self.weather.own(view.frame.copy()))
        if frame.shape != view.frame.shape or frame.dtype != np.uint8:
            raise InputError(
                f"{self.weather.name} must return a frame like the one that it is given: uint8 of "
                f"shape {view.frame.shape}, not {frame.dtype} of shape {frame.shape}."
            )
        return frame


def weathers_of(perturb: Perturb) -> list[Weather]:
    """One for each run. "fog:1-3" is three, and "fog:2+night" is one."""
    weathers = []
    for each in (
        perturb if isinstance(perturb, Iterable) and not isinstance(perturb, str) else [perturb]
    ):
        if callable(each):
            weathers.append(Weather(own=each))
        elif each is None or str(each).lower() == CLEAR:
            weathers.append(Weather())
        else:
            mixes = itertools.product(*map(_effects, str(each).lower().split("+")))
            weathers += map(Weather, itertools.islice(mixes, _MOST_WEATHERS + 1))
    if len(weathers) > _MOST_WEATHERS:
        raise InputError(f"That is over the limit of {_MOST_WEATHERS} weathers in one sweep.")
    return list(dict.fromkeys(weathers)) or [Weather()]


def _effects(text: str) -> list[tuple[str, int]]:
    name, colon, strengths = text.partition(":")
    if name not in EFFECTS:
        raise InputError(
            f"There is no weather {name!r}; choose from {', '.join(EFFECTS)} and {CLEAR}."
        )
    if colon and not _STRENGTHS_FORM.fullmatch(strengths):
        raise InputError(
            f"In {text!r}, the strength must be {STRENGTHS[0]} to {STRENGTHS[-1]}, as in {name}:2, "
            f"{name}:1-5 or {name}:1,3,5."
        )
    spans = (
        sorted((int(span[0]), int(span[-1]))) for span in (strengths or _USUAL_STRENGTH).split(",")
    )
    return [(name, strength) for low, high in spans for strength in range(low, high + 1)]

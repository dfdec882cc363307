"""A circuit by its name or its seed, ready to be driven and seen."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from autopilot.preprocessing.errors import InputError
from autopilot.worlds.circuits.plan import NAMED_CIRCUITS, Plan, read_plan
from autopilot.worlds.circuits.random_plan import GRADES, random_plan
from autopilot.worlds.circuits.road import Road
from autopilot.worlds.circuits.scenery.looks import Look
from autopilot.worlds.circuits.scenery.named_looks import LOOKS
from autopilot.worlds.circuits.scenery.random_look import random_look
from autopilot.worlds.circuits.scenery.scene import build_scene

if TYPE_CHECKING:
    from autopilot.worlds.circuits.rendering.renderer import Renderer

LARGEST_SEED = 2**31 - 1
_PLAN, _LOOK, _SCENERY = range(3)  # Each has its own random numbers, so a look moves no bend.


@dataclass(frozen=True, eq=False)
class Circuit:
    name: str | int
    plan: Plan
    look: Look
    look_name: str  # "own" for a generated circuit's.
    reverse: bool = False

    @cached_property
    def road(self) -> Road:
        """In the direction of driving."""
        return Road.of(self.plan).reversed() if self.reverse else Road.of(self.plan)

    @cached_property
    def renderer(self) -> "Renderer":
        from autopilot.worlds.circuits.rendering.renderer import (
            Renderer,  # Late: Numba is slow to load.
        )

        road, rng = Road.of(self.plan), _random(self.name, _SCENERY)
        meshes = build_scene(self.plan, road, self.look, rng)
        return Renderer(meshes, self.look.sky, self.look.sun, road.middle_m)


def open_circuit(
    name: str | int, look: str | None = None, *, reverse: bool = False, shadows: bool = True
) -> Circuit:
    """A seed's last digit is its grade. With no `look`, each circuit has its own."""
    if look is not None and look not in LOOKS:
        raise InputError(f"There is no look {look!r}; choose from {', '.join(LOOKS)}.")
    if isinstance(name := _name_or_seed(name), str):
        plan, own_look = read_plan(name), LOOKS[name]
    else:
        plan = random_plan(name % GRADES, _random(name, _PLAN))
        own_look = random_look(_random(name, _LOOK))
    chosen = LOOKS[look] if look else own_look
    if not shadows:
        chosen = replace(chosen, sun=replace(chosen.sun, shadows=0.0))
    return Circuit(name, plan, chosen, look or (name if isinstance(name, str) else "own"), reverse)


def _name_or_seed(given: object) -> str | int:
    text = str(given).lower()
    if text in NAMED_CIRCUITS:
        return text
    if isinstance(given, str | Integral) and text.isdecimal() and float(text) <= LARGEST_SEED:
        return int(text)
    raise InputError(
        f"There is no circuit {given!r}; choose {', '.join(NAMED_CIRCUITS)}, "
        f"or a seed from 0 to {LARGEST_SEED}."
    )


def _random(name: str | int, purpose: int) -> np.random.Generator:
    return np.random.default_rng([purpose, *([name] if isinstance(name, int) else name.encode())])

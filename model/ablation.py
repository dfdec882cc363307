"""Turns parts of a recipe off, so that a student can measure what each one is worth."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from autopilot.model.recipes import Recipe
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.samples.augmentation import Augmentation

Change = Callable[[Recipe], Recipe]


def _off(
    recorded: dict[str, Any] | None = None,
    synthesised: dict[str, Any] | None = None,
    spreads: Iterable[str] = (),
    effects: Iterable[str] = (),
) -> Change:
    """A part has one setting where frames are used as recorded, and another where synthesised."""

    def change(recipe: Recipe) -> Recipe:
        whole, still = recipe.augmentation, dict.fromkeys(spreads, 0.0)
        viewpoints = whole.viewpoints and replace(
            whole.viewpoints,
            plain=replace(whole.viewpoints.plain, **still),
            repainted=replace(whole.viewpoints.repainted, **still),
            **synthesised or {},
        )
        kept = tuple(name for name in whole.effects if name not in effects)
        less = replace(whole, viewpoints=viewpoints, effects=kept, **recorded or {})
        return replace(recipe, augmentation=less)

    return change


PARTS: dict[str, Change] = {
    "balancing": _off({"balance": 0.0}),
    "side-cameras": _off({"side_correction": None}, {"side_cameras": False}),
    "flip": _off({"flip": False}, {"mirror": False}),
    "viewpoints": _off(
        {"shift_px": (0, 0)}, None, ("offset_m", "yaw_rad", "pitch_rad", "roll_rad")
    ),
    "bends": _off(spreads=("bend_per_m",)),
    "hills": _off(spreads=("hill_per_m", "twist_per_m")),
    "repainting": _off(synthesised={"repainted_share": 0.0}),
    "colour": _off(effects=("recolour", "brightness")),
    "shadows": _off(effects=("patchy-shade", "side-shadow")),
    "smear": _off(effects=("smear",)),
    "consistency": lambda each: replace(each, consistency_weight=0.0, consistency_bias_weight=0.0),
    "gain": lambda each: replace(each, bend_gain=0.0),
    "all": lambda each: replace(each, augmentation=Augmentation(), bend_gain=0.0),
}


def without(recipe: Recipe, parts: Iterable[str]) -> Recipe:
    for part in parts:
        if part not in PARTS:
            raise InputError(f"There is no part {part!r}; choose from {', '.join(PARTS)}.")
        recipe = PARTS[part](recipe)
    return recipe

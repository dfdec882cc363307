"""Turns parts of a recipe off, so that a student can measure what each one is worth."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from autopilot.model.recipes import Recipe
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.samples.augmentation import Augmentation

Change = Callable[[Recipe], Recipe]


def changing(
    recorded: dict[str, Any] | None = None,
    synthesised: dict[str, Any] | None = None,
    generated: dict[str, Any] | None = None,
    effects: Iterable[str] = (),
) -> Change:
    """A part may have a setting for each kind of view."""

    def change(recipe: Recipe) -> Recipe:
        whole = recipe.augmentation
        less = replace(
            whole,
            viewpoints=whole.viewpoints and replace(whole.viewpoints, **synthesised or {}),
            circuits=whole.circuits and replace(whole.circuits, **generated or {}),
            effects=tuple(name for name in whole.effects if name not in effects),
        )
        return replace(recipe, augmentation=replace(less, **recorded or {}))

    return change


def without_circuits(recipe: Recipe) -> Recipe:
    """The recording alone must then teach bends and recovery, so it is made to show more."""
    further = {"offset_m": 0.6, "one_camera_offset_m": 0.9, "yaw_rad": 0.1}
    alone = changing({"circuits": None, "balance": 0.4}, further)
    return alone(recipe) if recipe.augmentation.circuits else recipe


_STILL = dict.fromkeys(("offset_m", "one_camera_offset_m", "yaw_rad", "pitch_rad", "roll_rad"), 0.0)
PARTS: dict[str, Change] = {
    "circuits": without_circuits,
    "mistakes": changing(generated={"from_mistakes": False}),
    "balancing": changing({"balance": 0.0}),
    "side-cameras": changing({"side_correction": None}, {"side_cameras": False}),
    "flip": changing({"flip": False}, {"mirror": False}),
    "viewpoints": changing({"shift_px": (0, 0)}, _STILL),
    "smear": changing(synthesised={"smeared_share": 0.0}),
    "colour": changing(effects=("recolour", "brightness")),
    "shadows": changing(effects=("patchy-shade", "side-shadow")),
    "lens": changing(effects=("rare-occlusion", "occlusion", "defocus", "grain")),
    "gain": lambda each: replace(each, bend_gain=0.0),
    "steadiness": lambda each: replace(each, steadiness=0.0),
    "all": lambda each: replace(each, augmentation=Augmentation(), bend_gain=0.0, steadiness=0.0),
}


def without(recipe: Recipe, parts: Iterable[str]) -> Recipe:
    if unknown := (wanted := set(parts)) - set(PARTS):
        raise InputError(f"There is no part {min(unknown)!r}; choose from {', '.join(PARTS)}.")
    for part, change in PARTS.items():  # In this order, whatever the user's.
        recipe = change(recipe) if part in wanted else recipe
    return recipe

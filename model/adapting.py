"""Fits a recipe to the options and the data at hand."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from autopilot.model.ablation import changing, without_circuits
from autopilot.model.files.card import Card
from autopilot.model.policy import ROAD, ROAD_AHEAD
from autopilot.model.recipes import RECIPES, Architecture, Recipe
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA
from autopilot.preprocessing.inputs import IMAGE_ONLY, INPUTS
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.augmentation import Augmentation, Circuits
from autopilot.preprocessing.settings import settings_from_json
from autopilot.preprocessing.transform import Transform

_REAL_ROAD_SHARE = (0.42, 0.94)  # Of the frame's height: from above the horizon to the bonnet.
# A real car cruises within a tenth of its lock, and a new network's output should start so too.
_REAL_OUTPUT_SCALE = 0.1
_STEPS_ON_LARGE_IMAGES = 400
_FINE_TUNING_STEPS, _FINE_TUNING_RATES = 300, {"muon": 4e-4, "adam": 1e-4}


def recipe_in(card: Card) -> Recipe | None:
    """What a model was trained with, if its history says so in today's words."""
    try:
        return settings_from_json(Recipe, card.history["settings"])
    except (KeyError, TypeError, ValueError):
        return None


def recipe_behind(card: Card, recordings: Sequence[Recording]) -> Recipe | None:
    """Where the settings are in an earlier release's words, the recipe's name tells them."""
    named = RECIPES.get(str(card.history.get("recipe")))
    recipe = recipe_in(card) or (named and for_camera(named, recordings, keep_transform=True))
    return recipe and replace(recipe, transform=card.transform)


def _recipe_of_ours(card: Card) -> Recipe | None:
    """For a model that learned from viewpoints. An earlier release's goes on in today's way."""
    default = RECIPES["default"]
    if own := recipe_in(card):
        return own if own.augmentation.viewpoints and own.transform == card.transform else None
    if card.transform == with_backbone(default).transform:
        return with_backbone(default)
    is_ours = card.transform.scaling in ("log", "local-contrast") or _had_viewpoints(card)
    return with_transform(default, card.transform) if is_ours else None


def _had_viewpoints(card: Card) -> bool:
    match card.history:
        case {"settings": {"augmentation": {"viewpoints": dict()}}}:
            return True
    return False


def for_fine_tuning(card: Card, further_outputs: Sequence[str]) -> Recipe:
    """Gentle steps, for a network that keeps the transform and the inputs that it came with."""
    default = RECIPES["default"]
    if own := _recipe_of_ours(card):
        circuits = Circuits(road_ahead=ROAD_AHEAD in further_outputs)
        gentle = replace(
            own,
            architecture=None,
            inputs=card.inputs,
            augmentation=replace(own.augmentation, circuits=own.augmentation.circuits and circuits),
            epochs=1,
            steps_per_epoch=min(own.steps_per_epoch or _FINE_TUNING_STEPS, _FINE_TUNING_STEPS),
            batch_size=min(own.batch_size, default.batch_size),
            learning_rate=min(own.learning_rate, _FINE_TUNING_RATES[own.optimiser]),
        )
        return with_road_head(gentle) if ROAD in further_outputs else gentle
    # Other people's networks learned the recorded steering, and go on with it.
    return replace(
        default,
        architecture=None,
        inputs=card.inputs,
        transform=card.transform,
        augmentation=Augmentation(
            balance=0.4, side_correction=0.2, flip=True, effects=("brightness",)
        ),
        epochs=4,
        steps_per_epoch=150,
        optimiser="adam",
        learning_rate=_FINE_TUNING_RATES["adam"],
        huber_delta=None,
        bend_gain=0,
    )


def for_own_network(recipe: Recipe) -> Recipe:
    """A user's network gives only the steering."""
    return changing(generated={"road_ahead": False})(replace(recipe, architecture=None))


def _changed(recipe: Recipe, **changes: Any) -> Architecture | None:
    return recipe.architecture and replace(recipe.architecture, **changes)


def with_backbone(recipe: Recipe) -> Recipe:
    """ResNet-18 in place of the convolutions: frozen for half of the epochs, then tuned."""
    return replace(
        recipe,
        architecture=_changed(recipe, backbone=True, convolutions=((32, 1, 1),)),
        transform=replace(recipe.transform, size=(128, 48), scaling="none"),
        epochs=16,
        steps_per_epoch=150,
        batch_size=32,
        optimiser="adam",
        learning_rate=1e-3,
    )


def with_road_head(recipe: Recipe) -> Recipe:
    if recipe.augmentation.viewpoints is None:
        raise InputError("--segment needs the default recipe, and the simulator's camera.")
    return changing(synthesised={"mark_corridor": True})(recipe)


def with_transform(recipe: Recipe, transform: Transform) -> Recipe:
    """The recipe for other preprocessing than its own."""
    steps, augmentation = recipe.steps_per_epoch, recipe.augmentation
    if steps and math.prod(transform.size) > 2 * math.prod(recipe.transform.size):
        steps = min(steps, _STEPS_ON_LARGE_IMAGES)  # Each takes many times as long.
    if recipe.transform.discounts_light and not transform.discounts_light:
        # On plain pixels, changes this strong hide the road: ELU networks never start to learn.
        effects = tuple(
            "brightness" if name == "recolour" else name for name in augmentation.effects
        )
        augmentation = replace(augmentation, effects=effects)
    return replace(recipe, transform=transform, steps_per_epoch=steps, augmentation=augmentation)


def with_inputs(recipe: Recipe, names: Sequence[str]) -> Recipe:
    if unknown := set(names) - set(INPUTS):
        raise InputError(f"There is no input {min(unknown)!r}; choose from {', '.join(INPUTS)}.")
    return replace(recipe, inputs=tuple(name for name in INPUTS if name in names))


def for_camera(recipe: Recipe, recordings: Sequence[Recording], *, keep_transform: bool) -> Recipe:
    """Without the camera's geometry there is no warp, no replay and no side-camera correction."""
    manifest = recordings[0].manifest
    if manifest.camera:
        can_be_drawn = manifest.camera == SIMULATOR_CAMERA and "image" in recipe.inputs
        return recipe if can_be_drawn else without_circuits(recipe)
    transform: Transform = recipe.transform
    if not keep_transform:
        top, bottom = (round(share * manifest.frame_size[1]) for share in _REAL_ROAD_SHARE)
        transform = replace(transform, frame_size=manifest.frame_size, rows=(top, bottom))
    return replace(
        recipe,
        architecture=_changed(recipe, output_scale=_REAL_OUTPUT_SCALE),
        transform=transform,
        # Only the image would be mirrored, so with other inputs nothing is.
        augmentation=Augmentation(
            flip=recipe.inputs == IMAGE_ONLY, effects=recipe.augmentation.effects
        ),
        steps_per_epoch=recipe.steps_per_epoch and min(recipe.steps_per_epoch, 300),
        bend_gain=0,
        random_split=False,
        closed_loop=False,
    )

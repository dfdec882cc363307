"""Fits a recipe to the options and the data at hand."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from autopilot.model.files.card import Card
from autopilot.model.recipes import RECIPES, Architecture, Recipe
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.inputs import IMAGE_ONLY, INPUTS
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.augmentation import Augmentation
from autopilot.preprocessing.transform import Transform

_REAL_ROAD_SHARE = (0.42, 0.94)  # Of the frame's height: from above the horizon to the bonnet.
# A real car cruises within a tenth of its lock, and a new network's output should start so too.
_REAL_OUTPUT_SCALE = 0.1


def for_fine_tuning(card: Card, *, has_road_head: bool) -> Recipe:
    """Gentle steps, for a network that keeps the transform and the inputs that it came with."""
    default = replace(RECIPES["default"], inputs=card.inputs, architecture=None)
    for own in (default, with_backbone(default)):
        if card.transform == own.transform:
            gentle = replace(own, epochs=3, learning_rate=own.learning_rate / 5)
            return with_road_head(gentle) if has_road_head else gentle
    # Imagined views are too slow to make at other networks' sizes.
    return replace(
        default,
        transform=card.transform,
        augmentation=Augmentation(
            balance=0.4, side_correction=0.2, flip=True, effects=("brightness",)
        ),
        epochs=4,
        steps_per_epoch=150,
        optimiser="adam",
        learning_rate=1e-4,
        bend_boost=0,
    )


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
    views = recipe.augmentation.views
    if views is None:
        raise InputError("--segment needs the default recipe, and the simulator's camera.")
    marking = replace(recipe.augmentation, views=replace(views, mark_corridor=True))
    return replace(recipe, augmentation=marking)


def with_inputs(recipe: Recipe, names: Sequence[str]) -> Recipe:
    if unknown := set(names) - set(INPUTS):
        raise InputError(f"There is no input {min(unknown)!r}; choose from {', '.join(INPUTS)}.")
    return replace(recipe, inputs=tuple(name for name in INPUTS if name in names))


def for_camera(recipe: Recipe, recordings: Sequence[Recording], *, keep_transform: bool) -> Recipe:
    """Without the camera's geometry there is no warp, no replay and no side-camera correction."""
    manifest = recordings[0].manifest
    if manifest.camera:
        return recipe
    transform: Transform = recipe.transform
    if not keep_transform:
        top, bottom = (round(share * manifest.frame_size[1]) for share in _REAL_ROAD_SHARE)
        transform = replace(transform, frame_size=manifest.frame_size, rows=(top, bottom))
    effects = tuple(name for name in recipe.augmentation.effects if name != "smear")
    return replace(
        recipe,
        architecture=_changed(recipe, output_scale=_REAL_OUTPUT_SCALE),
        transform=transform,
        # Only the image would be mirrored, so with other inputs nothing is.
        augmentation=Augmentation(flip=recipe.inputs == IMAGE_ONLY, effects=effects),
        steps_per_epoch=recipe.steps_per_epoch and min(recipe.steps_per_epoch, 300),
        bend_boost=0,
        random_split=False,
        closed_loop=False,
    )

"""Training recipes: the published ones and ours, all as settings of one pipeline."""

from dataclasses import dataclass, replace

from preprocessing.samples.augmentation import Augmentation, Views
from preprocessing.transform import Transform


@dataclass(frozen=True)
class Architecture:
    convolutions: tuple[tuple[int, int, int], ...]  # Filters, kernel and stride of each.
    dense: tuple[int, ...]
    padding: str = "valid"
    dropouts: int = 0  # How many of the dense layers have dropout before them.
    output: str = "linear"


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    transform: Transform
    augmentation: Augmentation
    epochs: int
    steps_per_epoch: int | None = None  # None makes an epoch one pass over the frames.
    batch_size: int = 64
    optimiser: str = "adam"
    learning_rate: float = 1e-4
    bend_boost: float = 0.0  # How much harder than its label the network steers in bends.
    twin_weight: float = 0.0  # The cost of steering differently on two warps to one pose.
    # A random split and the lowest validation error, in place of time and closed-loop score.
    published_validation: bool = True


_PILOTNET = ((24, 5, 2), (36, 5, 2), (48, 5, 2), (64, 3, 1), (64, 3, 1))
_BASELINE = Recipe(
    Architecture(_PILOTNET, dense=(1164, 100, 50, 10), dropouts=3, output="tanh"),
    Transform(size=(200, 66)),
    Augmentation(),
    epochs=30,
)
_NORMALIZED = replace(
    _BASELINE, transform=Transform(rows=(56, 150), size=(200, 66), scaling="standardise"), epochs=20
)

RECIPES = {
    "default": Recipe(
        Architecture(
            ((16, 4, 2), (32, 3, 2), (48, 3, 2), (64, 3, 2)), dense=(128, 64), padding="same"
        ),
        Transform(rows=(38, 134), size=(80, 32), scaling="local-contrast"),
        Augmentation(balance=0.4, views=Views(), effects=("recolour", "patchy-shade", "smear")),
        epochs=5,
        steps_per_epoch=1000,
        optimiser="muon",
        learning_rate=4e-3,
        twin_weight=1.5,
        bend_boost=1.5,
        published_validation=False,
    ),
    "nvidia": Recipe(
        Architecture(_PILOTNET, dense=(100, 50, 10)),
        Transform(rows=(60, 135), size=(200, 66), scaling="half"),
        Augmentation(
            balance=1.0,
            side_correction=0.2,
            shift_px=(50, 5),
            flip=True,
            effects=("brightness", "side-shadow"),
        ),
        epochs=5,
    ),
    "baseline": _BASELINE,
    "normalized": _NORMALIZED,
    "side-cameras": replace(
        _NORMALIZED, augmentation=Augmentation(side_correction=0.25), epochs=10
    ),
}


def fine_tuning_recipe(transform: Transform) -> Recipe:
    """Gentle steps, for a network that keeps the transform that it came with."""
    default = RECIPES["default"]
    if transform == default.transform:
        return replace(default, epochs=3, learning_rate=default.learning_rate / 5)
    # Imagined views are too slow to make at other networks' sizes, and effects need RGB.
    effects = () if transform.colour_first else ("brightness",)
    return replace(
        default,
        transform=transform,
        augmentation=Augmentation(balance=0.4, side_correction=0.2, flip=True, effects=effects),
        epochs=4,
        steps_per_epoch=150,
        optimiser="adam",
        learning_rate=1e-4,
    )

"""Training recipes: the published ones and ours, all as settings of one pipeline."""

from dataclasses import dataclass, replace

from autopilot.preprocessing.inputs import IMAGE_ONLY
from autopilot.preprocessing.samples.augmentation import Augmentation, Views
from autopilot.preprocessing.transform import Transform


@dataclass(frozen=True)
class Architecture:
    convolutions: tuple[tuple[int, int, int], ...]  # Filters, kernel and stride of each.
    dense: tuple[int, ...]
    padding: str = "valid"
    dropouts: int = 0  # How many of the dense layers have dropout before them.
    output: str = "linear"
    output_scale: float = 1.0
    backbone: bool = False  # ImageNet's ResNet-18 comes before the convolutions.


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture | None  # None when fine-tuning a network that exists already.
    transform: Transform
    augmentation: Augmentation
    epochs: int
    steps_per_epoch: int | None = None  # None makes an epoch one pass over the frames.
    batch_size: int = 64
    optimiser: str = "adam"
    learning_rate: float = 1e-4
    bend_boost: float = 0.0  # How much harder than its label the network steers in bends.
    twin_weight: float = 0.0  # The cost of steering differently on two warps to one pose.
    twin_bias_weight: float = 0.0  # The further cost of differing the same way throughout.
    random_split: bool = True  # As published. Otherwise whole stretches of time are held out.
    closed_loop: bool = False  # Choose the checkpoint by driving, and not by validation error.
    anneal: bool = False
    inputs: tuple[str, ...] = IMAGE_ONLY

    @property
    def has_backbone(self) -> bool:
        return bool(self.architecture and self.architecture.backbone)

    @property
    def segment(self) -> bool:
        return bool(self.augmentation.views and self.augmentation.views.mark_corridor)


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
        twin_bias_weight=2.0,
        bend_boost=1.75,
        random_split=False,
        closed_loop=True,
        anneal=True,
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

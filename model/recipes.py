"""Training recipes: the published ones and ours, all as settings of one pipeline."""

from dataclasses import dataclass, replace

from autopilot.preprocessing.inputs import IMAGE_ONLY
from autopilot.preprocessing.samples.augmentation import Augmentation, Circuits, Viewpoints
from autopilot.preprocessing.samples.effects import EFFECTS
from autopilot.preprocessing.transform import Transform

OPTIMISERS = ("muon", "adam")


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
    architecture: Architecture | None  # None for a user's network, or one that exists already.
    transform: Transform
    augmentation: Augmentation
    epochs: int
    steps_per_epoch: int | None = None  # None makes an epoch one pass over the frames.
    batch_size: int = 64
    optimiser: str = "adam"
    learning_rate: float = 1e-4
    huber_delta: float | None = None  # Past this, a steering error is no longer squared.
    bend_gain: float = 0.0  # How much harder than its label the network steers in bends.
    steadiness: float = 0.0  # The cost of steering that jitters from one frame to the next.
    random_split: bool = True  # As published. Otherwise whole stretches of time are held out.
    closed_loop: bool = False  # Choose the checkpoint by driving, and not by validation error.
    anneal: bool = False
    inputs: tuple[str, ...] = IMAGE_ONLY
    unseen_rows: tuple[int, int] = (0, 0)  # At the input's top and bottom; the network crops them.

    def __post_init__(self) -> None:
        for name, count, most in (
            ("epochs", self.epochs, 10_000),
            ("steps", 1 if self.steps_per_epoch is None else self.steps_per_epoch, 1_000_000),
            ("the batch size", self.batch_size, 1024),
        ):
            if not isinstance(count, int) or not 1 <= count <= most:
                raise ValueError(f"{name} must be a whole number from 1 to {most:,}")
        if not 0 < self.learning_rate <= 1:
            raise ValueError("the learning rate must be over 0, and at most 1")
        if self.optimiser not in OPTIMISERS:
            raise ValueError(f"{self.optimiser!r} is not one of {', '.join(OPTIMISERS)}")
        if min(self.unseen_rows) < 0 or sum(self.unseen_rows) >= self.transform.size[1]:
            raise ValueError("the network must see some rows")
        if unknown := set(self.augmentation.effects) - set(EFFECTS):
            raise ValueError(f"there is no effect {min(unknown)!r}")

    @property
    def has_backbone(self) -> bool:
        return bool(self.architecture and self.architecture.backbone)

    @property
    def looks_ahead(self) -> bool:
        return bool(self.augmentation.circuits and self.augmentation.circuits.road_ahead)

    @property
    def segment(self) -> bool:
        return bool(self.augmentation.viewpoints and self.augmentation.viewpoints.mark_corridor)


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
_DEFAULT = Recipe(
    Architecture(
        ((12, 4, 2), (24, 3, 2), (32, 3, 2), (32, 3, 1), (32, 3, 1), (64, 3, 2)),
        dense=(128, 64),
        padding="same",
    ),
    Transform(rows=(38, 134), size=(80, 32), scaling="log"),
    Augmentation(
        circuits=Circuits(),
        viewpoints=Viewpoints(),
        effects=("recolour", "patchy-shade", "rare-occlusion"),
    ),
    epochs=5,
    steps_per_epoch=600,
    optimiser="muon",
    learning_rate=6e-3,
    huber_delta=0.1,
    bend_gain=1.5,
    steadiness=0.1,
    random_split=False,
    closed_loop=True,
    anneal=True,
)
# It has the time to learn a dirty lens, and it hedges less.
_LARGE = replace(
    _DEFAULT,
    architecture=Architecture(
        ((24, 4, 2), (40, 3, 2), (48, 3, 2), (48, 3, 1), (48, 3, 1), (96, 3, 2)),
        dense=(160, 96),
        padding="same",
    ),
    augmentation=replace(
        _DEFAULT.augmentation,
        circuits=Circuits(share=0.875),
        effects=("recolour", "patchy-shade", "defocus", "occlusion", "grain"),
    ),
    epochs=16,
    steps_per_epoch=2000,
    batch_size=128,
    learning_rate=4e-3,
    bend_gain=1.25,
    steadiness=0.2,
)

RECIPES = {
    "default": _DEFAULT,
    "large": _LARGE,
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

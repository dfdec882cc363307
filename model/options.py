"""What a user may choose about training, and the recipe that comes of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from autopilot.model import ablation, adapting
from autopilot.model.files.card import Card
from autopilot.model.recipes import RECIPES, Recipe
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.inputs import IMAGE_ONLY
from autopilot.preprocessing.recordings.recording import Recording


@contextmanager
def _settings_checked() -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise InputError(f"Those settings cannot be used: {error}.") from error


def _given(**settings: Any) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


@dataclass(frozen=True)
class Options:
    """None leaves a setting to the recipe."""

    recipe: str = "default"
    inputs: Sequence[str] | None = None
    backbone: str | None = None
    segment: bool = False
    crop: tuple[int | None, int | None] | None = None
    size: tuple[int, int] | None = None
    colour: str | None = None
    scaling: str | None = None
    epochs: int | None = None
    steps: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    optimiser: str | None = None
    without: str | Sequence[str] = ()

    def __post_init__(self) -> None:
        """What can be refused without the recordings is refused before they are read."""
        if self.recipe not in RECIPES:
            raise InputError(
                f"There is no recipe {self.recipe!r}; choose from {', '.join(RECIPES)}."
            )
        if self.backbone not in (None, "resnet18"):
            raise InputError(f"There is no backbone {self.backbone!r}, only resnet18.")
        self.tuned(RECIPES[self.recipe])

    @property
    def changes_network(self) -> bool:
        return bool(self.backbone or self.segment)

    @property
    def changes_transform(self) -> bool:
        return any((self.crop, self.size, self.colour, self.scaling))

    def for_new_network(self, recordings: Sequence[Recording]) -> Recipe:
        """All but what `tuned` sets, which comes last: a user's network may change the size."""
        recipe = adapting.with_inputs(RECIPES[self.recipe], self.inputs or IMAGE_ONLY)
        recipe = adapting.with_backbone(recipe) if self.backbone else recipe
        recipe = adapting.for_camera(recipe, recordings, keep_transform=False)
        recipe = adapting.with_road_head(recipe) if self.segment else recipe
        with _settings_checked():
            stated = _given(colour=self.colour, scaling=self.scaling)
            if self.size:
                width, height = self.size
                stated["size"] = int(width), int(height)
            if self.crop:
                top, bottom = self.crop
                stated["rows"] = int(top or 0), int(bottom or recipe.transform.frame_size[1])
            return adapting.with_transform(recipe, replace(recipe.transform, **stated))

    def for_fine_tuning(
        self, card: Card, recordings: Sequence[Recording], further_outputs: Sequence[str]
    ) -> Recipe:
        if self.inputs or self.changes_network or self.changes_transform:
            raise InputError(
                "--from keeps the network and its preprocessing as they are: drop --inputs, "
                "--backbone, --segment, --crop, --size, --colour and --scale."
            )
        recipe = adapting.for_fine_tuning(card, further_outputs)
        return adapting.for_camera(recipe, recordings, keep_transform=True)

    def tuned(self, recipe: Recipe) -> Recipe:
        stated = _given(
            epochs=self.epochs,
            steps_per_epoch=self.steps,
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
            optimiser=self.optimiser,
        )
        if self.optimiser == "adam" != recipe.optimiser:  # Muon's rate is too high for it.
            stated.setdefault("learning_rate", recipe.learning_rate / 4)
        parts = [self.without] if isinstance(self.without, str) else self.without
        if recipe.segment and "all" in parts:
            raise InputError("--segment needs synthesised views, which `--without all` turns off.")
        with _settings_checked():
            return ablation.without(replace(recipe, **stated), parts)

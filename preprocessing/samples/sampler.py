"""The one pipeline from recordings to network inputs. Recipes differ only in its settings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.inputs import IMAGE_ONLY, extra_arrays
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.augmentation import Augmentation
from autopilot.preprocessing.samples.batch import Batch, Order, Views
from autopilot.preprocessing.samples.effects import EFFECTS, on_some
from autopilot.preprocessing.samples.recorded_views import RecordedViews
from autopilot.preprocessing.samples.smear import Smear
from autopilot.preprocessing.samples.synthesised_views import SynthesisedViews
from autopilot.preprocessing.transform import Transform


class Sampler:
    def __init__(
        self,
        recordings: Sequence[Recording],
        transform: Transform,
        settings: Augmentation,
        rng: np.random.Generator,
        inputs: Sequence[str] = IMAGE_ONLY,
        generated: Views | None = None,
    ) -> None:
        """`generated` fills the share of each batch that the settings give to circuits."""
        self._transform, self._rng, self._inputs = transform, rng, inputs
        self._generated = generated
        self._generated_share = settings.circuits.share if settings.circuits and generated else 0
        self._effects = [EFFECTS[name] for name in settings.effects]
        self._recorded: SynthesisedViews | RecordedViews
        if views := settings.viewpoints:
            self._recorded = SynthesisedViews(recordings, transform, views, settings.balance)
            smear = Smear(recordings[0].camera, transform)
            self._effects.insert(0, on_some(views.smeared_share, smear))
        else:
            self._recorded = RecordedViews(recordings, transform, settings)
        self.frame_count = int(self._recorded.rows.has_camera.sum())

    def batch(self, size: int) -> Batch:
        return self.order(size)()

    def order(self, size: int) -> Order:
        (rng,), count = self._rng.spawn(1), int(size * self._generated_share)
        recorded = self._recorded.order(size - count, rng)
        generated = self._generated.order(count, rng) if self._generated and count else None

        def make() -> Batch:
            batch = _joined(recorded(), generated()) if generated else recorded()
            images = batch.images
            for effect in self._effects:
                images = effect(images, rng)
            steering, inputs = batch.steering.astype(np.float32), self._finished(images, batch)
            return replace(batch, images=images, steering=steering, inputs=inputs)

        return make

    def _finished(self, images: Pixels, batch: Batch) -> tuple[Floats, ...]:
        inputs = [np.stack([self._transform.finish(image) for image in images])]
        if self._inputs != IMAGE_ONLY:
            # A generated view has no speed or pedals, so it borrows a recorded view's.
            readings = map(self._recorded.rows.readings, np.resize(batch.rows, len(images)))
            extras = (extra_arrays(self._inputs, each) for each in readings)
            inputs += map(np.stack, zip(*extras, strict=True))
        return tuple(inputs)


def _joined(recorded: Batch, generated: Batch) -> Batch:
    images, steering, road_ahead = (
        np.concatenate([getattr(recorded, name), getattr(generated, name)])
        for name in ("images", "steering", "road_ahead")
    )
    twins = recorded.twins and recorded.twins.and_singles(len(generated.images))
    return replace(recorded, images=images, steering=steering, road_ahead=road_ahead, twins=twins)

"""The one pipeline from recordings to network inputs. Recipes differ only in its settings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.inputs import IMAGE_ONLY, extra_arrays
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.augmentation import Augmentation
from autopilot.preprocessing.samples.batch import Batch
from autopilot.preprocessing.samples.effects import EFFECTS
from autopilot.preprocessing.samples.recorded_views import RecordedViews
from autopilot.preprocessing.samples.synthesised_views import ImaginedViews
from autopilot.preprocessing.transform import Transform


class Sampler:
    def __init__(
        self,
        recordings: Sequence[Recording],
        transform: Transform,
        settings: Augmentation,
        rng: np.random.Generator,
    ) -> None:
        self._transform, self._effects, self._rng = transform, settings.effects, rng
        self._views = (
            ImaginedViews(recordings, transform, settings.views, settings.balance, rng)
            if settings.views
            else RecordedViews(recordings, transform, settings, rng)
        )
        self.frame_count = int(self._views.rows.has_camera.sum())

    def batch(self, size: int) -> Batch:
        batch = self._views.batch(size)
        images = batch.images
        for name in self._effects:
            images = EFFECTS[name](images, self._rng)
        return replace(batch, images=images, steering=batch.steering.astype(np.float32))

    def network_inputs(self, batch: Batch, inputs: Sequence[str]) -> list[Floats]:
        images = np.stack([self._transform.finish(image) for image in batch.images])
        if inputs == IMAGE_ONLY:
            return [images]
        readings = (
            self._views.rows.readings(row, with_lidar="lidar" in inputs) for row in batch.rows
        )
        extras = [extra_arrays(inputs, each) for each in readings]
        return [images, *map(np.stack, zip(*extras, strict=True))]

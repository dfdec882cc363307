"""The one pipeline from recordings to network inputs. Recipes differ only in its settings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from autopilot.preprocessing.inputs import IMAGE_ONLY, extra_arrays
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.augmentation import Augmentation
from autopilot.preprocessing.samples.batch import Batch
from autopilot.preprocessing.samples.effects import EFFECTS
from autopilot.preprocessing.samples.recorded_views import RecordedViews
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
    ) -> None:
        self._transform, self._effects, self._rng = transform, settings.effects, rng
        self._inputs = inputs
        self._views = (
            SynthesisedViews(recordings, transform, settings.viewpoints, settings.balance, rng)
            if settings.viewpoints
            else RecordedViews(recordings, transform, settings, rng)
        )
        self.frame_count = int(self._views.rows.has_camera.sum())

    def batch(self, size: int) -> Batch:
        batch = self._views.batch(size)
        images = batch.images
        for name in self._effects:
            images = EFFECTS[name](images, self._rng)
        inputs = [np.stack([self._transform.finish(image) for image in images])]
        if self._inputs != IMAGE_ONLY:
            readings = map(self._views.rows.readings, batch.rows)
            extras = (extra_arrays(self._inputs, each) for each in readings)
            inputs += map(np.stack, zip(*extras, strict=True))
        steering = batch.steering.astype(np.float32)
        return replace(batch, images=images, steering=steering, inputs=tuple(inputs))

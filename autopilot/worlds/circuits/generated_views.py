"""An endless supply of training views, from circuits that are built while the network learns."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from functools import partial

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.geometry.road_ahead import RoadAhead
from autopilot.preprocessing.samples.batch import Batch, Order
from autopilot.preprocessing.transform import Transform
from autopilot.worlds.circuits.survey import VIEWS, Steer, Survey
from autopilot.worlds.circuits.training_circuits import training_circuit

_USES_OF_A_VIEW = 8  # Drawing one takes as long as learning from three.
_FIRST_CIRCUITS, _CIRCUITS_AHEAD = 2, 1
_POOL_BYTES = 200 * 2**20

_Surveyed = Future[tuple[Pixels, RoadAhead]]


class GeneratedViews:
    """Which circuits a batch draws on depends on its number alone, and never on timing."""

    def __init__(
        self,
        transform: Transform,
        lane: str,
        rng: np.random.Generator,
        builders: Executor,
        *,
        mirror: bool = True,
    ) -> None:
        """Batches may be made by the `builders` too: each comes after the circuits it needs."""
        self.circuit_count = 0
        self.new_driver: Callable[[], Steer | None] = lambda: None  # Each thread needs its own.
        self._transform, self._lane, self._rng, self._mirror = transform, lane, rng, mirror
        width, height = transform.size if transform.resizes_first else transform.crop_size
        kept = max(_POOL_BYTES // (VIEWS * width * height * 3), _FIRST_CIRCUITS)
        self._pool: deque[_Surveyed] = deque(maxlen=kept)
        self._coming: deque[_Surveyed] = deque()
        self._ordered, self._builders = 0, builders

    def order(self, size: int, rng: np.random.Generator) -> Order:
        self._ordered += size
        earned = self._ordered // (VIEWS * _USES_OF_A_VIEW)
        while self.circuit_count < _FIRST_CIRCUITS + earned:
            # A very short run is not kept waiting for circuits that it will never use.
            while len(self._coming) <= min(earned, _CIRCUITS_AHEAD):
                (own_rng,) = self._rng.spawn(1)
                self._coming.append(self._builders.submit(self._survey, own_rng, self.new_driver()))
            self._pool.append(self._coming.popleft())
            self.circuit_count += 1
        return partial(self._batch, tuple(self._pool), size, rng)

    def _survey(self, rng: np.random.Generator, steer: Steer | None) -> tuple[Pixels, RoadAhead]:
        return Survey(training_circuit(rng), self._transform, rng).views(self._lane, steer)

    def _batch(self, pool: Sequence[_Surveyed], size: int, rng: np.random.Generator) -> Batch:
        images: list[Pixels] = []
        values: list[Floats] = []
        for circuit, view in rng.integers((len(pool), VIEWS), size=(size, 2)).tolist():
            its_images, its_roads = pool[circuit].result()
            images.append(its_images[view])
            values.append(its_roads.values[view])
        roads = np.stack(values)
        flipped = rng.binomial(size, 0.5) if self._mirror else 0
        images[:flipped] = [cv2.flip(each, 1) for each in images[:flipped]]
        roads[:flipped] = RoadAhead(roads[:flipped]).flipped().values
        steering = RoadAhead(roads).steering(self._lane)
        return Batch(np.stack(images), steering, rows=np.empty(0, int), road_ahead=roads)

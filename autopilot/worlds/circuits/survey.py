"""Labelled views of one circuit: from poses at random, and from where a driver takes the car."""

from collections.abc import Callable, Sequence

import numpy as np

from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA
from autopilot.preprocessing.geometry.car import SIMULATOR_CAR
from autopilot.preprocessing.geometry.lanes import LANES
from autopilot.preprocessing.geometry.road_ahead import RoadAhead
from autopilot.preprocessing.transform import Transform
from autopilot.worlds.circuits.circuit import Circuit
from autopilot.worlds.circuits.placing import Place, place_of, pose_at
from autopilot.worlds.circuits.plan import within
from autopilot.worlds.circuits.road import Road
from autopilot.worlds.circuits.truth import road_ahead
from autopilot.worlds.circuits.vehicle import Pose

_PLACED, _CARS, _STEPS = 64, 8, 8  # In each direction.
VIEWS = 2 * (_PLACED + _CARS * _STEPS)
_STEP_M = 2.0
_LOOKING_AT_M = 6.0
_PLAIN_ROAD_PER_M = 0.012  # A straight is drawn as often as a bend of this curvature adds.
_SHADOW_EDGE_PER_M, _SIDE_ROAD_PER_M = 0.12, 0.15
_FROM_EDGE_M, _WIDEST_RAD = 0.7, 0.6
_SWAY_RAD = 0.025  # The body pitches and rolls on its springs.
_EXPERTS_SLIP = 0.2

Steer = Callable[[Pixels], float]  # It takes a view that has been through Transform.shrink.


class Survey:
    def __init__(self, circuit: Circuit, transform: Transform, rng: np.random.Generator) -> None:
        self._circuit, self._transform, self._rng = circuit, transform, rng
        self._images: list[Pixels] = []
        self._labels: list[Floats] = []

    def views(self, lane: str, steer: Steer | None) -> tuple[Pixels, RoadAhead]:
        """With no `steer`, an unsteady expert drives."""
        for road in self._circuit.road, self._circuit.road.reversed():
            self._see(road, self._anywhere(road))
            self._drive(road, lane, steer)
        return np.stack(self._images), RoadAhead(np.concatenate(self._labels))

    def _hard_places_m(self, road: Road, count: int, before_m: float) -> Floats:
        """All round the lap, but thickest ahead of bends, crests, shadows' edges and side roads."""
        across_m = np.stack([road.beside(share * road.half_width_m) for share in (-0.8, 0, 0.8)])
        is_partly_shaded = self._circuit.renderer.is_shaded(across_m).std(axis=0) > 0
        hardness = np.abs(road.curvature_per_m) + 2 * road.crest_per_m.clip(0)
        hardness += _PLAIN_ROAD_PER_M + _SHADOW_EDGE_PER_M * is_partly_shaded
        in_plan_m = road.along_m if road is self._circuit.road else road.along_m[::-1]
        beside_others = [each.span_m for each in self._circuit.plan.side_roads]
        hardness += _SIDE_ROAD_PER_M * within(beside_others, in_plan_m)
        shares = hardness[road.rows(road.along_m + before_m)].cumsum()
        drawn = (np.arange(count) + self._rng.random(count)) / count * shares[-1]
        return np.asarray(np.interp(drawn, shares, road.along_m))

    def _anywhere(self, road: Road) -> list[Place]:
        rng, along_m = self._rng, self._hard_places_m(road, _PLACED, _LOOKING_AT_M)
        room_m = road.half_width_m[road.rows(along_m)] - _FROM_EDGE_M
        heading_rad = rng.normal(0, rng.choice((0.07, 0.25), _PLACED))
        return _places(along_m, rng.uniform(-room_m, room_m), heading_rad)

    def _drive(self, road: Road, lane: str, steer: Steer | None) -> None:
        rng = self._rng
        along_m = self._hard_places_m(road, _CARS, _LOOKING_AT_M + _STEPS * _STEP_M / 2)
        line_m = LANES[lane] * road.half_width_m[road.rows(along_m)]
        places = _places(along_m, rng.normal(line_m, 0.7), rng.normal(0, 0.07, _CARS))
        for _ in range(_STEPS):
            images, truth = self._see(road, places)
            steering = (
                np.nan_to_num(list(map(steer, images)))
                if steer
                else rng.normal(truth.steering(lane), _EXPERTS_SLIP)
            )
            turns_rad = SIMULATOR_CAR.curvature_per_m(steering.clip(-1, 1)) * _STEP_M
            places = [_moved(road, *each) for each in zip(places, turns_rad.tolist(), strict=True)]

    def _see(self, road: Road, places: Sequence[Place]) -> tuple[list[Pixels], RoadAhead]:
        images, truth = [], road_ahead(road, places)
        for place, (pitch_rad, roll_rad) in zip(
            places, self._rng.normal(0, _SWAY_RAD, (len(places), 2)).tolist(), strict=True
        ):
            pose = pose_at(road, place)
            tilt = {"pitch_rad": pose.pitch_rad + pitch_rad, "roll_rad": pose.roll_rad + roll_rad}
            images.append(self._picture(pose._replace(**tilt)))
        self._images += images
        self._labels.append(truth.values)
        return images, truth

    def _picture(self, pose: Pose) -> Pixels:
        transform, renderer = self._transform, self._circuit.renderer
        if not transform.resizes_first or transform.rows[1] > SIMULATOR_CAMERA.bonnet_row:
            return transform.shrink(renderer.render(pose)[0])
        # Twice the network's size smooths the edges as well as the whole frame would.
        width, height = np.minimum(np.multiply(transform.size, 2), transform.crop_size).tolist()
        return transform.resize(renderer.render_crop(pose, transform.rows, (width, height)))


def _places(*columns: Floats) -> list[Place]:
    return [Place(*each) for each in np.column_stack(columns).tolist()]


def _moved(road: Road, place: Place, turn_rad: float) -> Place:
    """A step further on. A car that has left the road starts again in the middle."""
    pose = pose_at(road, place)
    midway = pose._replace(yaw_rad=pose.yaw_rad + turn_rad / 2)
    moved = Pose(*midway.ahead(_STEP_M), pose.yaw_rad + turn_rad)
    along_m, offset_m, heading_rad = place = place_of(road, moved, place.along_m + _STEP_M)
    room_m = road.at(along_m).half_width_m - _FROM_EDGE_M
    return place if abs(offset_m) < room_m and abs(heading_rad) < _WIDEST_RAD else Place(along_m)

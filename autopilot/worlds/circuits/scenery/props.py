"""Stands plants and posts on the land."""

from collections.abc import Iterator

import numpy as np

from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.worlds.circuits.plan import Plan, within
from autopilot.worlds.circuits.road import Road
from autopilot.worlds.circuits.scenery import cutouts
from autopilot.worlds.circuits.scenery.looks import Look, Plants
from autopilot.worlds.circuits.scenery.mesh import Mesh
from autopilot.worlds.circuits.scenery.terrain import Terrain

_VARIANTS = 3
_ROADSIDE_M, _WOODS_M, _CLEAR_OF_ROAD_M = 22.0, 170.0, 2.2
_STEEPEST_NORMAL = 0.62
_POST_SPACING_M, _BARRIER_SPACING_M = 4.0, 5.0
_CARD_CORNERS = np.array([(-0.5, 0), (0.5, 0), (0.5, 1), (-0.5, 1)])


def plant(
    plan: Plan, road: Road, plants: Plants, terrain: Terrain, rng: np.random.Generator
) -> Iterator[Mesh]:
    count = round(plants.per_100_m * road.length_m / 100)
    rows = rng.integers(len(road.along_m), size=count)
    out_m = road.half_width_m[rows] + _CLEAR_OF_ROAD_M + _ROADSIDE_M * rng.random(count) ** 2
    across = road.beside(1.0)[rows] - road.middle_m[rows]
    beside_m = road.middle_m[rows] + across * (out_m * rng.choice((-1, 1), count))[:, None]
    low_m, high_m = road.middle_m.min(axis=0) - _WOODS_M, road.middle_m.max(axis=0) + _WOODS_M
    hectares = np.prod((high_m - low_m)[::2]) / 1e4
    feet_m = np.vstack(
        [beside_m, rng.uniform(low_m, high_m, (round(plants.per_hectare * hectares), 3))]
    )
    feet_m[:, 1] = terrain.sample(terrain.points_m[..., 1], feet_m) - 0.1
    feet_m = feet_m[
        (terrain.sample(terrain.from_edge_m, feet_m) > _CLEAR_OF_ROAD_M)
        & (terrain.sample(terrain.normals[..., 1], feet_m) > _STEEPEST_NORMAL)
        & (feet_m[:, 1] > plan.water_m)
    ]
    for variant in range(_VARIANTS):
        some_m = feet_m[variant::_VARIANTS]
        heights_m = plants.height_m * rng.uniform(0.65, 1.3, len(some_m))
        sizes_m = heights_m[:, None] * (cutouts.PLANT_KINDS[plants.kind][1], 1)
        texture = cutouts.plant(plants.kind, plants.colour, rng)
        yield _crossed_cards(some_m, sizes_m, rng.uniform(0, np.pi, len(some_m)), texture)


def fence(plan: Plan, road: Road, look: Look) -> Iterator[Mesh]:
    """Tall posts on the outside of drops, and low barriers."""
    tall, low = cutouts.post(look.posts, (0,)), cutouts.post(look.posts, (-0.22, 0.22))
    for side, roadside in (-1, plan.left), (1, plan.right):
        for spans, spacing_m, out_m, size_m, texture in (
            (roadside.posts, _POST_SPACING_M, 0.5, (0.65, 3.6), tall),
            (roadside.barriers, _BARRIER_SPACING_M, 0.1, (1.0, 1.9), low),
        ):
            along_m = np.arange(0, road.length_m, spacing_m)
            rows = road.rows(along_m[within(spans, along_m)])
            feet_m = road.beside(side * (road.half_width_m + out_m))[rows] - (0, 0.7, 0)
            yield _crossed_cards(
                feet_m, np.tile(size_m, (len(rows), 1)), road.yaw_rad[rows], texture
            )


def _crossed_cards(feet_m: Floats, sizes_m: Floats, yaws_rad: Floats, texture: Pixels) -> Mesh:
    """Two upright cards at each foot. They are lit as if they were round."""
    yaws_rad = yaws_rad[:, None] + (0, np.pi / 2)
    across = np.stack([np.cos(yaws_rad), np.zeros_like(yaws_rad), -np.sin(yaws_rad)], axis=-1)
    outward = across[:, :, None] * _CARD_CORNERS[:, :1]  # Feet x cards x corners x 3.
    upward = _CARD_CORNERS[:, 1:] * (0, 1, 0)
    widths_m, heights_m = sizes_m.T[..., None, None, None]
    points_m = (feet_m[:, None, None] + outward * widths_m + upward * heights_m).reshape(-1, 3)
    firsts = np.arange(0, len(points_m), 4)
    return Mesh(
        points_m,
        (1.2 * outward + (0, 0.8, 0)).reshape(-1, 3),
        np.tile(_CARD_CORNERS * (0.99, -0.99) + (0.5, 0.995), (len(firsts), 1)),
        np.ones_like(points_m),
        (firsts[:, None, None] + [(0, 1, 2), (0, 2, 3)]).reshape(-1, 3),
        texture,
    )

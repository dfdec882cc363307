"""The land around a road: its shape, its colours, and its water."""

from dataclasses import dataclass

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Indices, Pixels
from autopilot.worlds.circuits.plan import Plan, between, within
from autopilot.worlds.circuits.road import Road
from autopilot.worlds.circuits.scenery import textures
from autopilot.worlds.circuits.scenery.looks import Look
from autopilot.worlds.circuits.scenery.mesh import Mesh, normals_of, sheet
from autopilot.worlds.circuits.scenery.side_roads import side_roads
from autopilot.worlds.noise import noise

_CELLS_ACROSS = 150  # Of the fine part of the grid. Beyond it, the cells grow.
_LEAST_CELL_M, _FINE_MARGIN_M, _GROWTH, _GROWING_CELLS = 2.0, 24.0, 1.16, 20
_NEAR_M, _FAR_M, _WILD_M = 10.0, 25.0, 90.0
_SHOULDER_M, _BELOW_ROAD_M = 1.5, 0.12
_TERRACE_M = 14.0
_NOISE_PX, _NOISE_GRAIN_PX = 128, 4


def _ramp(values: Floats, low: Floats | float, high: Floats | float) -> Floats:
    share = np.clip((values - low) / (high - low), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


@dataclass(frozen=True, eq=False)
class Terrain:
    """A grid, whose rows run north and whose columns run east."""

    points_m: Floats
    normals: Floats
    tints: Floats
    from_edge_m: Floats  # Of the nearest road.
    grass: Pixels
    rock: Pixels

    def sample(self, values: Floats, points_m: Floats) -> Floats:
        """Any value of the grid's, at points (... x 3) between its own."""
        (row, north), (column, east) = _cells(self.points_m, points_m)
        north, east = (
            each.reshape(each.shape + (1,) * (values.ndim - 2)) for each in (north, east)
        )
        # As the two triangles of a cell have it.
        side = np.where(east > north, values[row, column + 1], values[row + 1, column])
        most, least = np.maximum(east, north), np.minimum(east, north)
        return np.asarray(
            values[row, column] * (1 - most)
            + side * (most - least)
            + values[row + 1, column + 1] * least
        )

    def meshes(self) -> list[Mesh]:
        is_steep = cv2.blur(self.normals[..., 1], (2, 2))[1:, 1:] < 0.8
        uv = ground_uv(self.points_m)
        return [
            sheet(self.points_m, uv, texture, self.tints, where, self.normals)
            for texture, where in ((self.grass, ~is_steep), (self.rock, is_steep))
        ]

    def water(self, level_m: float, look: Look) -> Mesh:
        surface_m = self.points_m[::4, ::4] * (1, 0, 1) + (0, level_m, 0)
        is_wet = cv2.erode(self.points_m[..., 1], np.ones((5, 5))) < level_m
        where = is_wet[2::4, 2::4][: len(surface_m) - 1, : surface_m.shape[1] - 1]
        return sheet(surface_m, ground_uv(surface_m), textures.plain(look.water), where=where)


def ground_uv(points_m: Floats) -> Floats:
    """From straight above, so that cliffs are streaked, as the simulator's are."""
    return points_m[..., ::2] / textures.GROUND_REPEAT_M


def _cells(grid_m: Floats, points_m: Floats) -> list[tuple[Indices, Floats]]:
    """Each point's row and column of the grid, and how far it is toward the next."""
    found = []
    for lines_m, wanted_m in (
        (grid_m[:, 0, 2], points_m[..., 2]),
        (grid_m[0, :, 0], points_m[..., 0]),
    ):
        place = np.interp(wanted_m, lines_m, np.arange(len(lines_m)) * (1 - 1e-9))
        found.append((place.astype(int), place % 1))
    return found


class _Survey:
    """The grid's points, as seen from the nearest stretch of road."""

    def __init__(self, road: Road, rng: np.random.Generator) -> None:
        on_map_m = road.middle_m[:, ::2]
        low_m, high_m = on_map_m.min(axis=0) - _FINE_MARGIN_M, on_map_m.max(axis=0) + _FINE_MARGIN_M
        cell_m = max((high_m - low_m).max() / _CELLS_ACROSS, _LEAST_CELL_M)
        beyond_m = cell_m * (_GROWTH ** np.arange(1, _GROWING_CELLS + 1)).cumsum()
        fine_m = [np.arange(low, high, cell_m) for low, high in zip(low_m, high_m, strict=True)]
        lines_m = [np.concatenate([at[0] - beyond_m[::-1], at, at[-1] + beyond_m]) for at in fine_m]
        self.on_map_m = np.stack(np.meshgrid(*lines_m), axis=-1)
        marks_m = on_map_m[::4].astype(np.float32)
        self.rows = 4 * np.stack(
            [
                (np.square(marks_m).sum(1) - 2 * line.astype(np.float32) @ marks_m.T).argmin(1)
                for line in self.on_map_m
            ]
        )
        east_m, north_m = np.moveaxis(self.on_map_m - on_map_m[self.rows], -1, 0)
        cos, sin = np.cos(road.yaw_rad)[self.rows], np.sin(road.yaw_rad)[self.rows]
        self.right_m, self.ahead_m = east_m * cos - north_m * sin, east_m * sin + north_m * cos
        self.along_m, self.away_m = road.along_m[self.rows], np.abs(self.right_m)
        self._rng = rng

    def pattern(self, size_m: float) -> Floats:
        tile = noise(self._rng, (_NOISE_PX, _NOISE_PX), _NOISE_GRAIN_PX, _NOISE_GRAIN_PX / 2)
        where = np.asarray(self.on_map_m * _NOISE_GRAIN_PX / size_m % _NOISE_PX, np.float32)
        return cv2.remap(tile, where, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)

    def by_side(self, left: Floats, right: Floats) -> Floats:
        """Of two values for each row of the road, the one on each point's side."""
        return np.asarray(np.where(self.right_m > 0, right[self.rows], left[self.rows]))


def build_terrain(plan: Plan, road: Road, look: Look, rng: np.random.Generator) -> Terrain:
    survey = _Survey(road, rng)
    heights_m = _heights_m(plan, road, survey)
    points_m = np.insert(survey.on_map_m, 1, heights_m, axis=-1)
    normals = normals_of(points_m)
    terrain = Terrain(
        points_m,
        normals,
        _tints(plan, road, look, survey, normals),
        survey.away_m - road.half_width_m[survey.rows],
        textures.ground(look.grass, rng),
        textures.ground(look.rock, rng),
    )
    lines_m = [road.beside(at * road.half_width_m) for at in np.linspace(-1.1, 1.1, 12)]
    others_m = [each.grid_m[each.is_laid].reshape(-1, 3) for each in side_roads(plan, road)]
    _dig_out(terrain, np.concatenate(lines_m + others_m))
    for surface_m in others_m:  # Nothing is planted there.
        (row, _), (column, _) = _cells(points_m, surface_m)
        terrain.from_edge_m[row, column] = 0
    return terrain


def _heights_m(plan: Plan, road: Road, survey: _Survey) -> Floats:
    rows, away_m, sides = survey.rows, survey.away_m, (plan.left, plan.right)
    near_m = survey.by_side(*(between(side.near_ground_m, road.along_m) for side in sides))
    far_m = survey.by_side(*(between(side.far_ground_m, road.along_m) for side in sides))
    edge_m = road.half_width_m[rows] + _SHOULDER_M
    road_m = road.middle_m[rows, 1] + road.slope[rows] * survey.ahead_m
    road_m += road.bank[rows] * np.clip(survey.right_m, -edge_m, edge_m)

    to_near = np.where(within(plan.bridges, survey.along_m), 1, _ramp(away_m, edge_m, _NEAR_M))
    cliff_m = (_NEAR_M + _FAR_M) / 2 + plan.cliffs * np.clip(2 * survey.pattern(12), -4, 4)
    reach_m = (_FAR_M - _NEAR_M) / 2 - 4.5 * plan.cliffs
    to_far = _ramp(away_m, cliff_m - reach_m, cliff_m + reach_m)
    heights_m = road_m - _BELOW_ROAD_M + near_m * to_near + (far_m - near_m) * to_far
    # Two stretches of road disagree about the land between them.
    heights_m += (cv2.GaussianBlur(heights_m, (0, 0), 4) - heights_m) * _ramp(away_m, _FAR_M, 40)

    wild_m = plan.mountains_m * (0.6 + 0.25 * survey.pattern(70)) * _ramp(away_m, _FAR_M, _WILD_M)
    for east_m, north_m, radius_m, height_m in plan.hills:
        from_top_m = np.linalg.norm(survey.on_map_m - (east_m, north_m), axis=-1)
        wild_m += (
            height_m
            * _ramp(-from_top_m, -radius_m, 0)
            * _ramp(away_m, _NEAR_M, 45 - 30 * plan.cliffs)
        )
    heights_m += (road.middle_m[:, 1].mean() - heights_m) * _ramp(away_m, _FAR_M, _WILD_M) + wild_m
    whole, share = np.divmod(heights_m / _TERRACE_M, 1)
    terraced_m = (whole + _ramp(share, 0.3, 0.7)) * _TERRACE_M
    heights_m += (terraced_m - heights_m) * plan.cliffs * _ramp(away_m, _FAR_M, 35)
    roughness_m = 0.25 * _ramp(away_m, edge_m, 15) + 3 * plan.cliffs * _ramp(away_m, 30, _WILD_M)
    return np.asarray(heights_m + roughness_m * survey.pattern(7))


def _tints(plan: Plan, road: Road, look: Look, survey: _Survey, normals: Floats) -> Floats:
    is_dirt = survey.by_side(*(within(side.dirt, road.along_m) for side in (plan.left, plan.right)))
    dirt = cv2.blur(is_dirt * _ramp(-survey.away_m + 3 * survey.pattern(15), -20, -12), (3, 3))
    colours = np.array(look.grass.colour, float)
    for colour, share in (
        (look.dry_grass, _ramp(survey.pattern(14), -1, 1)),
        (look.dirt, dirt),
        (look.rock.colour, _ramp(-normals[..., 1], -0.96, -0.8)),
    ):
        colours = colours + (colour - colours) * share[..., None]
    return np.asarray(colours * (1 + 0.07 * survey.pattern(5)[..., None]) / textures.GROUND_GREY)


def _dig_out(terrain: Terrain, surface_m: Floats) -> None:
    """Lower each cell that would show through the road, as one beside a cliff does."""
    heights_m = terrain.points_m[..., 1]
    (row, _), (column, _) = _cells(terrain.points_m, surface_m)
    excess_m = terrain.sample(heights_m, surface_m) - surface_m[:, 1] + _BELOW_ROAD_M / 2
    for corner in (row, column), (row + 1, column), (row, column + 1), (row + 1, column + 1):
        # A high corner comes down to the road; the others by no more than is needed.
        lowered_m = np.maximum(heights_m[corner] - 3 * excess_m, surface_m[:, 1] - _BELOW_ROAD_M)
        np.minimum.at(heights_m, corner, lowered_m)
    excess_m = terrain.sample(heights_m, surface_m) - surface_m[:, 1] + _BELOW_ROAD_M / 2
    dug_m = np.zeros_like(heights_m)
    for corner in (row, column), (row + 1, column), (row, column + 1), (row + 1, column + 1):
        np.maximum.at(dug_m, corner, excess_m)
    heights_m -= dug_m

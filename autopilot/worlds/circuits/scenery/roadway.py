"""The road's own meshes: its surface, kerbs, verges and bridges."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from autopilot.preprocessing.arrays import Flags, Floats, Pixels
from autopilot.worlds.circuits.plan import Plan, within
from autopilot.worlds.circuits.road import Road
from autopilot.worlds.circuits.scenery import textures
from autopilot.worlds.circuits.scenery.looks import Look
from autopilot.worlds.circuits.scenery.mesh import Mesh, sheet
from autopilot.worlds.circuits.scenery.side_roads import ACROSS, side_roads, touching
from autopilot.worlds.circuits.scenery.terrain import Terrain, ground_uv

_ROWS_IN_A_SEGMENT = 2
_DECK_M = 0.8
# Cross-sections, as pairs of metres out from the road's edge and metres up.
_VERGE = ((0, -0.01), (1.0, -0.08), (2.0, -0.7))
_STRIPES = ((-0.8, 0.03), (0.1, 0.06))
_WALL = ((-0.1, 0), (-0.1, 0.65), (0.4, 0.65), (0.4, -1))

Section = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class _Half:
    """The left (-1) or the right (1) half of a road."""

    road: Road
    side: int

    @property
    def along_m(self) -> Floats:
        return self.road.along_m[::_ROWS_IN_A_SEGMENT]

    def surface(self) -> Floats:
        return self._grid([share * self.road.half_width_m for share in (0, 0.5, 1)], [0, 0, 0])

    def edging(self, section: Section) -> Floats:
        out_m, up_m = zip(*section, strict=True)
        return self._grid([self.road.half_width_m + each for each in out_m], list(up_m))

    def _grid(self, out_m: list[Floats], up_m: list[float]) -> Floats:
        lines_m = [self.road.beside(self.side * each)[::_ROWS_IN_A_SEGMENT] for each in out_m]
        grid_m = np.stack(lines_m, axis=1)
        grid_m[..., 1] += up_m
        return grid_m[:, :: self.side]

    def strip(
        self,
        grid_m: Floats,
        texture: Pixels,
        repeat_m: float,
        where: Flags,
        across: tuple[float, float] = (0, 1),
    ) -> Mesh:
        """`across` is the part of the texture's width that runs from the inside outward."""
        u = np.linspace(*across, grid_m.shape[1])[:: self.side]
        uv = np.stack(np.meshgrid(u, self.along_m / repeat_m), axis=-1)
        return sheet(grid_m, uv, texture, where=where[:-1, None])


def build_roadway(
    plan: Plan, road: Road, look: Look, terrain: Terrain, rng: np.random.Generator
) -> Iterator[Mesh]:
    half_width_m = float(np.median(road.half_width_m))
    bare = textures.asphalt(look.asphalt, look.wear, look.road_px, rng)
    markings = [
        textures.with_lines(bare, each, half_width_m) for each in (look.lines, *look.later_lines)
    ]
    cobbles = textures.cobbles(look.cobbles, rng) if look.cobbles else None
    for other in side_roads(plan, road):
        uv = np.stack(np.meshgrid(ACROSS, other.along_m / textures.ROAD_REPEAT_M), axis=-1)
        where = (other.is_laid[:-1] & other.is_laid[1:])[:, None]
        yield replace(sheet(other.grid_m, uv, markings[0], where=where), sheen=look.asphalt.sheen)
    for half, roadside in (_Half(road, -1), plan.left), (_Half(road, 1), plan.right):
        on_bridge = within(plan.bridges, half.along_m)
        is_cobbled = on_bridge & (cobbles is not None)
        is_bare = within(roadside.bare, half.along_m) & ~is_cobbled
        is_marked = ~is_bare & ~is_cobbled
        parts = half.along_m * len(markings) // road.length_m
        marked = [(each, is_marked & (parts == n)) for n, each in enumerate(markings)]
        for texture, where in *marked, (bare, is_bare):
            across = 0.5, 0.5 + half.side / 2
            strip = half.strip(half.surface(), texture, textures.ROAD_REPEAT_M, where, across)
            yield replace(strip, sheen=look.asphalt.sheen)
        verge_m = half.edging(_VERGE)
        tints = terrain.sample(terrain.tints, verge_m)
        yield sheet(verge_m, ground_uv(verge_m), terrain.grass, tints, ~on_bridge[:-1, None])
        deck = (0, 0), (0, -_DECK_M), (-half_width_m, -_DECK_M)
        yield half.strip(half.edging(deck), textures.plain(look.asphalt.colour), 1, on_bridge)
        if cobbles is not None:
            across = 0, half.side * half_width_m / textures.COBBLES_REPEAT_M
            strip = half.strip(
                half.surface(), cobbles, textures.COBBLES_REPEAT_M, is_cobbled, across
            )
            yield replace(strip, sheen=look.asphalt.sheen)
            yield half.strip(half.edging(_WALL), textures.plain(look.walls), 1, is_cobbled)
        is_edged = is_marked & ~within(touching(plan, half.side), half.along_m)
        if look.kerb:
            top = look.kerb.width_m, look.kerb.rise_m
            slabs = textures.kerb(look.kerb.surface, rng)
            for face in ((0, 0), top), (top, (top[0] + 0.2, -0.3)):
                yield half.strip(half.edging(face), slabs, textures.KERB_REPEAT_M, is_edged)
        if look.stripes:
            where = within(plan.stripes, half.along_m) & is_edged
            stripes = textures.stripes(look.stripes)
            yield half.strip(half.edging(_STRIPES), stripes, textures.KERB_REPEAT_M, where)

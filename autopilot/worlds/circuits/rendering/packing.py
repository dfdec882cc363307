"""Lays meshes out in the flat arrays that the compiled code reads."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Indices, Pixels
from autopilot.worlds.circuits.scenery.mesh import Mesh

_CHUNK_M = 20.0


@dataclass(frozen=True, eq=False)
class Triangles:
    """They are sorted into chunks that lie close together, so that most are passed over at once."""

    chunk_starts: Indices
    chunk_boxes_m: Floats  # Chunks x 8 corners x 3.
    corners_m: Floats  # Triangles x 3 corners x 3.
    corner_texels: Floats
    textures: Indices  # For each: start in the atlas, width, height, has holes, and sheen in %.
    atlas: Indices  # RGBA, four bytes to a number.
    vertices: Indices  # For each corner, its place among the points of all the meshes.


def pack(meshes: Sequence[Mesh]) -> Triangles:
    distinct = {id(mesh.texture): mesh.texture for mesh in meshes}
    ripmaps = [_ripmap(each) for each in distinct.values()]
    starts = dict(zip(distinct, np.cumsum([0, *map(len, ripmaps)]), strict=False))
    firsts = np.cumsum([0, *(len(mesh.points_m) for mesh in meshes)])
    vertices = np.concatenate([m.triangles + n for m, n in zip(meshes, firsts, strict=False)])
    texels = np.concatenate([mesh.uv * mesh.texture.shape[1::-1] for mesh in meshes])
    textures = np.repeat(
        [
            (starts[id(m.texture)], *m.texture.shape[1::-1], m.has_holes, 100 * m.sheen)
            for m in meshes
        ],
        [len(mesh.triangles) for mesh in meshes],
        axis=0,
    )
    points_m = np.concatenate([mesh.points_m for mesh in meshes]).astype(np.float32)
    cells = np.floor(points_m[vertices[:, 0]] / _CHUNK_M).astype(int) @ (1, 0, 2**16)
    order = cells.argsort(kind="stable")
    vertices = vertices[order]
    chunk_starts = np.unique(cells[order], return_index=True)[1]
    corners_m = points_m[vertices]
    low_m, high_m = (
        extreme.reduceat(corners_m.reshape(-1, 3), 3 * chunk_starts)[:, None]
        for extreme in (np.minimum, np.maximum)
    )
    return Triangles(
        np.append(chunk_starts, len(order)),
        np.where(list(itertools.product((False, True), repeat=3)), high_m, low_m),
        corners_m,
        texels.astype(np.float32)[vertices],
        textures[order].astype(np.int32),
        np.concatenate(ripmaps),
        vertices,
    )


def _ripmap(texture: Pixels) -> Indices:
    """A texture with copies halved along each axis apart, so that far lines stay sharp."""

    def halved(image: Pixels, axis: int) -> Pixels:
        levels, (across, down) = [image], ((1, 0.5), (0.5, 1))[axis]
        for _ in range(image.shape[axis].bit_length() - 1):
            levels.append(cv2.resize(levels[-1], None, fx=across, fy=down))
        return np.concatenate([*levels, levels[-1]], axis)

    rgba = texture if texture.shape[2] == 4 else cv2.cvtColor(texture, cv2.COLOR_RGB2RGBA)
    return halved(halved(rgba, 1), 0).view("<u4").ravel()

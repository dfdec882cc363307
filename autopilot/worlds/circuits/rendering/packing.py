"""Lays meshes out in the flat arrays that the compiled code reads."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Indices, Pixels
from autopilot.worlds.circuits.scenery.mesh import Mesh

_CHUNK_M = 20.0
_LEAST_ALPHA = 128


@dataclass(frozen=True, eq=False)
class Triangles:
    """They are sorted into chunks that lie close together, so that most are passed over at once."""

    chunk_starts: Indices
    chunk_boxes_m: Floats  # 8 corners x 3 x chunks.
    corners_m: Floats  # 3 corners x 3 x triangles.
    corner_texels: Floats  # Triangles x 3 corners x 2.
    meshes: Indices  # Each triangle's.
    textures: Indices  # Each mesh's: left and top in the atlas, width, height, holes, sheen in %.
    atlas: Pixels  # RGBA.
    solid: Pixels  # A bit for each texel of the atlas, lowest first. So small, it stays in cache.
    vertices: Indices  # For each corner, its place among the points of all the meshes.


def pack(meshes: Sequence[Mesh]) -> Triangles:
    distinct = {id(mesh.texture): mesh.texture for mesh in meshes}
    atlas, origins = _atlas([_ripmap(each) for each in distinct.values()])
    origin_of = dict(zip(distinct, origins, strict=True))
    firsts = np.cumsum([0, *(len(mesh.points_m) for mesh in meshes)])
    vertices = np.concatenate([m.triangles + n for m, n in zip(meshes, firsts, strict=False)])
    texels = np.concatenate([mesh.uv * mesh.texture.shape[1::-1] for mesh in meshes])
    textures = [
        (*origin_of[id(m.texture)], *m.texture.shape[1::-1], m.has_holes, 100 * m.sheen)
        for m in meshes
    ]
    mesh_of = np.repeat(range(len(meshes)), [len(mesh.triangles) for mesh in meshes])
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
    boxes_m = np.where(list(itertools.product((False, True), repeat=3)), high_m, low_m)
    return Triangles(
        np.append(chunk_starts, len(order)),
        np.moveaxis(boxes_m, 0, -1).copy(),
        np.moveaxis(corners_m, 0, -1).copy(),
        texels.astype(np.float32)[vertices],
        mesh_of[order].astype(np.uint8),
        np.array(textures, np.int32),
        atlas,
        np.packbits(atlas[..., 3] >= _LEAST_ALPHA, axis=1, bitorder="little"),
        vertices,
    )


def _ripmap(texture: Pixels) -> Pixels:
    """A texture with copies halved along each axis apart, so that far lines stay sharp.

    Each copy ends with its first row and column again, so that it repeats without a seam.
    """

    def halvings(image: Pixels, axis: int) -> list[Pixels]:
        levels, (across, down) = [image], ((1, 0.5), (0.5, 1))[axis]
        for _ in range(image.shape[axis].bit_length() - 1):
            levels.append(cv2.resize(levels[-1], None, fx=across, fy=down))
        return [part for level in levels for part in (level, level.take([0], axis))]

    rgba = texture if texture.shape[2] == 4 else cv2.cvtColor(texture, cv2.COLOR_RGB2RGBA)
    narrowed = np.hstack(halvings(rgba, 1))
    return np.vstack(halvings(narrowed, 0))


def _atlas(pictures: Sequence[Pixels]) -> tuple[Pixels, list[tuple[int, int]]]:
    """The pictures side by side, and each one's left and top. Short ones share a column."""
    height = max(map(len, pictures))
    origins, left, top, right = [], 0, 0, 0
    for picture in pictures:
        if top + len(picture) > height:
            left, top = right, 0
        origins.append((left, top))
        top, right = top + len(picture), max(right, left + picture.shape[1])
    atlas = np.zeros((height, right, 4), np.uint8)
    for (left, top), picture in zip(origins, pictures, strict=True):
        atlas[top : top + len(picture), left : left + picture.shape[1]] = picture
    return atlas, origins

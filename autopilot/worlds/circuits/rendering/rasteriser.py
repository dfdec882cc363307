"""Finds the nearest triangle at each pixel, for a camera or for the sun.

Corners are kept as (u * depth, v * depth, depth), in which a triangle that passes behind the lens
needs no clipping (Olano and Greer, 1997). Numba's cache watches only a function's own file, so
compiled code here calls none in another.
"""

import math

import numba
from numba import uint64

from autopilot.preprocessing.arrays import Floats, Indices

_NEAREST_M = 0.05
_LEAST_ALPHA = 128
_ANY_PX = 1e60

Vector = tuple[float, float, float]
Matrix = tuple[float, ...]  # Three rows of four: from the world to the picture.

_compiled = numba.njit(error_model="numpy", fastmath=True, forceinline=True)


@_compiled
def _project(matrix: Matrix, points_m: Floats, item: int, corner: int) -> Vector:
    x, y, z = points_m[item, corner, 0], points_m[item, corner, 1], points_m[item, corner, 2]
    return (
        matrix[0] * x + matrix[1] * y + matrix[2] * z + matrix[3],
        matrix[4] * x + matrix[5] * y + matrix[6] * z + matrix[7],
        matrix[8] * x + matrix[9] * y + matrix[10] * z + matrix[11],
    )


@_compiled
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@_compiled
def _limits(edge: Vector, volume: float) -> tuple[float, float, float, float]:
    """Where an edge crosses row v, as a * v + b, and how far the triangle may reach to the left
    and to the right of that. With these, a row's span needs no division and no branch."""
    slope = edge[0] if abs(edge[0]) > 1e-9 * abs(edge[1]) else 1e-9 * abs(edge[1]) + 1e-30
    is_left_edge = slope * volume > 0
    return (
        -edge[1] / slope,
        -edge[2] / slope,
        0.0 if is_left_edge else _ANY_PX,
        _ANY_PX if is_left_edge else 0.0,
    )


@_compiled
def _bounds(
    matrix: Matrix, points_m: Floats, item: int, corners: int, width: int, height: int
) -> tuple[int, int, int, int, float]:
    """The pixels that some points may cover (left, top, right, bottom), and their least depth."""
    left = top = least_m = 1e9
    right = bottom = -1e9
    for corner in range(corners):
        u, v, depth_m = _project(matrix, points_m, item, corner)
        if depth_m > _NEAREST_M:
            u, v = u / depth_m, v / depth_m
            left, right, top, bottom = min(left, u), max(right, u), min(top, v), max(bottom, v)
        least_m = min(least_m, depth_m)
    if least_m <= _NEAREST_M and right >= left:
        # What passes behind the lens runs off the picture, toward the side that it is on.
        for corner in range(corners):
            u, v, depth_m = _project(matrix, points_m, item, corner)
            if u < left * depth_m:
                left = -1.0
            if u > right * depth_m:
                right = float(width)
        top, bottom = 0.0, float(height)
    return (
        max(math.ceil(left), 0),
        max(math.ceil(top), 0),
        min(math.floor(right) + 1, width),
        min(math.floor(bottom) + 1, height),
        least_m,
    )


@_compiled
def _shows(nearness: Floats, left: int, top: int, right: int, bottom: int, least_m: float) -> bool:
    """Whether anything in that box, and that far away, could be in front of what is drawn."""
    for v in range(uint64(top), uint64(max(bottom, 0))):
        for u in range(uint64(left), uint64(max(right, 0))):
            if nearness[v, u] * least_m < 1:
                return True
    return False


@numba.njit(error_model="numpy", fastmath=True, cache=True, nogil=True)
def rasterise(
    matrix: Matrix,
    chunks: Indices,
    chunk_starts: Indices,
    chunk_boxes_m: Floats,
    corners_m: Floats,
    corner_texels: Floats,
    textures: Indices,
    atlas: Indices,
    nearness: Floats,
    nearest: Indices,
    weights: Floats,
) -> None:
    """Draw `chunks`, which should come nearest first, into the last three arrays.

    `nearness` is one over the depth, and `nearest` the triangle there. Each triangle drawn gets
    its `weights`: times (u, v, 1), they give each corner's share of a pixel, over the depth.
    """
    height, width = nearness.shape
    for chunk in chunks:
        left, top, right, bottom, least_m = _bounds(
            matrix, chunk_boxes_m, uint64(chunk), 8, width, height
        )
        if not _shows(nearness, left, top, right, bottom, least_m):
            continue
        for triangle in range(uint64(chunk_starts[chunk]), uint64(chunk_starts[chunk + 1])):
            left, top, right, bottom, _ = _bounds(matrix, corners_m, triangle, 3, width, height)
            if left >= right or top >= bottom:
                continue
            a = _project(matrix, corners_m, triangle, numba.int64(0))
            b = _project(matrix, corners_m, triangle, numba.int64(1))
            c = _project(matrix, corners_m, triangle, numba.int64(2))
            edges = _cross(b, c), _cross(c, a), _cross(a, b)
            volume = a[0] * edges[0][0] + a[1] * edges[0][1] + a[2] * edges[0][2]
            has_holes = textures[triangle, 3]
            if volume == 0 or (volume > 0 and not has_holes):  # It shows its back.
                continue
            for corner in range(3):
                for axis in range(3):
                    weights[triangle, corner, axis] = edges[corner][axis] * (1 / volume)
            per_u = (edges[0][0] + edges[1][0] + edges[2][0]) * (1 / volume)
            per_v = (edges[0][1] + edges[1][1] + edges[2][1]) * (1 / volume)
            at_origin = (edges[0][2] + edges[1][2] + edges[2][2]) * (1 / volume)
            p, q, r = (
                _limits(edges[0], volume),
                _limits(edges[1], volume),
                _limits(edges[2], volume),
            )
            for v in range(uint64(top), uint64(bottom)):
                p_u, q_u, r_u = p[0] * v + p[1], q[0] * v + q[1], r[0] * v + r[1]
                first = max(max(p_u - p[2], q_u - q[2]), max(r_u - r[2], left))
                last = min(min(p_u + p[3], q_u + q[3]), min(r_u + r[3], right - 1))
                if first > last:
                    continue
                at_zero = at_origin + per_v * v
                for u in range(uint64(math.ceil(first)), uint64(last + 1)):
                    here = at_zero + per_u * u
                    if here <= nearness[v, u]:
                        continue
                    if has_holes:
                        x = y = 0.0
                        for corner in range(3):
                            share = (
                                weights[triangle, corner, 0] * u
                                + weights[triangle, corner, 1] * v
                                + weights[triangle, corner, 2]
                            )
                            x += share * corner_texels[triangle, corner, 0]
                            y += share * corner_texels[triangle, corner, 1]
                        column = int(x / here) & (textures[triangle, 1] - 1)
                        row = int(y / here) & (textures[triangle, 2] - 1)
                        texel = textures[triangle, 0] + row * 2 * textures[triangle, 1] + column
                        if atlas[texel] >> 24 < _LEAST_ALPHA:
                            continue
                    nearness[v, u], nearest[v, u] = here, triangle

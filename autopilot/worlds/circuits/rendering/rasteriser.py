"""Finds the nearest triangle at each pixel, for a camera or for the sun.

Corners are kept as (u * depth, v * depth, depth), in which a triangle that passes behind the lens
needs no clipping (Olano and Greer, 1997). Numba's cache watches only a function's own file, so
compiled code here calls none in another.
"""

import math

import numpy as np
from numba import float32, int32, int64, uint64

from autopilot.preprocessing.arrays import Floats, Indices, Pixels
from autopilot.worlds.circuits.rendering.compiling import compiled, inlined

_NEAREST_M, _FAR_OFF, _ONE = map(np.float32, (0.05, 1e9, 1))
_ROUNDING_PX = np.float32(0.01)
_ANY_PX = 1e60

Vector = tuple[float, float, float]
Edges = tuple[Vector, Vector, Vector]
Size = tuple[int, int]
Matrix = tuple[float, ...]  # Three rows of four: from the world to the picture.


@inlined
def _project(matrix: Matrix, points_m: Floats, item: int, corner: int) -> Vector:
    x, y, z = points_m[corner, 0, item], points_m[corner, 1, item], points_m[corner, 2, item]
    return (
        matrix[0] * x + matrix[1] * y + matrix[2] * z + matrix[3],
        matrix[4] * x + matrix[5] * y + matrix[6] * z + matrix[7],
        matrix[8] * x + matrix[9] * y + matrix[10] * z + matrix[11],
    )


@inlined
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def _plane(edges: Edges, a: float, b: float, c: float) -> Vector:
    return (
        a * edges[0][0] + b * edges[1][0] + c * edges[2][0],
        a * edges[0][1] + b * edges[1][1] + c * edges[2][1],
        a * edges[0][2] + b * edges[1][2] + c * edges[2][2],
    )


@inlined
def _texel_plane(edges: Edges, volume: float, texels: Floats, triangle: int, axis: int) -> Vector:
    a, b, c = texels[triangle, 0, axis], texels[triangle, 1, axis], texels[triangle, 2, axis]
    return _plane(edges, a / volume, b / volume, c / volume)


@inlined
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


@inlined
def _bound(
    matrix: Matrix,
    points_m: Floats,
    corners: int,
    first: int,
    count: int,
    size: Size,
    boxes: Floats,
) -> None:
    """For each item: the pixels that it may cover (left, top, right, bottom), and its least depth.

    No item depends on another, so the processor works out several at once.
    """
    width, height, zero = float32(size[0]), float32(size[1]), float32(0)
    for item in range(uint64(count)):
        left = top = least_m = _FAR_OFF
        right = bottom = -_FAR_OFF
        for corner in range(corners):
            u, v, depth_m = _project(matrix, points_m, uint64(first) + item, corner)
            is_ahead, nearness = depth_m > _NEAREST_M, _ONE / depth_m
            u, v = u * nearness, v * nearness
            left, top = min(left, u if is_ahead else left), min(top, v)
            right, bottom = max(right, u if is_ahead else right), max(bottom, v)
            least_m = min(least_m, depth_m)
        # What passes behind the lens runs off the picture, toward the side that it is on.
        passes = least_m <= _NEAREST_M
        off_left = off_right = False
        for corner in range(corners):
            u, _, depth_m = _project(matrix, points_m, uint64(first) + item, corner)
            off_left |= (u < left * depth_m) & (depth_m <= _NEAREST_M) & (left <= right)
            off_right |= (u > right * depth_m) & (depth_m <= _NEAREST_M) & (left <= right)
        boxes[0, item] = zero if off_left else max(np.ceil(left - _ROUNDING_PX), zero)
        boxes[1, item] = zero if passes else max(np.ceil(top - _ROUNDING_PX), zero)
        boxes[2, item] = width if off_right else min(np.ceil(right + _ROUNDING_PX), width)
        boxes[3, item] = height if passes else min(np.ceil(bottom + _ROUNDING_PX), height)
        boxes[4, item] = least_m


@inlined
def _is_in_view(boxes: Floats, item: int) -> bool:
    return (boxes[0, item] < boxes[2, item]) & (boxes[1, item] < boxes[3, item])


@inlined
def _box(boxes: Floats, item: int) -> tuple[int, int, int, int]:
    return int(boxes[0, item]), int(boxes[1, item]), int(boxes[2, item]), int(boxes[3, item])


@inlined
def _shows(nearness: Floats, box: tuple[int, int, int, int], least_m: float) -> bool:
    """Whether anything in that box, and that far away, could be in front of what is drawn."""
    for v in range(uint64(box[1]), uint64(box[3])):
        for u in range(uint64(box[0]), uint64(box[2])):
            if nearness[v, u] * least_m < _ONE:
                return True
    return False


@compiled
def rasterise(
    matrix: Matrix,
    rough_matrix: Matrix,
    chunks: Indices,
    chunk_starts: Indices,
    chunk_boxes_m: Floats,
    corners_m: Floats,
    corner_texels: Floats,
    meshes: Indices,
    textures: Indices,
    solid: Pixels,
    nearness: Floats,
    nearest: Indices,
    weights: Floats,
) -> None:
    """Draw `chunks`, which should come nearest first, into the last three arrays.

    `rough_matrix` is `matrix` in single precision. `nearness` is one over the depth, and `nearest`
    the triangle there. Each triangle drawn gets its `weights`: times (u, v, 1), they give each
    corner's share of a pixel, over the depth.
    """
    size = nearness.shape[1], nearness.shape[0]
    chunk_boxes = np.empty((5, len(chunks)), np.float32)
    boxes = np.empty((5, corners_m.shape[2]), np.float32)
    _bound(rough_matrix, chunk_boxes_m, 8, int64(0), len(chunks), size, chunk_boxes)
    for chunk in chunks:
        if not _is_in_view(chunk_boxes, uint64(chunk)):
            continue
        if not _shows(nearness, _box(chunk_boxes, uint64(chunk)), chunk_boxes[4, chunk]):
            continue
        start, count = chunk_starts[chunk], chunk_starts[chunk + 1] - chunk_starts[chunk]
        _bound(rough_matrix, corners_m, 3, start, count, size, boxes)
        for item in range(uint64(count)):
            if not _is_in_view(boxes, item):
                continue
            left, top, right, bottom = box = _box(boxes, item)
            if not _shows(nearness, box, boxes[4, item]):
                continue
            triangle = uint64(start) + item
            a = _project(matrix, corners_m, triangle, int64(0))
            b = _project(matrix, corners_m, triangle, int64(1))
            c = _project(matrix, corners_m, triangle, int64(2))
            edges = _cross(b, c), _cross(c, a), _cross(a, b)
            volume = a[0] * edges[0][0] + a[1] * edges[0][1] + a[2] * edges[0][2]
            mesh = meshes[triangle]
            has_holes = textures[mesh, 4]
            if volume == 0 or (volume > 0 and not has_holes):  # It shows its back.
                continue
            for corner in range(3):
                for axis in range(3):
                    weights[triangle, corner, axis] = edges[corner][axis] * (1 / volume)
            near = _plane(edges, 1 / volume, 1 / volume, 1 / volume)
            x = y = near
            if has_holes:
                x = _texel_plane(edges, volume, corner_texels, triangle, int64(0))
                y = _texel_plane(edges, volume, corner_texels, triangle, int64(1))
            p, q, r = (
                _limits(edges[0], volume),
                _limits(edges[1], volume),
                _limits(edges[2], volume),
            )
            for v in range(top, bottom):
                p_u, q_u, r_u = p[0] * v + p[1], q[0] * v + q[1], r[0] * v + r[1]
                first = max(max(p_u - p[2], q_u - q[2]), max(r_u - r[2], left))
                last = min(min(p_u + p[3], q_u + q[3]), min(r_u + r[3], right - 1))
                if first > last:
                    continue
                row, at_zero = uint64(v), near[2] + near[1] * v
                for u in range(math.ceil(first), int(last) + 1):
                    here = float32(at_zero + near[0] * u)
                    if here <= nearness[row, uint64(u)]:
                        continue
                    if has_holes:
                        across = int((x[0] * u + x[1] * v + x[2]) / here) & textures[mesh, 2] - 1
                        down = int((y[0] * u + y[1] * v + y[2]) / here) & textures[mesh, 3] - 1
                        across, down = across + textures[mesh, 0], down + textures[mesh, 1]
                        if not solid[uint64(down), uint64(across >> 3)] >> (across & 7) & 1:
                            continue
                    nearness[row, uint64(u)], nearest[row, uint64(u)] = here, int32(triangle)

"""Triangles that share one texture."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from autopilot.preprocessing.arrays import Flags, Floats, Indices, Pixels


@dataclass(frozen=True, eq=False)
class Mesh:
    """Only the front of a triangle is drawn, unless its texture has holes."""

    points_m: Floats
    normals: Floats
    uv: Floats  # The texture repeats at each whole number.
    tints: Floats  # They multiply the texture's RGB.
    triangles: Indices
    texture: Pixels  # RGB, or RGBA if it has holes. Each side is a power of two.
    sheen: float = 0.0

    @property
    def has_holes(self) -> bool:
        return bool(self.texture.shape[2] == 4)


def sheet(
    points_m: Floats,
    uv: Floats,
    texture: Pixels,
    tints: ArrayLike = 1.0,
    where: Flags | bool = True,
    normals: Floats | None = None,
) -> Mesh:
    """The cells of a grid of points (rows x columns x 3). Seen from above, with the rows
    running ahead, the columns must run to the right."""
    rows, columns = points_m.shape[:2]
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1]
    first = first[np.broadcast_to(where, first.shape)]
    corners = np.array([(0, 1, columns + 1), (0, columns + 1, columns)])
    return Mesh(
        points_m.reshape(-1, 3),
        (normals_of(points_m) if normals is None else normals).reshape(-1, 3),
        uv.reshape(-1, 2),
        np.broadcast_to(tints, points_m.shape).reshape(-1, 3),
        (first[:, None, None] + corners).reshape(-1, 3),
        texture,
    )


def normals_of(grid_m: Floats) -> Floats:
    normals = np.cross(*np.gradient(grid_m, axis=(0, 1)))
    return np.asarray(normals / (np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-9))

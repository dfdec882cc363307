"""Colours each pixel once its triangle is known: texture, sun, shadow and haze.

Indices are unsigned where it matters, or Numba would check each for counting from the end.
"""

import math

import numba
import numpy as np
from numba import int64, uint64

from autopilot.preprocessing.arrays import Floats, Indices, Pixels
from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA

# The columns of a corner's `light`: RGB in shade, the RGB that the sun adds, and the column, row
# and nearness in the shadow map.
_SHADED, _SUNLIT, _FROM_SUN = 0, 3, 6
_RUN_PX = 8  # Along a row, perspective and light are worked out only this often.
_LEVELS = np.log2(np.maximum(np.arange(1024), 1)).astype(np.int8)
_EYE_HEIGHT_M = SIMULATOR_CAMERA.height_m
_ONE_TEXEL = 2**16

Shares = tuple[float, float]  # Of a triangle's second and third corners.
_compiled = numba.njit(error_model="numpy", fastmath=True, forceinline=True)


@_compiled
def _change(values: Floats, triangle: int, column: int, shares: Shares) -> float:
    first = values[triangle, 0, column]
    to_second, to_third = values[triangle, 1, column] - first, values[triangle, 2, column] - first
    return shares[0] * to_second + shares[1] * to_third


@_compiled
def _blend(values: Floats, triangle: int, column: int, shares: Shares) -> float:
    return values[triangle, 0, column] + _change(values, triangle, column, shares)


@_compiled
def _three(
    light: Floats, triangle: int, first: int, shares: Shares, gain: float
) -> tuple[float, float, float]:
    return (
        _blend(light, triangle, first, shares) * gain,
        _blend(light, triangle, first + 1, shares) * gain,
        _blend(light, triangle, first + 2, shares) * gain,
    )


@_compiled
def _per_pixel(weights: Floats, triangle: int, axis: int, shares: Shares, depth_m: float) -> Shares:
    """How the shares change from one pixel to the next, across (0) or down (1)."""
    second, third = weights[triangle, 1, axis], weights[triangle, 2, axis]
    whole = weights[triangle, 0, axis] + second + third
    return (second - shares[0] * whole) * depth_m, (third - shares[1] * whole) * depth_m


@_compiled
def _walk(
    texels: Floats,
    triangle: int,
    axis: int,
    size: int,
    shares: Shares,
    across: Shares,
    down: Shares,
) -> tuple[int, int, int, int]:
    """Along one axis of a ripmap, at the level where a texel is as large as a pixel: the place,
    its step for each pixel, and the level's start and last texel."""
    step = _change(texels, triangle, axis, across)
    per_pixel = max(abs(step), abs(_change(texels, triangle, axis, down)))
    level = int64(_LEVELS[uint64(min(per_pixel * 1.4, size / 2))])
    place = math.floor(_blend(texels, triangle, axis, shares) * _ONE_TEXEL) >> level
    count = size >> level
    return place - _ONE_TEXEL // 2, int(step * _ONE_TEXEL) >> level, 2 * (size - count), count - 1


@_compiled
def _spread(texel: int) -> int:
    """Red, blue and green, 16 bits apart, so that one multiplication scales all three."""
    return (int64(texel) & 0xFF00FF) | (int64(texel) & 0xFF00) << 24


@_compiled
def _mix(first: int, second: int, place: int) -> int:
    share = place >> 8 & 255
    return (first * (256 - share) + second * share) >> 8 & 0xFF00FF00FF


@_compiled
def _sunlit_share(shadow_map: Floats, x: float, y: float, nearness: float) -> float:
    """It has no branch, which would make Numba count references to the map for every pixel."""
    last = len(shadow_map) - 1
    is_outside = (min(x, y) < 0) | (max(x, y) >= last)
    column, row = min(max(int(x), 0), last - 1), min(max(int(y), 0), last - 1)
    left, right, top, bottom = uint64(column), uint64(column + 1), uint64(row), uint64(row + 1)
    a, b = int64(shadow_map[top, left] < nearness), int64(shadow_map[top, right] < nearness)
    c, d = int64(shadow_map[bottom, left] < nearness), int64(shadow_map[bottom, right] < nearness)
    upper, lower = a + (b - a) * (x - column), c + (d - c) * (x - column)
    return 1.0 if is_outside else upper + (lower - upper) * (y - row)


@numba.njit(error_model="numpy", fastmath=True, cache=True, nogil=True)
def shade(
    nearness: Floats,
    nearest: Indices,
    weights: Floats,
    corner_texels: Floats,
    textures: Indices,
    atlas: Indices,
    light: Floats,
    shadow_map: Floats,
    haze: Floats,
    frame: Pixels,
) -> None:
    """Paint over `frame` wherever a triangle was drawn. `haze` is RGB, and its half distance."""
    for v in range(uint64(nearness.shape[0])):
        previous = -1
        for u in range(uint64(nearness.shape[1])):
            if nearest[v, u] < 0:
                previous = -1
                continue
            if nearest[v, u] != previous or int64(u) & _RUN_PX - 1 == 0:
                previous = nearest[v, u]
                t, depth_m = uint64(previous), 1 / nearness[v, u]
                shares = (
                    (weights[t, 1, 0] * u + weights[t, 1, 1] * v + weights[t, 1, 2]) * depth_m,
                    (weights[t, 2, 0] * u + weights[t, 2, 1] * v + weights[t, 2, 2]) * depth_m,
                )
                across = _per_pixel(weights, t, 0, shares, depth_m)
                down = _per_pixel(weights, t, 1, shares, depth_m)
                start, width, height = textures[t, 0], textures[t, 1], textures[t, 2]
                x, x_step, x_start, x_last = _walk(corner_texels, t, 0, width, shares, across, down)
                y, y_step, y_start, y_last = _walk(
                    corner_texels, t, 1, height, shares, across, down
                )
                start += y_start * 2 * width + x_start

                clear = haze[3] ** 2 / (haze[3] ** 2 + depth_m**2)
                hazed = haze[0] * (1 - clear), haze[1] * (1 - clear), haze[2] * (1 - clear)
                glancing = max(1 - _EYE_HEIGHT_M * nearness[v, u], 0.0)
                clear *= 1 + textures[t, 4] * 0.01 * glancing**5  # Schlick's law.
                shaded = _three(light, t, _SHADED, shares, clear)
                sunlit = _three(light, t, _SUNLIT, shares, clear)
                sun_x, sun_y, sun_nearness = _three(light, t, _FROM_SUN, shares, 1.0)
                sun_step = (
                    _change(light, t, _FROM_SUN, across),
                    _change(light, t, _FROM_SUN + 1, across),
                    _change(light, t, _FROM_SUN + 2, across),
                )

            left, right = x >> 16 & x_last, (x >> 16) + 1 & x_last
            top = start + (y >> 16 & y_last) * 2 * width
            bottom = start + ((y >> 16) + 1 & y_last) * 2 * width
            upper = _mix(_spread(atlas[uint64(top + left)]), _spread(atlas[uint64(top + right)]), x)
            lower = _mix(
                _spread(atlas[uint64(bottom + left)]), _spread(atlas[uint64(bottom + right)]), x
            )
            mixed = _mix(upper, lower, y)
            texel = mixed & 255, mixed >> 32, mixed >> 16 & 255
            sun = _sunlit_share(shadow_map, sun_x, sun_y, sun_nearness) if sunlit[1] > 0 else 0.0
            for channel in range(3):
                value = (shaded[channel] + sunlit[channel] * sun) * texel[channel] + hazed[channel]
                frame[v, u, channel] = min(max(int(value), 0), 255)
            x, y = x + x_step, y + y_step
            sun_x, sun_y, sun_nearness = (
                sun_x + sun_step[0],
                sun_y + sun_step[1],
                sun_nearness + sun_step[2],
            )

"""Colours each pixel once its triangle is known: texture, sun, shadow, haze and sky.

Indices are unsigned where it matters, or Numba would check each for counting from the end.
"""

import cv2
import numpy as np
from numba import float32, int64, uint16, uint32, uint64

from autopilot.preprocessing.arrays import Floats, Indices, Pixels
from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA
from autopilot.worlds.circuits.rendering.compiling import compiled, inlined

# The columns of `values`: the texel, RGB in shade, the RGB that the sun adds, whether the sun
# reaches the corner, and its column, row and nearness in the shadow map. The rows are the first
# corner's, and the change to the others.
_TEXEL, _SHADED, _SUNLIT, _IN_SUN, _FROM_SUN = 0, 2, 5, 8, 9
# Further off, shadows are blended from the corners, since each look-up would miss the cache.
_SHARP_SHADOWS_M = 35
_RUN_PX = 10  # Along a row, perspective and light are worked out only this often.
_LEVELS = np.log2(np.maximum(np.arange(1024), 1)).astype(np.int8)
_EYE_HEIGHT_M, _ZERO, _ONE = map(np.float32, (SIMULATOR_CAMERA.height_m, 0, 1))
_TEXEL_BITS, _LIGHT_BITS, _SUN_BITS = 12, 9, 4  # After the point, of numbers kept as integers.
_FULL_SUN = 2**_SUN_BITS

Shares = tuple[float, float]  # Of a triangle's second and third corners.


def shade(atlas: Pixels, nearness: Floats, *scene: object) -> Pixels:
    """`scene` is the next arguments of `_light_up`."""
    texels = np.empty((*nearness.shape, 2), np.float32)
    gains, veils = np.empty(nearness.shape, np.uint64), np.empty(nearness.shape, np.uint32)
    _light_up(nearness, *scene, texels, gains, veils)
    rgba = cv2.remap(atlas, texels, None, cv2.INTER_LINEAR)
    _expose(rgba.ravel(), gains.view(np.uint16).ravel(), veils.view(np.uint8).ravel())
    return cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB)


@compiled
def _expose(colours: Pixels, gains: Indices, veils: Pixels) -> None:
    for each in range(uint64(len(colours))):
        lit = uint16(uint32(colours[each] * gains[each]) >> _LIGHT_BITS + _SUN_BITS)
        colours[each] = min(uint16(lit + veils[each]), uint16(255))


@inlined
def _change(values: Floats, triangle: int, column: int, shares: Shares) -> float:
    return shares[0] * values[triangle, 1, column] + shares[1] * values[triangle, 2, column]


@inlined
def _blend(values: Floats, triangle: int, column: int, shares: Shares) -> float:
    return values[triangle, 0, column] + _change(values, triangle, column, shares)


@inlined
def _light(values: Floats, triangle: int, red: int, shares: Shares, gain: float) -> int:
    """Red, green and blue, 16 bits apart, so that one multiplication scales all three."""
    packed = 0
    for channel in range(3):
        light = max(_blend(values, triangle, red + channel, shares) * gain, _ZERO)
        packed |= int(light) << 16 * channel
    return packed


@inlined
def _per_pixel(weights: Floats, triangle: int, axis: int, shares: Shares, depth_m: float) -> Shares:
    """How the shares change from one pixel to the next, across (0) or down (1)."""
    second, third = weights[triangle, 1, axis], weights[triangle, 2, axis]
    whole = weights[triangle, 0, axis] + second + third
    return (second - shares[0] * whole) * depth_m, (third - shares[1] * whole) * depth_m


@inlined
def _walk(
    values: Floats,
    triangle: int,
    axis: int,
    size: int,
    shares: Shares,
    across: Shares,
    down: Shares,
) -> tuple[int, int, int, int]:
    """Along one axis of a ripmap, at the level where a texel is as large as a pixel: the place,
    its step for each pixel, the mask that makes it repeat, and the level's start."""
    step, one = _change(values, triangle, _TEXEL + axis, across), float32(2**_TEXEL_BITS)
    per_pixel = max(abs(step), abs(_change(values, triangle, _TEXEL + axis, down)))
    level = int64(_LEVELS[uint64(min(int(per_pixel * float32(1.4)), size >> 1) & 1023)]) & 15
    place = int(_blend(values, triangle, _TEXEL + axis, shares) * one) >> level
    count = size >> level
    return (
        place - 2**_TEXEL_BITS // 2,
        int(step * one) >> level,
        (count << _TEXEL_BITS) - 1,
        2 * (size - count) + level << _TEXEL_BITS,
    )


@inlined
def _sunlit_share(a: float, b: float, c: float, d: float, x: float, y: float, near: float) -> int:
    """Between four texels of the shadow map."""
    upper = (a < near) + (int64(b < near) - (a < near)) * (x - int(x))
    lower = (c < near) + (int64(d < near) - (c < near)) * (x - int(x))
    return int((upper + (lower - upper) * (y - int(y))) * _FULL_SUN + 0.5)


@compiled
def _light_up(
    nearness: Floats,
    nearest: Indices,
    weights: Floats,
    values: Floats,
    meshes: Indices,
    textures: Indices,
    shadow_map: Floats,
    haze: Floats,
    rays: Floats,
    upward: Floats,
    sky: Indices,
    texels: Floats,
    gains: Indices,
    veils: Indices,
) -> None:
    """Fill the last three: a pixel's colour is the atlas at its texel, times its gain, plus a veil.

    `haze` is RGB, and its half distance. `sky` has a colour for each value of a ray times `upward`.
    """
    half_m2, last = haze[3] * haze[3], uint64(len(shadow_map) - 1)
    for v in range(uint64(nearness.shape[0])):
        previous = until = -1
        for u in range(uint64(nearness.shape[1])):
            if nearest[v, u] < 0:
                rise = rays[v, u, 0] * upward[0] + rays[v, u, 1] * upward[1]
                veils[v, u] = sky[uint64(int(abs(rise + rays[v, u, 2] * upward[2])))]
                previous, gains[v, u], texels[v, u, 0], texels[v, u, 1] = -1, 0, 0, 0
                continue
            if nearest[v, u] != previous or int64(u) == until:
                previous, until = nearest[v, u], int64(u) + _RUN_PX
                t, depth_m = uint64(previous), _ONE / nearness[v, u]
                m = meshes[t]
                column, row = float32(int64(u)), float32(int64(v))
                shares = (
                    (weights[t, 1, 0] * column + weights[t, 1, 1] * row + weights[t, 1, 2])
                    * depth_m,
                    (weights[t, 2, 0] * column + weights[t, 2, 1] * row + weights[t, 2, 2])
                    * depth_m,
                )
                across = _per_pixel(weights, t, 0, shares, depth_m)
                down = _per_pixel(weights, t, 1, shares, depth_m)
                x, x_step, x_mask, left = _walk(values, t, 0, textures[m, 2], shares, across, down)
                y, y_step, y_mask, top = _walk(values, t, 1, textures[m, 3], shares, across, down)
                left += textures[m, 0] << _TEXEL_BITS
                top += textures[m, 1] << _TEXEL_BITS

                clear = half_m2 / (half_m2 + depth_m * depth_m)
                veil = 0
                for channel in range(3):
                    veil |= int(haze[channel] * (_ONE - clear)) << 8 * channel
                glancing = max(_ONE - _EYE_HEIGHT_M * nearness[v, u], _ZERO)
                sheen = float32(textures[m, 5]) * float32(0.01) * glancing**5  # Schlick's law.
                gain = clear * (_ONE + float32(sheen)) * float32(2**_LIGHT_BITS)
                shaded = _light(values, t, _SHADED, shares, gain) << _SUN_BITS
                sunlit = _light(values, t, _SUNLIT, shares, gain)
                if depth_m > _SHARP_SHADOWS_M:
                    in_sun = min(max(_blend(values, t, _IN_SUN, shares), _ZERO), _ONE)
                    shaded, sunlit = shaded + sunlit * int(in_sun * _FULL_SUN + 0.5), 0
                sun_x, sun_y, sun_near = (
                    _blend(values, t, _FROM_SUN, shares),
                    _blend(values, t, _FROM_SUN + 1, shares),
                    _blend(values, t, _FROM_SUN + 2, shares),
                )
                sun_step = (
                    _change(values, t, _FROM_SUN, across),
                    _change(values, t, _FROM_SUN + 1, across),
                    _change(values, t, _FROM_SUN + 2, across),
                )

            sun, i, j = _FULL_SUN, uint64(int(sun_y)), uint64(int(sun_x))
            if sunlit and max(i, j) < last:
                a, b = shadow_map[i, j], shadow_map[i, j + uint64(1)]
                c, d = shadow_map[i + uint64(1), j], shadow_map[i + uint64(1), j + uint64(1)]
                if max(max(a, b), max(c, d)) >= sun_near:
                    sun = _sunlit_share(a, b, c, d, abs(sun_x), abs(sun_y), sun_near)
            gains[v, u], veils[v, u] = shaded + sunlit * sun, veil
            texels[v, u, 0] = float32(left + (x & x_mask)) * float32(0.5**_TEXEL_BITS)
            texels[v, u, 1] = float32(top + (y & y_mask)) * float32(0.5**_TEXEL_BITS)
            x, y = x + x_step, y + y_step
            sun_x, sun_y, sun_near = (
                sun_x + sun_step[0],
                sun_y + sun_step[1],
                sun_near + sun_step[2],
            )

"""Weather, and a lens in poor shape. Training uses none of it.

Each effect is made from a camera, a strength from 1 to 5, and random numbers. After that, what
it draws depends on the view alone, so a frame looks the same however often it is asked for.
"""

import math
from collections.abc import Callable

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.geometry.camera import Camera
from autopilot.worlds.noise import noise
from autopilot.worlds.views import Perturbation, View

STRENGTHS = range(1, 6)
Effect = Callable[[Camera, int, np.random.Generator], Perturbation]


def _graded(strength: int, mildest: float, worst: float) -> float:
    """Each step is the same factor worse."""
    return float(np.geomspace(mildest, worst, len(STRENGTHS))[strength - 1])


def _veiled(frame: Pixels, veil: Pixels, cover: Floats) -> Pixels:
    return cv2.blendLinear(frame, veil, 1 - cover, cover)


def _flat(camera: Camera, colour: tuple[int, int, int]) -> Pixels:
    return np.full((*camera.size[::-1], 3), colour, np.uint8)


def _mist(camera: Camera, colour: tuple[int, int, int], reach_m: float) -> Perturbation:
    """Light fades by a factor of e in `reach_m`."""
    veil = _flat(camera, colour)
    return lambda view: _veiled(
        view.frame, veil, 1 - cv2.exp(-1 / (reach_m * view.nearness + 0.02))
    )


def _anew_each_frame(
    camera: Camera, pattern: Floats, rng: np.random.Generator
) -> Callable[[float], Floats]:
    """For each time, another frame's worth of a larger pattern."""
    (width, height), seed = camera.size, int(rng.integers(2**31))
    room = len(pattern) - height, pattern.shape[1] - width

    def part(time_s: float) -> Floats:
        top, left = np.random.default_rng([seed, round(time_s * 1000)]).integers(room)
        return pattern[top : top + height, left : left + width]

    return part


def _falling(
    camera: Camera,
    count: float,
    trail_px: tuple[float, float],
    widest_px: int,
    rng: np.random.Generator,
) -> Callable[[float], Floats]:
    """How much of each pixel the drops or the flakes cover. `count` are in view at once."""
    width, height = camera.size
    cover = np.zeros((3 * height, 3 * width), np.uint8)
    for start in rng.uniform(0, cover.shape[::-1], (round(9 * count), 2)):
        top, bottom = np.array(
            [start, start + np.multiply(trail_px, rng.uniform(0.4, 1))], int
        ).tolist()
        cv2.line(
            cover, top, bottom, rng.uniform(110, 255), int(rng.integers(widest_px)) + 1, cv2.LINE_AA
        )
    return _anew_each_frame(camera, cover / np.float32(255), rng)


def fog(camera: Camera, strength: int, rng: np.random.Generator) -> Perturbation:
    return _mist(camera, (196, 200, 205), _graded(strength, 60, 6))


def rain(camera: Camera, strength: int, rng: np.random.Generator) -> Perturbation:
    """A grey sky, streaks, and drops on the lens, each of which shows the scene upside down."""
    width, height = camera.size
    mist = _mist(camera, (135, 140, 148), _graded(strength, 150, 25))
    streaks = _falling(camera, _graded(strength, 60, 700), (rng.uniform(-6, 6), 20), 1, rng)
    bent_px = np.zeros((2 * height, 2 * width, 2), np.float32)
    for radius in rng.integers(3, 10, round(4 * _graded(strength, 4, 60))):
        top, left = rng.integers(np.subtract(bent_px.shape[:2], 2 * radius))
        across = np.dstack(np.meshgrid(*[np.arange(-radius, radius)] * 2))
        is_drop = np.linalg.norm(across, axis=2) < radius
        bent_px[top : top + 2 * radius, left : left + 2 * radius][is_drop] = -4 * across[is_drop]
    drops, water = _anew_each_frame(camera, bent_px, rng), _flat(camera, (205, 210, 220))
    straight_px = np.dstack(np.meshgrid(range(width), range(height))).astype(np.float32)
    light = _graded(strength, 0.92, 0.68)

    def perturb(view: View) -> Pixels:
        dull = cv2.convertScaleAbs(mist(view), alpha=light)
        where = straight_px + drops(math.floor(view.time_s))  # A wiper passes each second.
        wet = cv2.remap(dull, where, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        return _veiled(wet, water, 0.6 * streaks(view.time_s))

    return perturb


def snow(camera: Camera, strength: int, rng: np.random.Generator) -> Perturbation:
    mist = _mist(camera, (228, 231, 236), _graded(strength, 110, 16))
    flakes = _falling(camera, _graded(strength, 90, 1100), (rng.uniform(-3, 3), 2), 3, rng)
    white = _flat(camera, (248, 250, 255))
    return lambda view: _veiled(mist(view), white, flakes(view.time_s))


def night(camera: Camera, strength: int, rng: np.random.Generator) -> Perturbation:
    """Moonlight, and headlights whose beam fades with the square of the distance."""
    right, up, ahead = camera.rays()
    beam = np.exp(-np.square(right / ahead / 0.6) - np.square(np.maximum(up / ahead, 0) / 0.12))
    moonlight, reach_m = _graded(strength, 0.4, 0.04), _graded(strength, 22, 7)
    colours = np.array([(0.8, 0.65 * moonlight), (0.76, 0.8 * moonlight), (0.62, 1.15 * moonlight)])
    grain = _sensor_noise(camera, _graded(strength, 1.5, 4), rng)

    def perturb(view: View) -> Pixels:
        lit = beam * (1 - 1 / (1 + np.square(view.nearness * reach_m)))
        dark = cv2.multiply(
            view.frame, cv2.transform(cv2.merge([lit, np.ones_like(lit)]), colours), dtype=cv2.CV_8U
        )
        return grain(view._replace(frame=dark))

    return perturb


def glare(camera: Camera, strength: int, rng: np.random.Generator) -> Perturbation:
    """A low sun, which swings across the picture as the car goes on."""
    width, height = camera.size
    rows, columns = np.mgrid[:height, -width:width]
    from_sun = np.hypot(columns, rows - height * rng.uniform(0.15, 0.35)) / width
    glow = 300 / (1 + np.square(from_sun / _graded(strength, 0.07, 0.36)))
    flare = np.clip(glow[..., None] * (1, 0.95, 0.8), 0, 255).astype(np.uint8)
    phase_rad = rng.uniform(0, math.tau)

    def perturb(view: View) -> Pixels:
        left = round(width * (0.5 + 0.45 * math.sin(phase_rad + view.travelled_m / 25)))
        part = flare[:, left : left + width]
        return cv2.add(part, cv2.multiply(view.frame, cv2.bitwise_not(part), scale=1 / 255))

    return perturb


def blur(camera: Camera, strength: int, rng: np.random.Generator) -> Perturbation:
    spread_px = _graded(strength, 1, 6)
    return lambda view: cv2.GaussianBlur(view.frame, (0, 0), spread_px)


def _sensor_noise(camera: Camera, deviation: float, rng: np.random.Generator) -> Perturbation:
    width, height = camera.size
    pattern = rng.normal(0, deviation, (2 * height, 2 * width, 3)).round().astype(np.int16)
    grain = _anew_each_frame(camera, pattern, rng)
    return lambda view: cv2.add(view.frame, grain(view.time_s), dtype=cv2.CV_8U)


def sensor_noise(camera: Camera, strength: int, rng: np.random.Generator) -> Perturbation:
    return _sensor_noise(camera, _graded(strength, 8, 64), rng)


def dirt(camera: Camera, strength: int, rng: np.random.Generator) -> Perturbation:
    """Splashes of mud that stay where they are. More strength adds to the same ones."""
    shape = camera.size[1], camera.size[0]
    depth = noise(rng, shape, 22, 22, 7)
    dry = np.quantile(depth, 1 - _graded(strength, 0.05, 0.4))
    cover = np.clip(0.5 + (depth - dry) * 2.5, 0, 0.95).astype(np.float32)
    mud = np.clip((1 + 0.12 * noise(rng, shape, 9))[..., None] * (88, 68, 46), 0, 255).astype("u1")
    return lambda view: _veiled(view.frame, mud, cover)


EFFECTS: dict[str, Effect] = {
    "fog": fog,
    "rain": rain,
    "snow": snow,
    "night": night,
    "glare": glare,
    "blur": blur,
    "noise": sensor_noise,
    "dirt": dirt,
}

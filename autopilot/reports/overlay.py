"""Draws the path, the saliency and the gauges on a frame."""

import functools

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from autopilot.model.saliency import Masks
from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA
from autopilot.preprocessing.geometry.car import SIMULATOR_CAR

_PATH_RGB, _SALIENT_RGB, _ROAD_RGB = (40, 200, 255), (255, 40, 170), (60, 255, 90)
_PATH_ALONG_M = np.linspace(5.2, 15, 14)
_BAR_PX = 26


def path_outline(steering: float) -> Floats:
    """The frame's pixels around the ground that the car will cover at this steering."""
    curvature_per_m = float(SIMULATOR_CAR.curvature_per_m(steering)) or 1e-6
    # Beyond a fifth of a circle the inner edge would pass behind the camera.
    along_m = np.minimum(_PATH_ALONG_M, 1.3 / abs(curvature_per_m))
    turn_rad = np.concatenate([along_m, along_m[::-1]]) * curvature_per_m
    beside_m = np.repeat([-0.5, 0.5], len(along_m)) * SIMULATOR_CAR.width_m
    radius_m = 1 / curvature_per_m - beside_m
    right_m = 1 / curvature_per_m - radius_m * np.cos(turn_rad)
    return SIMULATOR_CAMERA.project_ground(right_m, radius_m * np.sin(turn_rad))


def full_contrast(image: Floats) -> Pixels:
    return cv2.normalize(image, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def with_saliency(frame: Pixels, masks: Masks | None) -> Pixels:
    layers = ((masks.road, _ROAD_RGB, 0.35), (masks.salient, _SALIENT_RGB, 0.85)) if masks else ()
    for mask, colour, opacity in layers:
        if mask is not None:
            weight = cv2.cvtColor(cv2.convertScaleAbs(mask, alpha=opacity), cv2.COLOR_GRAY2RGB)
            tint = cv2.multiply(_flat(frame.shape, colour), weight, scale=1 / 255)
            showing = cv2.multiply(frame, cv2.bitwise_not(weight), scale=1 / 255)
            frame = cv2.add(tint, showing, dst=tint)
    return frame


@functools.cache
def _flat(shape: tuple[int, ...], colour: tuple[int, int, int]) -> Pixels:
    return np.full(shape, colour, np.uint8)


def _draw_path(picture: Pixels, steering: float) -> None:
    outline_px = path_outline(steering) * picture.shape[1] / SIMULATOR_CAMERA.size[0]
    # Only the part that the path covers is tinted, which is a tenth of the work.
    left, top = np.maximum(outline_px.min(axis=0) - 2, 0).astype(int)
    right, bottom = (outline_px.max(axis=0) + 3).astype(int)
    part = picture[top:bottom, left:right]
    outline = [np.round((outline_px - (left, top)) * 16).astype(np.int32)]
    filled = cv2.fillPoly(part.copy(), outline, _PATH_RGB, shift=4)
    tinted = cv2.addWeighted(part, 0.72, filled, 0.28, 0, dst=filled)
    part[:] = cv2.polylines(tinted, outline, True, _PATH_RGB, 1, cv2.LINE_AA, shift=4)


def with_path(frame: Pixels, steering: float) -> Pixels:
    picture = frame.copy()
    _draw_path(picture, steering)
    return picture


@functools.cache
def _glyph(character: str) -> Pixels:
    """Text is drawn a letter at a time and kept, since laying out each frame's anew is slow."""
    font = ImageFont.load_default(15)
    image = Image.new("RGB", (round(font.getlength(character)), _BAR_PX))
    ImageDraw.Draw(image).text((0, _BAR_PX / 2), character, font=font, anchor="lm")
    return np.asarray(image)


def _draw_gauges(bar: Pixels, steering: float, caption: str) -> None:
    bar[:], width = 0, bar.shape[1]
    text = np.hstack([_glyph(each) for each in f"  steering {steering:+.2f}    {caption}"])
    bar[:, : text.shape[1]] = text[:, :width]
    reach_px = width // 8
    centre, row = width - reach_px - 10, _BAR_PX // 2
    cv2.line(bar, (centre - reach_px, row), (centre + reach_px, row), (90, 90, 90), 2)
    cv2.rectangle(
        bar, (centre, row - 4), (centre + round(steering * reach_px), row + 4), _PATH_RGB, -1
    )
    cv2.line(bar, (centre, row - 8), (centre, row + 8), (255, 255, 255))


def annotate(
    frame: Pixels, steering: float, caption: str, masks: Masks | None, scale: float = 2
) -> Pixels:
    """The frame enlarged, over a bar with the caption and a steering gauge."""
    height, width = (round(side * scale) for side in frame.shape[:2])
    # All is drawn in place: making and copying pictures this large took half of the time.
    picture = np.empty((height + _BAR_PX, width, 3), np.uint8)
    cv2.resize(with_saliency(frame, masks), (width, height), dst=picture[:height])
    _draw_path(picture[:height], steering)
    _draw_gauges(picture[height:], steering, caption)
    return picture

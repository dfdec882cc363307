"""Checking, decoding and encoding camera frames."""

import functools
import io
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np

from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.errors import InputError

LFS_POINTER_START = b"version https://git-lfs"
_JPEG_START, _JPEG_SCAN, _JPEG_END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"
_SIMULATOR_JPEG_QUALITY = 75
_LONGEST_CACHED_HEADER = 2048


class FrameError(InputError):
    """The bytes are not a usable frame. The message completes "the image ..."."""


@contextmanager
def opencv_on_one_thread() -> Iterator[None]:
    """Frames are too small to gain from more. A notebook gets its own setting back."""
    earlier = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(earlier)


def _size_from_header(header: bytes) -> tuple[int, int]:
    from PIL import JpegImagePlugin  # Imported late: the server starts sooner.

    try:
        return JpegImagePlugin.JpegImageFile(io.BytesIO(header)).size
    except (OSError, SyntaxError, ValueError) as error:
        raise FrameError("is a damaged JPEG") from error


# A camera's frames all share one header, so Pillow parses it once.
_size_from_common_header = functools.lru_cache(maxsize=16)(_size_from_header)


def jpeg_size(data: bytes) -> tuple[int, int]:
    """Width and height of a complete JPEG, without decoding it."""
    if data.startswith(LFS_POINTER_START):
        raise FrameError("is a Git LFS pointer (run `git lfs pull`)")
    if not data.startswith(_JPEG_START):
        raise FrameError("is not a JPEG" if data else "is empty")
    last_scan = data.rfind(_JPEG_SCAN)
    if last_scan < 0 or data.rfind(_JPEG_END) < last_scan:
        raise FrameError("is cut off")
    header = data[: last_scan + 14]
    if len(header) > _LONGEST_CACHED_HEADER:
        return _size_from_header(header)
    return _size_from_common_header(header)


def check_frame(data: bytes, size: tuple[int, int]) -> None:
    found = jpeg_size(data)
    if found != size:
        raise FrameError(f"is {found[0]}x{found[1]}, not {size[0]}x{size[1]}")


def decode_frame(data: bytes, *, half_size: bool = False) -> Pixels:
    """RGB pixels of a JPEG whose size has been checked."""
    flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
    if half_size:
        flags |= cv2.IMREAD_REDUCED_GRAYSCALE_2  # Despite its name, this bit only sets the scale.
    frame = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if frame is None:
        raise FrameError("is a damaged JPEG")
    return frame


def encode_frame(frame: Pixels, quality: int = _SIMULATOR_JPEG_QUALITY) -> bytes:
    bgr = cv2.cvtColor(frame, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()

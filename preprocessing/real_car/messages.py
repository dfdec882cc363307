"""What each ROS message holds, in our units and signs."""

import io
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.frames import encode_frame
from autopilot.preprocessing.real_car.lidar import PACKET_BYTES

_PEDAL_AT_REST, _FULL_THROTTLE, _FULL_BRAKE = 0.15, 0.80, 0.50
_RAW_JPEG_QUALITY = 95
# ROS names a Bayer pattern by its first row, and OpenCV by its second.
_RAW_ENCODINGS = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2RGB),
}
_POINT_FIELD_TYPES = {7: "f4", 8: "f8"}

SIGNALS: dict[str, Callable[[Any], tuple[float, ...]]] = {
    "steering": lambda report: (report.steering_wheel_angle, report.speed),
    "throttle": lambda report: (_travel(report.pedal_input, _FULL_THROTTLE),),
    "brake": lambda report: (_travel(report.pedal_input, _FULL_BRAKE),),
    "gear": lambda report: (report.state.gear,),
    "gps": lambda fix: (fix.latitude, fix.longitude),
}


def _travel(pedal: float, full: float) -> float:
    return min(max((pedal - _PEDAL_AT_REST) / (full - _PEDAL_AT_REST), 0.0), 1.0)


def jpeg_of(image: Any) -> bytes:
    """A compressed image's own bytes, or a raw one encoded."""
    if hasattr(image, "format"):
        if "png" in image.format:
            raise InputError(f"Images compressed as {image.format.strip()!r} are not supported.")
        return bytes(image.data)
    if image.encoding not in _RAW_ENCODINGS:
        raise InputError(f"Raw images encoded as {image.encoding!r} are not supported.")
    channels, conversion = _RAW_ENCODINGS[image.encoding]
    rows = image.data.reshape(image.height, image.step)[:, : image.width * channels]
    pixels = rows.reshape(image.height, image.width, channels)
    return encode_frame(
        pixels if conversion is None else cv2.cvtColor(pixels, conversion), _RAW_JPEG_QUALITY
    )


def scan_of(message: Any) -> bytes:
    """A .npy file for lidar.py. Packets stay as they are, which is quicker and smaller."""
    if hasattr(message, "packets"):
        scan = np.array([packet.data for packet in message.packets], np.uint8).reshape(
            -1, PACKET_BYTES
        )
    else:
        fields, order = {field.name: field for field in message.fields}, "<>"[message.is_bigendian]
        shape, strides = (message.height, message.width), (message.row_step, message.point_step)
        axes = [
            np.ndarray(
                shape, order + _POINT_FIELD_TYPES[axis.datatype], message.data, axis.offset, strides
            )
            for axis in (fields["x"], fields["y"], fields["z"])
        ]
        scan = np.stack(axes, axis=-1).reshape(-1, 3).astype(np.float32)
    file = io.BytesIO()
    np.save(file, scan)
    return file.getvalue()

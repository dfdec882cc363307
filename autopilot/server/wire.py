"""What the simulator's messages hold. It reads and writes numbers in its system's locale."""

import binascii
import math
import re
from typing import Any

from autopilot.driving.pilot import Command, Telemetry
from autopilot.preprocessing.frames import FrameError, check_frame, decode_frame
from autopilot.preprocessing.geometry.car import MPS_PER_MPH

SIMULATOR_PORT = 4567
_FULL_LOCK_DEGREES = 25.0
_HIGHEST_SPEED_MPH = 100.0
_LONGEST_NUMBER = 40
_MINUS = "[-\N{MINUS SIGN}]"
_DIRECTION_MARKS = dict.fromkeys((0x200E, 0x200F, 0x061C))
_LOCAL_NUMBER = re.compile(
    rf"({_MINUS}?)\s*(\d+)[.,/\N{{ARABIC DECIMAL SEPARATOR}}](\d+)\s*({_MINUS}?)"
)


def read_number(value: object) -> float | None:
    """-12.5 arrives as -12.5000, -12,5000, 12.5000-, - 12,5000 or 12/5000-."""
    text = str(value) if isinstance(value, str | int | float) else ""
    if len(text) > _LONGEST_NUMBER:
        return None
    if local := _LOCAL_NUMBER.fullmatch(text.translate(_DIRECTION_MARKS)):
        text = f"{'-' if local[1] or local[4] else ''}{local[2]}.{local[3]}"
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def write_number(value: float) -> str:
    """With no decimal mark, every locale reads it alike. "0.25" is 25 in German."""
    return f"{round(value * 10_000)}E-4"


def write_command(command: Command) -> dict[str, str]:
    return {
        "steering_angle": write_number(command.steering),
        "throttle": write_number(command.throttle),
    }


def read_telemetry(data: Any, frame_size: tuple[int, int]) -> Telemetry:
    """Whatever can be read of a telemetry message. It never raises."""
    if not isinstance(data, dict):
        return Telemetry(None, None, problem="the telemetry is not a JSON object")
    frame, jpeg, problem = None, b"", None
    speed_mph = read_number(data.get("speed"))
    if speed_mph is None or abs(speed_mph) > _HIGHEST_SPEED_MPH:
        speed_mph, problem = None, "the telemetry has no readable speed"
    try:
        jpeg = binascii.a2b_base64(data["image"])
        check_frame(jpeg, frame_size)
        frame = decode_frame(jpeg)
    except FrameError as error:
        problem = f"the camera frame {error}"
    except (KeyError, TypeError, ValueError):
        problem = "the telemetry has no base64 image"
    steering = (read_number(data.get("steering_angle")) or 0.0) / _FULL_LOCK_DEGREES
    return Telemetry(
        frame=frame,
        speed_mps=None if speed_mph is None else abs(speed_mph) * MPS_PER_MPH,
        steering=min(max(steering, -1.0), 1.0),
        throttle=min(max(read_number(data.get("throttle")) or 0.0, 0.0), 1.0),
        jpeg=jpeg,
        problem=problem,
    )

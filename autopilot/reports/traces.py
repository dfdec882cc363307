"""The rows of --trace: one for each frame."""

import math

from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.worlds.circuits.world import Stride
from autopilot.worlds.replay import Moment
from autopilot.worlds.rollout import Step

Row = dict[str, object]


def _row(
    step: Step[object], offset_m: float, heading_rad: float, departs: bool, **more: float
) -> Row:
    numbers = {
        "time_s": step.time_s,
        "speed_mph": (step.telemetry.speed_mps or 0) / MPS_PER_MPH,
        "offset_m": offset_m,
        "heading_deg": math.degrees(heading_rad),
        "steering": step.command.steering,
        **more,
    }
    return {name: round(value, 4) for name, value in numbers.items()} | {"departs": int(departs)}


def replay_row(recording: Recording, step: Step[Moment]) -> Row:
    moment = step.truth
    row, recorded = int(recording.log_row[moment.row]), float(recording.steering[moment.row])
    return _row(
        step, moment.offset_m, moment.yaw_rad, moment.departs, recorded_steering=recorded, row=row
    )


def lap_row(step: Step[Stride]) -> Row:
    pose, place, _, expert = step.truth.at_frame
    return _row(
        step,
        place.offset_m,
        place.heading_rad,
        step.truth.departs,
        throttle=step.command.throttle,
        expert_steering=expert.steering,
        expert_throttle=expert.throttle,
        along_m=place.along_m,
        east_m=pose.east_m,
        north_m=pose.north_m,
        height_m=pose.height_m,
    )

"""Finds the rows in which the simulator's car goes backwards, which its log does not say."""

from dataclasses import replace

import numpy as np

from autopilot.preprocessing.geometry.car import BRAKE_REVERSES_BELOW_MPS
from autopilot.preprocessing.recordings.recording import Recording


def with_reversing_found(recording: Recording) -> Recording:
    """Speed is unsigned: a car that gathers speed from rest on the brake goes backwards.

    This needs the rows before, so it is settled on reading, before any are split off.
    """
    if recording.manifest.camera is None:  # A real car has gears for that.
        return recording
    speeds_mps = recording.speed_mps
    gaining = np.diff(speeds_mps, append=speeds_mps[-1:]) > 0.01
    braking = (recording.brake > 0) | (recording.throttle < 0)
    ends = recording.follows_gap | (gaining & (recording.throttle > 0))
    starts = gaining & braking & (speeds_mps < BRAKE_REVERSES_BELOW_MPS / 2)
    rows = np.arange(len(recording))
    last_change = np.maximum.accumulate(np.where(starts | ends, rows, 0))
    # Off a path, braking cannot be told from reversing.
    return replace(recording, reversing=np.where(recording.on_path, starts[last_change], braking))

"""What a recording holds, in numbers and in plain words."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.recordings.findings import Finding
from autopilot.preprocessing.recordings.recording import Recording

_STRAIGHT_RAD = 0.009  # 0.02 of the simulator's lock.
_ONE_LAP_S = 75


@dataclass(frozen=True)
class Summary:
    track: str
    driver: str
    rows: int
    skipped: int
    skipped_side_images: int
    rows_with_side_cameras: int
    seconds: float
    distance_m: float
    stretches: int
    steering_mean: float
    steering_deviation: float
    speed_mph_mean: float
    findings: tuple[Finding, ...]
    skipped_rows: tuple[dict[str, int | str], ...]

    @property
    def headline(self) -> str:
        extent = f"{self.seconds:.0f} s and {self.distance_m / 1000:.1f} km "
        return (
            f"{self.rows:,} rows ({self.skipped} skipped), {extent if self.seconds else ''}"
            f"at a mean {self.speed_mph_mean:.1f} mph; "
            f"mean steering {self.steering_mean:+.3f}, deviation {self.steering_deviation:.3f}."
        )


def summarise(recording: Recording) -> Summary:
    return Summary(
        track=recording.name,
        driver=recording.manifest.driver,
        rows=len(recording),
        skipped=len(recording.skipped),
        skipped_side_images=len(recording.skipped_side_images),
        rows_with_side_cameras=int(recording.has_camera.all(axis=1).sum()),
        seconds=round(float(recording.step_s.sum()), 3),
        distance_m=round(float(recording.step_s @ recording.speed_mps), 1),
        stretches=len(recording.stretches),
        steering_mean=float(recording.steering.mean()),
        steering_deviation=float(recording.steering.std()),
        speed_mph_mean=float(recording.speed_mps.mean() / MPS_PER_MPH),
        findings=tuple(_findings(recording)),
        skipped_rows=tuple(each._asdict() for each in recording.skipped),
    )


def _findings(recording: Recording) -> Iterator[Finding]:
    steering = recording.steering
    yield from recording.findings
    if recording.driving_s < _ONE_LAP_S and recording.on_path.all():
        yield Finding(
            "too-short",
            f"Too short: {recording.driving_s:.0f} s of driving is less than a lap of the lake.",
            "Record two or three whole laps.",
        )
    if (
        straight := np.mean(
            np.abs(steering) * recording.manifest.car.wheel_lock_rad < _STRAIGHT_RAD
        )
    ) > 0.5:
        yield Finding(
            "mostly-straight",
            f"Mostly straight: the wheel is centred in {straight:.0%} of the rows.",
            "Record the bends again, steering with the mouse if you can.",
        )
    if abs(steering.sum()) > 0.4 * np.abs(steering).sum():
        side = "right" if steering.sum() > 0 else "left"
        share = 0.5 + abs(steering.sum()) / np.abs(steering).sum() / 2
        yield Finding(
            "one-sided",
            f"One-sided: {share:.0%} of the turning is to the {side}.",
            "Turn round and record a lap the other way.",
        )
    if (still := np.mean(~recording.moving_forward & ~recording.reversing)) > 0.05:
        yield Finding(
            "standstill",
            f"Standstill: the car is not moving in {still:.0%} of the rows, which teach nothing.",
            "Start recording once the car is rolling.",
        )
    if (backwards := np.mean(recording.reversing & recording.on_path)) > 0.005:
        yield Finding(
            "reversing",
            f"Reversing: the car backs up in {backwards:.0%} of the rows, which are left out.",
            "Stop recording while you back up or turn round, and record that part again.",
        )
    if recording.skipped or recording.skipped_side_images:
        line, reason = min(recording.skipped + recording.skipped_side_images)
        yield Finding(
            "missing-images",
            f"Missing or broken: {len(recording.skipped)} rows and "
            f"{len(recording.skipped_side_images)} side images, as on line {line}: {reason}.",
            "Copy the whole IMG folder again, or record anew and let the simulator finish saving.",
        )
    centre_only = np.mean(~recording.has_camera.all(axis=1))
    is_explained = any(each.kind == "exchanged-sides" for each in recording.findings)
    if centre_only > 0.5 and recording.manifest.camera and not is_explained:
        yield Finding(
            "centre-only",
            f"Centre camera only in {centre_only:.0%} of the rows.",
            "Record in Training Mode to get the side cameras, which teach recovery.",
        )
    if recording.manifest.driver == "model":
        yield Finding(
            "model-driven",
            "A model drove this run, so training on it would copy its mistakes.",
            "Record your own driving to train on.",
        )

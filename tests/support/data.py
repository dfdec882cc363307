"""Small made-up frames and recordings."""

import functools

import numpy as np

from autopilot.preprocessing.frames import encode_frame
from autopilot.preprocessing.recordings.frame_names import stamp_from_ms
from autopilot.worlds.circuits.circuit import open_circuit
from autopilot.worlds.circuits.placing import Place, pose_at

START_MS = 1_700_000_000_000


@functools.cache
def road_jpeg(right_m=0.0):
    """A straight road, seen from beside its centre line."""
    circuit = open_circuit("lake")
    return encode_frame(circuit.renderer.render(pose_at(circuit.road, Place(40, right_m)))[0])


def write_recording(folder, controls, *, step_ms=100, row="{0},{1},{2},{3}", header=""):
    """`controls` holds each row's four numbers as text; `row` lays out the paths and that text."""
    (folder / "IMG").mkdir(parents=True)
    jpeg = encode_frame(np.full((160, 320, 3), 90, np.uint8))
    lines = [header] if header else []
    for number, numbers in enumerate(controls):
        stamp = stamp_from_ms(START_MS + number * step_ms)
        names = [f"{side}_{stamp}.jpg" for side in ("center", "left", "right")]
        for name in names:
            (folder / "IMG" / name).write_bytes(jpeg)
        lines.append(row.format(*names, numbers))
    (folder / "driving_log.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

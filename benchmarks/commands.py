"""Wall time and peak memory of every command, on a recording and on one many times as long.

Usage: python -m benchmarks.commands TRACK [LARGE_ROWS, or 0 for none]
"""

import itertools
import os
import sys
import tempfile
from pathlib import Path

from autopilot.cli.output import print_table
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.recordings.frame_names import stamp_from_ms
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.preprocessing.recordings.recording import Recording
from benchmarks.measuring import ROOT, run_command

_SMALL_ROWS = 2500


def _repeat(source: Recording, rows: int, folder: Path) -> float:
    """A recording of that many rows, made of links to the source's images. Returns its seconds."""
    (folder / "IMG").mkdir(parents=True)
    lines, time_s = [], 0.0
    for row in itertools.islice(itertools.cycle(range(len(source))), rows):
        stamp = stamp_from_ms(1_700_000_000_000 + round(time_s * 1000))
        names = [f"IMG/{side.name.lower()}_{stamp}.jpg" for side in Side]
        for name, original in zip(names, source.images[row], strict=True):
            os.link(source.storage.path / original, folder / name)
        pedals = source.throttle[row], source.brake[row], source.speed_mps[row] / MPS_PER_MPH
        lines.append(",".join(map(str, (*names, source.steering[row], *pedals))))
        time_s += source.step_s[row] or 1
    (folder / "driving_log.csv").write_text("\n".join(lines))
    return time_s


def main(track: str, large_rows: str = "80360") -> None:
    source, model = read_recording(track), ROOT / "model.h5"
    # Beside the track, since a hard link cannot cross disks.
    with tempfile.TemporaryDirectory(dir=source.storage.path.resolve().parent) as name:
        folder = Path(name)
        rows = [("command", "seconds", "MB")]

        def measure(*arguments: object) -> None:
            label = " ".join(
                each.name if isinstance(each, Path) else str(each) for each in arguments
            )
            rows.append((label, *run_command(*arguments, cwd=folder).cells()))
            print(*rows[-1], file=sys.stderr)

        sizes = {"small": _SMALL_ROWS} | ({"large": int(large_rows)} if int(large_rows) else {})
        for size, count in sizes.items():
            print(f"{size}: {count} rows, {_repeat(source, count, folder / size):.0f} s")
        measure("drive", "--help")
        measure("export", model, "-o", "exported")
        measure("export", model, "--standalone", "standalone.h5")
        measure("video", "small", "--overlay", "--model", model)
        for size in sizes:
            measure("inspect", size, "--json")
            measure("inspect", size)
            measure("evaluate", model, "--tracks", size)
            measure("video", size)
            measure("writeup", model, "--tracks", size)
            measure("train", "--tracks", size, "--epochs", 1, "--no-lap", "-o", "trained.h5")
        measure("evaluate", model, "--tracks", "small", "--report")
    print_table(rows, text_columns=1)


if __name__ == "__main__":
    main(*sys.argv[1:])

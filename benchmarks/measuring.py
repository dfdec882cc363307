"""Runs one of the product's commands, and measures it."""

import contextlib
import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).parents[1]
OUTPUT = "output.txt"


class Cost(NamedTuple):
    seconds: float
    peak_mb: float

    def cells(self) -> tuple[str, str]:
        return (
            f"{self.seconds:.1f}" if self.seconds > 1 else f"{self.seconds:.2f}",
            f"{self.peak_mb:.0f}",
        )


def run_command(*arguments: object, cwd: Path) -> Cost:
    command = [sys.executable, "-m", "autopilot", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "AUTOPILOT_CACHE": str(cwd / "cache")}
    started_s, peak_bytes = time.perf_counter(), 0
    with (cwd / OUTPUT).open("w+") as output:
        process = psutil.Popen(command, cwd=cwd, env=environment, stdout=output, stderr=output)
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak_bytes = max(peak_bytes, process.memory_info().rss)
            time.sleep(0.01)
        if process.returncode:
            output.seek(0)
            raise SystemExit(output.read())
    return Cost(time.perf_counter() - started_s, peak_bytes / 1e6)

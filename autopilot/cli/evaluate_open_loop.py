"""`autopilot evaluate` on a real car's recordings, which cannot be replayed."""

import argparse
import itertools
from dataclasses import asdict

from autopilot.cli.output import print_json, say
from autopilot.simulator.conditions import Conditions
from autopilot.simulator.verdict import NO_REPLAY
from model.driver import Driver
from model.open_loop import open_loop_score
from preprocessing.errors import InputError
from preprocessing.recordings.recording import Recording
from preprocessing.samples.split import split_by_time


def evaluate_open_loop(
    arguments: argparse.Namespace,
    drivers: dict[str, Driver],
    recordings: list[Recording],
    conditions: Conditions,
) -> None:
    """Unless --rows says otherwise, only the stretches that training holds out are scored."""
    if arguments.report or conditions != Conditions():
        raise InputError(
            "--report, --shadows, --low-light and --delay need the simulator's camera."
        )
    say(NO_REPLAY)
    is_held_out = arguments.rows == slice(None)
    part = ", held-out time" if is_held_out else ""
    for recording, (name, driver) in itertools.product(recordings, drivers.items()):
        rows = split_by_time(recording)[1] if is_held_out else recording
        result = open_loop_score(driver, [rows if len(rows) else recording])
        if arguments.json:
            print_json(
                {"model": name, "track": recording.name, "closed_loop": False, **asdict(result)}
            )
        else:
            print(f"{name} on {recording.name}{part}: {result.describe()}")

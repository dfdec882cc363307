"""`autopilot lap`."""

import argparse
from dataclasses import asdict

from autopilot.cli.arguments import named
from autopilot.cli.output import print_json
from autopilot.cli.trial_files import models_and_files
from autopilot.lapping import Lapping, Laps, LapSettings
from autopilot.worlds.circuits.plan import NAMED_CIRCUITS


def run(arguments: argparse.Namespace) -> None:
    paths, wanted = models_and_files(arguments, "laps.html")
    options = named(arguments, "lane", "reverse", "shadows", "look", "perturb", "seed", "video")
    settings = LapSettings(speed_mph=arguments.speed, delay_ms=arguments.delay, **options)
    circuits, laps = arguments.circuit or NAMED_CIRCUITS, Laps()
    lapping = Lapping([*paths] or [None], circuits, settings, wanted, keep_going=True)
    try:
        for lap in lapping.laps():
            laps.append(lap)
            if arguments.json:
                print_json(asdict(lap))
    finally:  # Ctrl-C keeps the laps that were done.
        if laps and not arguments.json:
            print(laps)
    lapping.finish()

"""`autopilot drive`."""

import argparse

from autopilot.cli.arguments import named
from autopilot.serving import drive


def run(arguments: argparse.Namespace) -> None:
    options = named(
        arguments, "lane", "video", "host", "port", "practice", "circuit", "look", "seed", "laps"
    )
    result = drive(arguments.model, arguments.folder, speed_mph=arguments.speed, **options)
    if description := result.describe():
        print(description)

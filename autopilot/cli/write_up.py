"""`autopilot writeup`."""

import argparse

from autopilot.writing_up import write_up


def run(arguments: argparse.Namespace) -> None:
    paths = write_up(arguments.model, arguments.tracks, arguments.output)
    print(f"Wrote in {paths[0].parent}: {', '.join(each.name for each in paths)}.")

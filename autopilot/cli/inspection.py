"""`autopilot inspect`."""

import argparse
from dataclasses import asdict
from pathlib import Path

from autopilot.cli.output import print_json
from autopilot.evaluation.summary import summarise
from autopilot.messages import say
from autopilot.preprocessing.outputs import REPORT, check_output, outside_recordings
from autopilot.tracks import open_tracks


def run(arguments: argparse.Namespace) -> None:
    report = arguments.output
    if report is None and not arguments.json:
        report = outside_recordings(Path("inspection.html"), arguments.tracks)
    if report:
        check_output(report, REPORT, arguments.tracks)
    recordings = open_tracks(arguments.tracks, for_training=True)
    summaries = list(map(summarise, recordings))
    for summary in summaries:
        if arguments.json:
            print_json(asdict(summary))
            continue
        print(f"{summary.track}: {summary.headline}")
        for finding in summary.findings:
            print(f"  {finding.what} {finding.advice}")
    if report:
        from autopilot.inspecting import write_inspection  # Late: slow to load.

        say(write_inspection(report, recordings, summaries).describe())

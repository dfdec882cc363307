"""The files that `evaluate` and `lap` are asked to read and to write."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from autopilot.evaluation.conditions import weathers_of
from autopilot.preprocessing.outputs import outside_recordings
from autopilot.trials import Wanted

_MODEL_SUFFIXES = (".h5", ".hdf5", ".keras", ".json")


def models_and_files(
    arguments: argparse.Namespace, usual_report: str, tracks: Sequence[str] = ()
) -> tuple[list[Path], Wanted]:
    paths, report, plot = arguments.models, arguments.report, arguments.plot
    if isinstance(report, Path) and report.suffix.lower() in _MODEL_SUFFIXES:
        paths, report = [report, *paths], True  # In `--report *.h5`, that is the first model.
    if report is True:
        report = outside_recordings(Path(usual_report), tracks)
    if len(weathers_of(arguments.perturb)) > 1 and not (plot or arguments.json):
        plot = outside_recordings(Path("sweep.png"), tracks)
    return list(dict.fromkeys(paths)), Wanted(report, plot, arguments.trace)

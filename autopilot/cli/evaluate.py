"""`autopilot evaluate`."""

import argparse
from dataclasses import asdict
from pathlib import Path

from autopilot.cli.output import print_json, print_table
from autopilot.evaluating import Evaluation
from autopilot.evaluation.open_loop import OpenLoopScore
from autopilot.evaluation.perturbations import Conditions
from autopilot.evaluation.scoring import FLOOR_NAME, Score
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.outputs import outside_recordings
from autopilot.reports.score_table import CAVEAT, score_table

_DEPARTURES_SHOWN = 12
_MODEL_SUFFIXES = (".h5", ".hdf5", ".keras", ".json")


def run(arguments: argparse.Namespace) -> None:
    paths, report = _models_and_report(arguments)
    conditions = Conditions(arguments.shadows, arguments.low_light, arguments.delay / 1000)
    evaluation = Evaluation(
        paths, arguments.tracks, arguments.rows, conditions, report, keep_going=True
    )
    for driver, result in evaluation.scores():
        if arguments.json:
            about = {
                "model": result.model,
                "track": result.track,
                "closed_loop": isinstance(result, Score),
                "preprocessing": driver.card.transform.describe(),
                "preprocessing_assumed": driver.card.is_assumed,
            }
            print_json(about | asdict(result))
        elif isinstance(result, OpenLoopScore):
            part = "" if arguments.rows else ", held-out time"
            print(f"{result.model} on {result.track}{part}: {result.describe()}")
    if evaluation.table and not arguments.json:
        _print_scores(evaluation.table)
    evaluation.finish()


def _models_and_report(arguments: argparse.Namespace) -> tuple[list[Path], Path | None]:
    paths, report = arguments.models, arguments.report
    if isinstance(report, Path) and report.suffix.lower() in _MODEL_SUFFIXES:
        paths, report = [report, *paths], True  # In `--report *.h5`, that is the first model.
    if not paths:
        raise InputError("Name the models to score first, as in: evaluate model.h5 --tracks track1")
    if report is True:
        report = outside_recordings(Path("evaluation.html"), arguments.tracks)
    return list(dict.fromkeys(paths)), report


def _print_scores(scores: list[Score]) -> None:
    print_table(score_table(scores), text_columns=2)
    for score in scores:
        if score.departures and score.model != FLOOR_NAME:
            shown = score.departed_at[:_DEPARTURES_SHOWN]
            places = ", ".join(f"{each.row} ({each.time_s:.0f} s)" for each in shown)
            more = ", and more (--json lists all)" if len(shown) < score.departures else ""
            print(f"{score.model} left {score.track} at row {places}{more}.")
    print(CAVEAT)

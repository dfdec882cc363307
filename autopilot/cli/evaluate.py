"""`autopilot evaluate`."""

import argparse
from dataclasses import asdict

from autopilot.cli.output import print_json, print_table
from autopilot.cli.trial_files import models_and_files
from autopilot.evaluating import Evaluation, Scored
from autopilot.evaluation.conditions import CLEAR, Conditions, weathers_of
from autopilot.evaluation.open_loop import OpenLoopScore
from autopilot.evaluation.scoring import FLOOR_NAME, Score
from autopilot.preprocessing.errors import InputError
from autopilot.reports.score_table import CAVEAT, score_table

_DEPARTURES_SHOWN = 12


def run(arguments: argparse.Namespace) -> None:
    paths, wanted = models_and_files(arguments, "evaluation.html", arguments.tracks)
    if not paths:
        raise InputError("Name the models to score first, as in: evaluate model.h5 --tracks track1")
    shared = arguments.seed, arguments.delay, arguments.shadows, arguments.low_light
    runs = [Conditions(weather, *shared) for weather in weathers_of(arguments.perturb)]
    evaluation = Evaluation(paths, arguments.tracks, arguments.rows, runs, wanted, keep_going=True)
    for scored in evaluation.scores():
        if arguments.json:
            print_json(_about(scored, runs[0]) | asdict(scored.result))
        elif isinstance(result := scored.result, OpenLoopScore):
            part = "" if arguments.rows else ", held-out time"
            print(f"{result.model} on {result.track}{part}: {result.describe()}")
    if evaluation.table and not arguments.json:
        _print_scores(evaluation.table)
    evaluation.finish()


def _about(scored: Scored, conditions: Conditions) -> dict[str, object]:
    driver, recording, result = scored
    return {
        "model": result.model,
        "track": result.track,
        "rows": len(recording),
        "row_range": [int(recording.log_row.min()), int(recording.log_row.max()) + 1],
        "closed_loop": isinstance(result, Score),
        "shadows": conditions.shadow_bands,
        "low_light": conditions.low_light,
        "delay_ms": conditions.delay_ms,
        "perturb": CLEAR,  # A replay's score has its own.
        "seed": conditions.seed,
        "preprocessing": driver.card.transform.describe(),
        "preprocessing_assumed": driver.card.is_assumed,
    }


def _print_scores(scores: list[Score]) -> None:
    print_table(score_table(scores), text_columns=2)
    is_sweep = len({each.perturb for each in scores if each.model != FLOOR_NAME}) > 1
    for score in scores:
        if score.departures and score.model != FLOOR_NAME and not is_sweep:
            shown = score.departed_at[:_DEPARTURES_SHOWN]
            places = ", ".join(f"{each.row} ({each.time_s:.0f} s)" for each in shown)
            more = ", and more (--json lists all)" if len(shown) < score.departures else ""
            print(f"{score.model} left {score.track} at row {places}{more}.")
    print(CAVEAT)

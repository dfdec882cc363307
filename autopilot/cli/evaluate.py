"""`autopilot evaluate`."""

import argparse
import itertools
from dataclasses import asdict

import cv2

from autopilot.cli.evaluate_open_loop import evaluate_open_loop
from autopilot.cli.output import print_json, print_table, say
from autopilot.cli.tracks import open_tracks
from autopilot.reports.score_table import CAVEAT, FLOOR_NAME, Scored, score_table
from autopilot.simulator.conditions import Conditions
from autopilot.simulator.scoring import score, score_always_straight
from model.loading import ModelFile
from preprocessing.files import require_writable

_DEPARTURES_SHOWN = 12


def run(arguments: argparse.Namespace) -> None:
    cv2.setNumThreads(1)  # The second core is better spent on decoding ahead.
    conditions = Conditions(arguments.shadows, arguments.low_light, arguments.delay / 1000)
    models = {str(path): ModelFile.read(path) for path in arguments.models}
    cards = {name: model.usual_card(say) for name, model in models.items()}
    report = None
    if arguments.report:
        from autopilot.reports.evaluation import EvaluationReport  # Late: plotting is slow to load.

        require_writable(arguments.report)
        report = EvaluationReport(conditions)
    results = []
    with open_tracks(arguments.tracks, arguments.rows) as recordings:
        for card, recording in itertools.product(cards.values(), recordings):
            card.check_fits(recording.manifest, recording.name)
        drivers = {name: model.driver(cards[name], say) for name, model in models.items()}
        if recordings[0].manifest.camera is None:
            evaluate_open_loop(arguments, drivers, recordings, conditions)
            return
        for recording in recordings:
            floor = score_always_straight(recording)
            for name, driver in drivers.items():
                if report:
                    saliency = models[name].saliency(cards[name])
                    result = report.score(name, driver, saliency, recording)
                else:
                    result = score(driver, recording, conditions)
                results.append(Scored(name, recording.name, result))
                if arguments.json:
                    names = {"model": name, "track": recording.name, "closed_loop": True}
                    print_json(names | asdict(result) | {"straight_departures": floor.departures})
            results.append(Scored(FLOOR_NAME, recording.name, floor))
    if not arguments.json:
        _print_results(results)
    if report:
        report.write(arguments.report, results)
        say(f"Wrote {arguments.report}.")


def _print_results(results: list[Scored]) -> None:
    print_table(score_table(results), text_columns=2)
    for model, track, result in results:
        if result.departures and model != FLOOR_NAME:
            shown = result.departed_at[:_DEPARTURES_SHOWN]
            places = ", ".join(f"{each.row} ({each.time_s:.0f} s)" for each in shown)
            more = ", and more (--json lists all)" if len(shown) < result.departures else ""
            print(f"{model} left {track} at row {places}{more}.")
    print(CAVEAT)

"""`autopilot evaluate`."""

import argparse
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2

from autopilot.cli.entrants import Entrant, Remarks, load_entrants
from autopilot.cli.output import print_json, print_table
from autopilot.evaluation.conditions import Conditions
from autopilot.evaluation.open_loop import open_loop_score
from autopilot.evaluation.scoring import can_judge, require_replayable, score, score_always_straight
from autopilot.evaluation.verdict import NO_REPLAY
from autopilot.messages import say
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.outputs import REPORT, check_output, outside_recordings
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.split import split_by_time
from autopilot.reports.score_table import CAVEAT, FLOOR_NAME, Scored, score_table
from autopilot.tracks import open_tracks

if TYPE_CHECKING:
    from autopilot.reports.evaluation import EvaluationReport

_DEPARTURES_SHOWN = 12
_MODEL_SUFFIXES = (".h5", ".hdf5", ".keras", ".json")


def run(arguments: argparse.Namespace) -> None:
    cv2.setNumThreads(1)  # The second core is better spent on decoding ahead.
    paths, report_path = _models_and_report(arguments)
    with ExitStack() as cleanup:
        evaluation = _Evaluation(arguments, has_report=bool(report_path))
        recordings = evaluation.open_recordings(cleanup)
        entrants = load_entrants(paths, evaluation.remarks)
        line_up = [(each, evaluation.fitting(entrants, each)) for each in recordings]
        for recording, fitting in line_up:
            if fitting and recording.manifest.camera:
                evaluation.replay(fitting, recording)
            elif fitting:
                evaluation.score_open_loop(fitting, recording)
    evaluation.finish(report_path)


def _models_and_report(arguments: argparse.Namespace) -> tuple[list[Path], Path | None]:
    paths, report = arguments.models, arguments.report
    if isinstance(report, Path) and report.suffix.lower() in _MODEL_SUFFIXES:
        paths, report = [report, *paths], True  # In `--report *.h5`, that is the first model.
    if not paths:
        raise InputError("Name the models to score first, as in: evaluate model.h5 --tracks track1")
    if report is True:
        report = outside_recordings(Path("evaluation.html"), arguments.tracks)
    if report:
        check_output(report, REPORT, [*paths, *arguments.tracks])
    return paths, report


class _Evaluation:
    def __init__(self, arguments: argparse.Namespace, *, has_report: bool) -> None:
        self._arguments, self.remarks = arguments, Remarks()
        self._conditions = Conditions(
            arguments.shadows, arguments.low_light, arguments.delay / 1000
        )
        self._results: list[Scored] = []
        self._advice: list[str] = []
        self._report: EvaluationReport | None = None
        if has_report:
            from autopilot.reports import evaluation  # Late: plotting is slow to load.

            self._report = evaluation.EvaluationReport(self._conditions)

    def open_recordings(self, cleanup: ExitStack) -> list[Recording]:
        recordings = []
        for track in dict.fromkeys(self._arguments.tracks):
            with self.remarks.on_error_go_on():
                (recording,) = cleanup.enter_context(open_tracks([track], self._arguments.rows))
                if recording.manifest.camera:
                    require_replayable(recording)
                elif self._report or self._conditions != Conditions():
                    raise InputError(
                        f"{track} is from a real car; --report, --shadows, --low-light and "
                        "--delay need the simulator's camera."
                    )
                recordings.append(recording)
        return recordings

    def fitting(self, entrants: list[Entrant], recording: Recording) -> list[Entrant]:
        fitting = []
        for entrant in entrants:
            with self.remarks.on_error_go_on():
                entrant.card.check_fits(recording.manifest, recording.name, entrant.name)
                fitting.append(entrant)
        return fitting

    def replay(self, entrants: list[Entrant], recording: Recording) -> None:
        floor, track = score_always_straight(recording), recording.name
        if not can_judge(floor.departures):
            self._advice.append(
                f"{floor.seconds:.1f} s of {track} is too little to judge a model by (departures "
                f"when always straight: {floor.departures}). Score a whole lap."
            )
        for entrant in entrants:
            with self.remarks.on_error_go_on():
                if self._report:
                    saliency = entrant.file.saliency(entrant.card)
                    result = self._report.score(entrant.name, entrant.driver, saliency, recording)
                else:
                    result = score(entrant.driver, recording, self._conditions)
                self._results.append(Scored(entrant.name, track, result))
                if advice := entrant.advice(track, result.departures, floor.departures):
                    self._advice.append(advice)
                if self._arguments.json:
                    fields = asdict(result) | {"straight_departures": floor.departures}
                    _print_json(entrant, recording, fields)
        self._results.append(Scored(FLOOR_NAME, track, floor))

    def score_open_loop(self, entrants: list[Entrant], recording: Recording) -> None:
        """Unless --rows says otherwise, only the stretches that training holds out are scored."""
        say(NO_REPLAY)
        is_held_out = self._arguments.rows == slice(None)
        part = ", held-out time" if is_held_out else ""
        rows = split_by_time(recording)[1] if is_held_out else recording
        for entrant in entrants:
            with self.remarks.on_error_go_on():
                result = open_loop_score(entrant.driver, [rows if len(rows) else recording])
                if self._arguments.json:
                    _print_json(entrant, recording, asdict(result))
                else:
                    print(f"{entrant.name} on {recording.name}{part}: {result.describe()}")

    def finish(self, report_path: Path | None) -> None:
        if self._results and not self._arguments.json:
            _print_results(self._results)
        for advice in self._advice:
            self.remarks.say(advice)
        if self._results and self._report and report_path:
            say(self._report.write(report_path, self._results, self.remarks.said).describe())
        if self.remarks.errors:
            raise InputError("Not everything could be scored, for the reasons above.")


def _print_json(entrant: Entrant, recording: Recording, fields: dict[str, Any]) -> None:
    print_json(
        {
            "model": entrant.name,
            "track": recording.name,
            "closed_loop": recording.manifest.camera is not None,
            "preprocessing": entrant.card.transform.describe(),
            "preprocessing_assumed": entrant.card.is_assumed,
            **fields,
        }
    )


def _print_results(results: list[Scored]) -> None:
    print_table(score_table(results), text_columns=2)
    for model, track, result in results:
        if result.departures and model != FLOOR_NAME:
            shown = result.departed_at[:_DEPARTURES_SHOWN]
            places = ", ".join(f"{each.row} ({each.time_s:.0f} s)" for each in shown)
            more = ", and more (--json lists all)" if len(shown) < result.departures else ""
            print(f"{model} left {track} at row {places}{more}.")
    print(CAVEAT)

"""Scores models on recordings."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autopilot.drivers import AnyModel, Driver, as_driver
from autopilot.evaluation.open_loop import OpenLoopScore, open_loop_score
from autopilot.evaluation.perturbations import Conditions
from autopilot.evaluation.scoring import (
    Score,
    can_judge,
    clearly_beats_straight,
    require_replayable,
    score,
    score_always_straight,
)
from autopilot.evaluation.verdict import NO_REPLAY
from autopilot.messages import describe_error, say
from autopilot.models import Model
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.frames import opencv_on_one_thread
from autopilot.preprocessing.outputs import REPORT, check_output
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.split import split_by_time
from autopilot.reports.score_table import score_table
from autopilot.reports.text_table import table_lines
from autopilot.tracks import AnyPath, AnyTrack, Rows, Tracks, listed, open_track, paths_of

if TYPE_CHECKING:
    from autopilot.reports.evaluation import EvaluationReport


class Scores(list[Any]):
    """A list with a Score for each track and model, which shows as a table.

    For a real car's recording it holds an OpenLoopScore. Lists that are added make one table.
    """

    def __add__(self, other: list[Any]) -> "Scores":
        return Scores([*self, *other])

    def __repr__(self) -> str:
        replayed = [each for each in self if isinstance(each, Score)]
        lines = table_lines(score_table(replayed), text_columns=2) if replayed else []
        others = (each for each in self if isinstance(each, OpenLoopScore))
        return "\n".join([*lines, *(f"{e.model} on {e.track}: {e.describe()}" for e in others)])

    def _repr_html_(self) -> str | None:
        from autopilot.reports.notebook import scores_html

        return scores_html(self) if all(isinstance(each, Score) for each in self) else None


def evaluate(
    model: AnyModel | Iterable[AnyModel],
    tracks: Tracks,
    *,
    rows: Rows = None,
    shadows: bool = False,
    low_light: bool = False,
    delay_ms: float = 0,
    report: AnyPath | None = None,
) -> Scores:
    """Let a model drive recordings in closed-loop replay, and count how often it leaves the road.

    Args:
        model: A Model, a file's path, or any function from a frame (160 x 320 x RGB bytes) to
            steering (-1 to 1). Or a list of them.
        tracks: One or several: names, paths, "practice", or what `read` returned.
        rows: Only these rows of each log, as in (0, 2500).
        shadows: Add deep bands of shadow.
        low_light: Leave a quarter of the light, with noise.
        delay_ms: How late each command takes effect.
        report: An HTML file to write, with a video and the frames of each departure.

    Returns:
        A score for each track, and within a track for each model.
    """
    models = list(model) if isinstance(model, list | tuple) else [model]
    conditions = Conditions(shadows, low_light, delay_ms / 1000)
    evaluation = Evaluation(models, tracks, rows, conditions, Path(report) if report else None)
    scores = Scores(result for _, result in evaluation.scores())
    evaluation.finish()
    return scores


class Evaluation:
    """Every model and track is checked before any is scored."""

    def __init__(
        self,
        models: list[Any],
        tracks: Tracks,
        rows: Rows,
        conditions: Conditions,
        report: Path | None,
        *,
        keep_going: bool = False,
    ) -> None:
        """With `keep_going`, one bad input does not cost the others' scores."""
        self._rows, self._conditions, self._keep_going = rows, conditions, keep_going
        self._report_path, self._errors = report, 0
        self._remarks: list[str] = []
        self._advice: list[str] = []
        self.table: list[Score] = []  # With the floor of each track.
        self._report: EvaluationReport | None = None
        if report:
            files = [str(each) for each in models if isinstance(each, str | os.PathLike)]
            check_output(report, REPORT, [*files, *paths_of(tracks)])
            from autopilot.reports import evaluation  # Late: plotting is slow to load.

            self._report = evaluation.EvaluationReport(conditions)
        recordings = list(self._recordings(listed(tracks)))
        drivers = list(self._drivers(models))
        self._line_up = [(each, list(self._fitting(drivers, each))) for each in recordings]

    def scores(self) -> Iterator[tuple[Driver, Score | OpenLoopScore]]:
        with opencv_on_one_thread():  # The second core is better spent on decoding ahead.
            for recording, drivers in self._line_up:
                if drivers and recording.manifest.camera:
                    yield from self._replay(drivers, recording)
                elif drivers:
                    yield from self._score_open_loop(drivers, recording)

    def finish(self) -> None:
        for advice in self._advice:
            self._remark(advice)
        if self.table and self._report and self._report_path:
            say(self._report.write(self._report_path, self.table, self._remarks).describe())
        if self._errors:
            raise InputError("Not everything could be scored, for the reasons above.")

    def _remark(self, remark: str) -> None:
        """The terminal and the report both say it."""
        say(remark)
        self._remarks.append(remark)

    @contextmanager
    def _one_input(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            if not self._keep_going:
                raise
            self._errors += 1
            self._remark(describe_error(error))

    def _recordings(self, tracks: list[AnyTrack]) -> Iterator[Recording]:
        for track in tracks:
            with self._one_input():
                recording = open_track(track, self._rows)
                if recording.manifest.camera:
                    require_replayable(recording)
                elif self._report or self._conditions != Conditions():
                    raise InputError(
                        f"{recording.name} is from a real car; --report, --shadows, --low-light "
                        "and --delay need the simulator's camera."
                    )
                yield recording

    def _drivers(self, models: list[AnyModel]) -> Iterator[Driver]:
        for model in models:
            with self._one_input():
                driver = as_driver(model, self._remark)
                _ = driver.policy  # Converting it may show that it is damaged.
                yield driver

    def _fitting(self, drivers: list[Driver], recording: Recording) -> Iterator[Driver]:
        for driver in drivers:
            with self._one_input():
                if isinstance(driver, Model):  # A function does its own preprocessing.
                    driver.card.check_fits(recording.manifest, recording.name, driver.name)
                yield driver

    def _replay(
        self, drivers: list[Driver], recording: Recording
    ) -> Iterator[tuple[Driver, Score]]:
        floor = score_always_straight(recording)
        if not can_judge(floor.departures):
            self._advice.append(
                f"{floor.seconds:.1f} s of {recording.name} is too little to judge a model by "
                f"(departures when always straight: {floor.departures}). Score a whole lap."
            )
        for driver in drivers:
            with self._one_input():
                drive = driver.name, driver.policy, recording, self._conditions, floor
                if self._report:
                    with self._report.filming(recording, driver.saliency()) as witness:
                        result = score(*drive, witness)
                    self._report.add(result, witness)
                else:
                    result = score(*drive)
                self.table.append(result)
                self._advice.extend(_advice(driver, result))
                yield driver, result
        self.table.append(floor)

    def _score_open_loop(
        self, drivers: list[Driver], recording: Recording
    ) -> Iterator[tuple[Driver, OpenLoopScore]]:
        """Unless rows were named, only the stretches that training holds out are scored."""
        say(NO_REPLAY)
        rows = recording if self._rows else split_by_time(recording)[1]
        for driver in drivers:
            with self._one_input():
                scored = [rows if len(rows) else recording]
                yield driver, open_loop_score(driver.policy, scored, driver.name)


def _advice(driver: Driver, result: Score) -> Iterator[str]:
    straight = result.straight_departures
    if not can_judge(straight) or clearly_beats_straight(result.departures, straight):
        return
    finding = f"{result.model} is not clearly better on {result.track} than never steering."
    if not isinstance(driver, Model):
        yield f"{finding} It is given RGB bytes, and must steer from -1 (left) to 1."
    elif "recipe" in driver.history:
        yield f"{finding} Train it on a recording of that road; --report shows what it sees."
    else:
        yield (
            f"{finding} It may not know that road, or its preprocessing may be wrong. To search "
            f"for that on the road that it was trained on, run: {driver.file.import_command}"
        )

"""Scores models on recordings."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from autopilot.drivers import AnyModel, Driver
from autopilot.evaluation.conditions import CLEAR, Conditions, Perturb, weathers_of
from autopilot.evaluation.open_loop import OpenLoopScore, open_loop_score
from autopilot.evaluation.scoring import (
    FLOOR_NAME,
    Observer,
    Score,
    can_judge,
    clearly_beats_straight,
    require_replayable,
    score,
    score_always_straight,
)
from autopilot.evaluation.verdict import NO_REPLAY
from autopilot.messages import say
from autopilot.models import Model
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.frames import opencv_on_one_thread
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.split import split_by_time
from autopilot.reports.score_table import CAVEAT, score_table
from autopilot.reports.sweep import Point
from autopilot.reports.text_table import table_lines
from autopilot.reports.traces import Row, replay_row
from autopilot.tracks import AnyPath, AnyTrack, Rows, Tracks, listed, open_track, paths_of
from autopilot.trials import Trial, Wanted, one_or_several


class Scores(list[Any]):
    """A list with a Score for each track, model and weather, which shows as a table.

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
    perturb: Perturb = None,
    seed: int = 0,
    report: AnyPath | None = None,
    plot: AnyPath | None = None,
    trace: AnyPath | None = None,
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
        perturb: Weather, such as "fog:3", "rain:1-5" or "night:2+snow", or a function from a frame
            to a frame. Each item of a list is a run of its own.
        seed: Of the weather.
        report: An HTML file to write, with a video and the frames of each departure.
        plot: A PNG file to write, of departures against the weather.
        trace: A CSV file to write, with a row for each frame.

    Returns:
        A score for each track, within that for each model, and within that for each weather.
    """
    runs = [Conditions(each, seed, delay_ms, shadows, low_light) for each in weathers_of(perturb)]
    evaluation = Evaluation(one_or_several(model), tracks, rows, runs, Wanted(report, plot, trace))
    scores = Scores(each.result for each in evaluation.scores())
    evaluation.finish()
    return scores


class Scored(NamedTuple):
    driver: Driver
    recording: Recording
    result: Score | OpenLoopScore


class Evaluation:
    """Every model and track is checked before any is scored."""

    def __init__(
        self,
        models: list[Any],
        tracks: Tracks,
        rows: Rows,
        runs: Sequence[Conditions],
        wanted: Wanted,
        *,
        keep_going: bool = False,
    ) -> None:
        """`runs` differ only in their weather."""
        self._rows, self._runs = rows, runs
        self._trial = Trial(models, wanted, paths_of(tracks), keep_going=keep_going)
        self._advice: list[str] = []
        self.table: list[Score] = []  # With the floor of each track.
        recordings = list(self._recordings(listed(tracks)))
        drivers = list(self._trial.drivers())
        self._line_up = [(each, list(self._fitting(drivers, each))) for each in recordings]

    def scores(self) -> Iterator[Scored]:
        with opencv_on_one_thread():  # The second core is better spent on decoding ahead.
            for recording, drivers in self._line_up:
                if drivers and recording.manifest.camera:
                    yield from self._replay(drivers, recording)
                elif drivers:
                    yield from self._score_open_loop(drivers, recording)

    def finish(self) -> None:
        for advice in self._advice:
            self._trial.remark(advice)
        first = self._runs[0]
        about = CAVEAT + " Shadows were added." * first.shadow_bands
        about += " The light was lowered." * first.low_light
        about += f" Commands were delayed by {first.delay_ms:.0f} ms." * bool(first.delay_ms)
        scores = (each for each in self.table if each.model != FLOOR_NAME)
        points = [Point(each.model, each.track, each.perturb, each.departures) for each in scores]
        self._trial.finish(about, score_table(self.table), points)

    def _recordings(self, tracks: list[AnyTrack]) -> Iterator[Recording]:
        is_plain = list(self._runs) == [Conditions(seed=self._runs[0].seed)]
        for track in tracks:
            with self._trial.one_input():
                recording = open_track(track, self._rows)
                if recording.manifest.camera:
                    require_replayable(recording)
                elif self._trial.wanted != Wanted() or not is_plain:
                    raise InputError(
                        f"{recording.name} is from a real car; --report, --plot, --trace, "
                        "--perturb, --shadows, --low-light and --delay need the simulator's camera."
                    )
                yield recording

    def _fitting(self, drivers: list[Driver], recording: Recording) -> Iterator[Driver]:
        for driver in drivers:
            with self._trial.one_input():
                if isinstance(driver, Model):  # A function does its own preprocessing.
                    driver.card.check_fits(recording.manifest, recording.name, driver.name)
                yield driver

    def _replay(self, drivers: list[Driver], recording: Recording) -> Iterator[Scored]:
        floor = score_always_straight(recording)
        if not can_judge(floor.departures):
            self._advice.append(
                f"{floor.seconds:.1f} s of {recording.name} is too little to judge a model by "
                f"(departures when always straight: {floor.departures}). Score a whole lap."
            )
        for driver, conditions in itertools.product(drivers, self._runs):
            with self._trial.one_input():
                self.table.append(result := self._drive(driver, recording, conditions, floor))
                if result.perturb == CLEAR:  # Bad weather is reason enough to drive badly.
                    self._advice.extend(_advice(driver, result))
                yield Scored(driver, recording, result)
        self.table.append(floor)

    def _drive(
        self, driver: Driver, recording: Recording, conditions: Conditions, floor: Score
    ) -> Score:
        trial = self._trial
        rows: list[Row] = []
        observers: list[Observer] = []
        if trial.wanted.trace:
            observers.append(lambda step: rows.append(replay_row(recording, step)))
        drive = partial(score, driver.name, driver.policy, recording, conditions, floor)
        if trial.wanted.report:
            from autopilot.reports.evaluation import REPLAY_BRIEF, replay_drive, see_replay
            from autopilot.reports.witness import witnessing  # Late: they are slow to load.

            with witnessing(REPLAY_BRIEF, driver.saliency()) as witness:
                result = drive([*observers, partial(see_replay, witness, recording)])
            trial.drives.append(replay_drive(result, witness, recording))
        else:
            result = drive(observers)
        names = {"model": result.model, "track": result.track, "perturb": result.perturb}
        trial.trace += (names | row for row in rows)
        return result

    def _score_open_loop(self, drivers: list[Driver], recording: Recording) -> Iterator[Scored]:
        """Unless rows were named, only the stretches that training holds out are scored."""
        say(NO_REPLAY)
        rows = recording if self._rows else split_by_time(recording)[1]
        rows = rows if len(rows) else recording
        for driver in drivers:
            with self._trial.one_input():
                yield Scored(driver, rows, open_loop_score(driver.policy, [rows], driver.name))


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

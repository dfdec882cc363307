"""Lets models lap the 3D circuits, in this process and as fast as it can go."""

import itertools
import math
import os
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from autopilot.drivers import AnyModel, Driver, check_keeps_lanes, speed_of
from autopilot.driving.pilot import Cruise, Pilot, check_speed
from autopilot.evaluation.conditions import CLEAR, Conditions, Perturb, weathers_of
from autopilot.evaluation.lap_result import Lap, verdicts
from autopilot.evaluation.laps import LapScore, Observer, drive_laps
from autopilot.models import Model
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.frames import opencv_on_one_thread
from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.geometry.lanes import describe_lane, lane_named
from autopilot.preprocessing.outputs import VIDEO, check_output, outside_recordings
from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.reports.score_table import LAP_CAVEAT, lap_table
from autopilot.reports.sweep import Point
from autopilot.reports.text_table import table_lines
from autopilot.reports.traces import Row, lap_row
from autopilot.tracks import AnyPath
from autopilot.trials import Trial, Wanted, one_or_several, write_result
from autopilot.worlds.circuits.circuit import Circuit, open_circuit
from autopilot.worlds.circuits.plan import NAMED_CIRCUITS
from autopilot.worlds.circuits.world import FRAMES_PER_S, SIMULATOR_DELAY_MS, CircuitWorld, Stride
from autopilot.worlds.rollout import Step

if TYPE_CHECKING:
    from autopilot.reports.witness import Witness

_BRIEFLY_S = 9.0
_THREADS = min(os.cpu_count() or 1, 4)  # More would only wait for Python's lock.

Circuits = str | int | Iterable[str | int]


class Laps(list[Lap]):
    """A list with a Lap for each circuit, model and weather. It shows as the verdict in words,
    or as a table if there are several weathers. Lists that are added make one."""

    def __add__(self, other: list[Lap]) -> "Laps":  # type: ignore[override]
        return Laps([*self, *other])

    def __repr__(self) -> str:
        if len({each.perturb for each in self}) > 1:
            return "\n".join(table_lines(lap_table(self), text_columns=3))
        return "\n".join(verdicts(self))

    def _repr_html_(self) -> str:
        from autopilot.reports.notebook import laps_html

        return laps_html(self)


def lap(
    model: AnyModel | Iterable[AnyModel] | None = None,
    circuit: Circuits = NAMED_CIRCUITS,
    *,
    speed_mph: float | None = None,
    lane: str | None = None,
    reverse: bool = False,
    shadows: bool = True,
    look: str | None = None,
    delay_ms: float = SIMULATOR_DELAY_MS,
    perturb: Perturb = None,
    seed: int = 0,
    video: bool = False,
    report: AnyPath | None = None,
    plot: AnyPath | None = None,
    trace: AnyPath | None = None,
) -> Laps:
    """Let a model lap 3D look-alikes of the simulator's tracks, with the pilot's own throttle.

    Args:
        model: A Model, a file's path, or any function from a frame (160 x 320 x RGB bytes) to
            steering (-1 to 1). Or a list of them. Default: model.h5 in this folder, or else the
            shipped one.
        circuit: "lake", "jungle", or the seed of a generated circuit, whose last digit says how
            hard it is. Or a list of them. Default: the lake and the jungle.
        speed_mph: From 1 to 30. Default: 20 for models trained here, and 9 for any other.
        lane: "left", "centre" or "right". Default: the line that the model learned.
        reverse: Go round the other way.
        shadows: False draws none, as the simulator's lowest graphics settings do.
        look: "lake", "jungle", "forest", "desert" or "dusk". Default: the circuit's own.
        delay_ms: How late each command takes effect.
        perturb: Weather, such as "fog:3", "rain:1-5" or "night:2+snow", or a function from a frame
            to a frame. Each item of a list is a run of its own.
        seed: Of the weather.
        video: Write MODEL-CIRCUIT.mp4 for each lap.
        report: An HTML file to write, with a map, a video and the frames of each departure.
        plot: A PNG file to write, of departures against the weather.
        trace: A CSV file to write, with a row for each frame.

    Returns:
        A lap for each circuit, within that for each model, and within that for each weather.
    """
    settings = LapSettings(speed_mph, lane, reverse, shadows, look, delay_ms, perturb, seed, video)
    lapping = Lapping(one_or_several(model), circuit, settings, Wanted(report, plot, trace))
    laps = Laps(lapping.laps())
    lapping.finish()
    return laps


def brief_verdict(model: Model) -> list[str]:
    """For the end of training. A slow network or computer gets as far as it can in the time."""
    try:
        lapping = Lapping([model], NAMED_CIRCUITS, LapSettings(), Wanted())
    except InputError:  # It is for another camera, or needs lidar.
        return []
    laps = list(lapping.laps(within_s=_BRIEFLY_S))
    lines = [" ".join([f"In 3D at {laps[0].speed_mph:g} mph.", *map(Lap.describe, laps)])]
    if any(each.departures for each in laps):
        lines.append("`autopilot lap --report` shows what it saw there.")
    elif any(each.lap_s is None for each in laps):
        lines.append("`autopilot lap` drives the whole way.")
    return lines


@dataclass(frozen=True)
class LapSettings:
    speed_mph: float | None = None
    lane: str | None = None
    reverse: bool = False
    shadows: bool = True
    look: str | None = None
    delay_ms: float = SIMULATOR_DELAY_MS
    perturb: Perturb = None
    seed: int = 0
    video: bool = False


@dataclass
class _Run:
    circuit: Circuit
    driver: Driver
    conditions: Conditions
    speed_mph: float
    rows: list[Row] = field(default_factory=list)
    witness: "Witness | None" = None


class Lapping:
    """Every model, circuit and weather is checked before any lap is driven."""

    def __init__(
        self,
        models: Sequence[AnyModel | None],
        circuits: Circuits,
        settings: LapSettings,
        wanted: Wanted,
        *,
        keep_going: bool = False,
    ) -> None:
        check_speed(settings.speed_mph)
        self._settings, self._laps = replace(settings, lane=lane_named(settings.lane)), Laps()
        self._conditions = [
            Conditions(weather, settings.seed, settings.delay_ms)
            for weather in weathers_of(settings.perturb)
        ]
        opening = partial(
            open_circuit, look=settings.look, reverse=settings.reverse, shadows=settings.shadows
        )
        self._circuits = list(
            {each.name: each for each in map(opening, one_or_several(circuits))}.values()
        )
        self._trial = Trial(models, wanted, keep_going=keep_going)
        if settings.video:
            check_output(outside_recordings(Path("lap.mp4")), VIDEO)
        self._drivers = list(self._fitting())
        self._deadline_s = math.inf

    def _fitting(self) -> Iterator[Driver]:
        for driver in self._trial.drivers():
            with self._trial.one_input():
                driver.card.check_fits(Manifest(), "the simulator", driver.name)
                if self._settings.lane:
                    check_keeps_lanes(driver)
                yield driver

    def laps(self, within_s: float = math.inf) -> Iterator[Lap]:
        """A lap that is not over in time is scored as far as it got."""
        self._deadline_s = time.perf_counter() + within_s
        total_m = (
            sum(each.plan.length_m for each in self._circuits)
            * len(self._drivers)
            * len(self._conditions)
        )
        form = "Lapping {percentage:3.0f}% |{bar}| {remaining} left"
        self._bar = tqdm(total=total_m, bar_format=form, leave=False, disable=None)
        with opencv_on_one_thread(), self._bar, ThreadPoolExecutor(_THREADS) as pool:
            try:
                for run, outcome in self._in_order(pool):
                    with self._trial.one_input():
                        score = outcome()
                        self._bar.clear()
                        yield self._record(run, score)
            finally:
                self._deadline_s = -math.inf  # Or Ctrl-C would wait for the laps under way.

    def _in_order(self, pool: Executor) -> Iterator[tuple[_Run, Callable[[], LapScore]]]:
        """Networks drive side by side. A user's function may have a memory, so it runs here."""
        started: deque[tuple[_Run, Callable[[], LapScore]]] = deque()
        for circuit in map(replace, self._circuits):  # A copy, whose scenery goes when it is done.
            for driver, conditions in itertools.product(self._drivers, self._conditions):
                run = _Run(circuit, driver, conditions, speed_of(driver, self._settings.speed_mph))
                drive = self._prepared(run)
                is_ours = isinstance(driver, Model) and not conditions.weather.own
                started.append((run, pool.submit(drive).result if is_ours else drive))
                if len(started) > _THREADS:
                    yield started.popleft()
        yield from started

    def _prepared(self, run: _Run) -> Callable[[], LapScore]:
        cruise = Cruise(run.speed_mph * MPS_PER_MPH, lane=self._settings.lane)
        perturb = run.conditions.perturbation(SIMULATOR_CAMERA)
        world = CircuitWorld(run.circuit, cruise, delay_s=run.conditions.delay_s, perturb=perturb)
        driver = run.driver.twin() if isinstance(run.driver, Model) else run.driver
        is_watched = bool(self._settings.video or self._trial.wanted.report)
        saliency = driver.saliency() if is_watched else None
        pilot = Pilot(driver.policy, cruise, world.clock, forgiving=False)
        observers: list[Observer] = [self._show_progress]
        if self._trial.wanted.trace:
            observers.append(lambda step: run.rows.append(lap_row(step)))

        def drive() -> LapScore:
            with ExitStack() as stack:
                if is_watched:
                    from autopilot.reports.evaluation import (  # Late: slow to load.
                        LAP_BRIEF,
                        see_lap,
                    )
                    from autopilot.reports.witness import witnessing

                    run.witness = stack.enter_context(witnessing(LAP_BRIEF, saliency))
                    observers.append(partial(see_lap, run.witness))
                return drive_laps(
                    world, pilot, observers, lambda: time.perf_counter() < self._deadline_s
                )

        return drive

    def _show_progress(self, step: Step[Stride]) -> None:
        self._bar.update(
            max(step.truth.ticks[-1].place.along_m - step.truth.at_frame.place.along_m, 0)
        )

    def _record(self, run: _Run, score: LapScore) -> Lap:
        settings, card, length_m = self._settings, run.driver.card, run.circuit.plan.length_m
        result = Lap(
            model=run.driver.name,
            circuit=run.circuit.name,
            departures=score.departures,
            lap_s=score.lap_times_s[0] if score.lap_times_s else None,
            largest_offset_m=round(score.largest_offset_m, 3),
            mean_offset_m=round(score.mean_offset_m, 3),
            line_crossings=score.line_crossings,
            departed_at=score.departed_at,
            driven_m=round(min(score.laps, 1) * length_m, 1),
            length_m=length_m,
            problem=score.problem,
            speed_mph=run.speed_mph,
            lane=settings.lane,
            reverse=settings.reverse,
            shadows=settings.shadows,
            look=run.circuit.look_name,
            delay_ms=settings.delay_ms,
            perturb=run.conditions.weather.name,
            seed=settings.seed,
            frames_per_s=FRAMES_PER_S,
            preprocessing=card.transform.describe(),
            preprocessing_assumed=card.is_assumed,
        )
        names = {"model": result.model, "circuit": result.circuit, "perturb": result.perturb}
        self._trial.trace += (names | row for row in run.rows)
        if run.witness and settings.video:
            result = replace(
                result, video=str(write_result(_video_path(result), run.witness.video))
            )
        if run.witness and self._trial.wanted.report:
            from autopilot.reports.evaluation import lap_drive

            self._trial.drives.append(lap_drive(result, run.witness, run.circuit.road))
        self._laps.append(result)
        return result

    def finish(self) -> None:
        settings = self._settings
        about = f"{LAP_CAVEAT} Commands were delayed by {settings.delay_ms:g} ms."
        about += "" if settings.shadows else " No shadows were drawn."
        about += f" The car was to keep to {describe_lane(settings.lane)}." if settings.lane else ""
        points = [
            Point(each.model, each.place, each.perturb, each.departures) for each in self._laps
        ]
        self._trial.finish(about, lap_table(self._laps), points)


def _video_path(result: Lap) -> Path:
    parts = [Path(result.model).stem, result.place.lower(), *{result.perturb} - {CLEAR}]
    return outside_recordings(Path("-".join(re.findall(r"\w+", " ".join(parts))) + ".mp4"))

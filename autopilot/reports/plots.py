"""Plots as PNG bytes, in colours that read on light and dark pages alike."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.recordings.recording import Recording

BLUE, ORANGE, RED, GREY = "#2b8fdc", "#e8891a", "#e5484d", "#868e99"
_STYLE: dict[Any, Any] = {
    **dict.fromkeys(
        ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), GREY
    ),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "font.size": 11,
}
_WIDE, _SQUARE = (11.0, 3.4), (5.4, 4.0)


@contextmanager
def _figure(
    png: io.BytesIO, size: tuple[float, float], rows: int = 1, *, on_white: bool = False
) -> Iterator[Any]:
    import matplotlib.figure  # Imported late: it takes half a second.

    with matplotlib.rc_context(_STYLE):
        figure = matplotlib.figure.Figure(size, dpi=120, layout="constrained")
        yield figure.subplots(rows, sharex=True)
        figure.savefig(png, format="png", transparent=not on_white)


def loss_plot(epochs: Sequence[Mapping[str, float]], chosen: int) -> bytes:
    with _figure(png := io.BytesIO(), (7, 4), on_white=True) as axes:
        numbers = [epoch["number"] for epoch in epochs]
        for key, label, colour in (
            ("training_mse", "training (augmented)", BLUE),
            ("validation_mse", "validation (held out)", ORANGE),
        ):
            axes.plot(numbers, [epoch[key] for epoch in epochs], "o-", color=colour, label=label)
        axes.axvline(chosen, color=GREY, linestyle=":", label="the model kept")
        axes.set(xlabel="epoch", ylabel="mean squared error", ylim=(0, None))
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.legend()
    return png.getvalue()


def steering_histogram(recorded: Floats, trained_on: Floats | None) -> bytes:
    with _figure(png := io.BytesIO(), _SQUARE) as axes:
        bins = np.linspace(-1.025, 1.025, 42)
        for values, label, style in (
            (recorded, "as recorded", {"color": BLUE}),
            (
                trained_on,
                "balanced and augmented",
                {"color": ORANGE, "histtype": "step", "linewidth": 2},
            ),
        ):
            if values is not None:
                axes.hist(
                    values,
                    bins,
                    weights=np.full(len(values), 100 / len(values)),
                    label=label,
                    **style,
                )
        axes.set(xlabel="steering (left to right)", ylabel="% of frames")
        axes.legend(loc="upper left", bbox_to_anchor=(0, 1.16), ncols=2)
    return png.getvalue()


def controls_over_time(recording: Recording) -> bytes:
    with _figure(png := io.BytesIO(), _WIDE, rows=2) as (steering, speed):
        time_s = recording.step_s.cumsum() - recording.step_s
        steering.plot(time_s, recording.steering, color=BLUE, linewidth=0.7)
        steering.set(ylabel="steering")
        speed.plot(
            time_s,
            recording.speed_mps / MPS_PER_MPH * np.where(recording.reversing, -1, 1),
            color=ORANGE,
        )
        speed.set(ylabel="mph", xlabel="seconds of recording")
    return png.getvalue()


def route_plot(recording: Recording, departure_rows: Sequence[int] = ()) -> bytes:
    """Nothing tells where the car was after a gap, so each stretch starts where the last ended."""
    points = np.full(len(recording), np.nan, complex)
    with _figure(png := io.BytesIO(), _SQUARE) as axes:
        end, heading = 0j, 1 + 0j
        for number, stretch in enumerate(recording.stretches):
            route = recording.route(stretch)
            points[stretch] = line = end + heading * (route.right_m + 1j * route.ahead_m)
            end, heading = line[-1], heading * np.exp(-1j * route.yaw_rad[-1])
            axes.plot(line.real, line.imag, color=(BLUE, GREY)[number % 2], linewidth=1.2)
        axes.plot(0, 0, "s", color=ORANGE, label="start")
        marks = points[list(departure_rows)]
        if len(marks):
            axes.plot(marks.real, marks.imag, "o", color=RED, label="departure")
        for number, mark in enumerate(marks[:40], start=1):
            axes.annotate(
                str(number), (mark.real, mark.imag), (4, 4), textcoords="offset points", color=RED
            )
        axes.set(xlabel="metres", ylabel="metres")
        axes.set_aspect("equal", adjustable="datalim")
        axes.legend()
    return png.getvalue()


def model_against_driver(
    time_s: Floats, driver: Floats, model: Floats, offset_m: Floats, departures_s: Sequence[float]
) -> bytes:
    with _figure(png := io.BytesIO(), (7, 3.8), rows=2) as (steering, offset):
        steering.plot(time_s, driver, color=GREY, linewidth=0.7, label="recorded driver")
        steering.plot(time_s, model, color=BLUE, linewidth=0.9, label="model")
        steering.set(ylabel="steering")
        steering.legend(loc="upper left", bbox_to_anchor=(0, 1.3), ncols=2)
        offset.plot(time_s, offset_m, color=ORANGE, linewidth=0.9)
        offset.vlines(departures_s, -3, 3, color=RED, linewidth=0.8)
        offset.set(ylabel="metres right", xlabel="seconds", ylim=(-3.2, 3.2))
    return png.getvalue()

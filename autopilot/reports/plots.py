"""Plots as PNG bytes, in colours that read on light and dark pages alike."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from autopilot.model.files.card import Card
from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.recordings.recording import Recording

BLUE, ORANGE, RED, GREY = "#2b8fdc", "#e8891a", "#e5484d", "#868e99"
_INKED = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
_ON_WHITE: dict[Any, Any] = dict.fromkeys(_INKED, "#333")
_STYLE: dict[Any, Any] = {
    **dict.fromkeys(_INKED, GREY),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "font.size": 11,
}
_WIDE, _SQUARE = (11.0, 3.4), (5.4, 4.0)
_ROWS_OVER_TIME = 800


@contextmanager
def figure(
    png: io.BytesIO,
    size: tuple[float, float],
    rows: int = 1,
    columns: int = 1,
    *,
    on_white: bool = False,
) -> Iterator[Any]:
    import matplotlib.figure  # Imported late: it takes half a second.

    with matplotlib.rc_context(_STYLE | _ON_WHITE if on_white else _STYLE):
        whole = matplotlib.figure.Figure(size, dpi=120, layout="constrained")
        yield whole.subplots(rows, columns, sharex=columns == 1)
        whole.savefig(png, format="png", transparent=not on_white)


def loss_plot(card: Card) -> bytes:
    with figure(png := io.BytesIO(), (7, 4), on_white=True) as axes:
        lines = (
            ("training_mse", "training (augmented)"),
            ("validation_mse", "validation (held out)"),
        )
        _by_epoch(axes, card, lines, "mean squared error")
    return png.getvalue()


def departures_plot(card: Card) -> bytes:
    with figure(png := io.BytesIO(), (7, 4), on_white=True) as axes:
        if isinstance(straight := card.history.get("straight_departures"), int):
            axes.axhline(straight, color=RED, linestyle="--", label="always straight, on the rows")
        _by_epoch(axes, card, [("departures", "the model")], "departures on held-out road")
        axes.yaxis.get_major_locator().set_params(integer=True)
    return png.getvalue()


def _by_epoch(axes: Any, card: Card, lines: Sequence[tuple[str, str]], quantity: str) -> None:
    numbers = [epoch["number"] for epoch in card.epochs]
    for (key, label), colour in zip(lines, (BLUE, ORANGE), strict=False):
        values = np.array([epoch[key] for epoch in card.epochs], float)
        if not np.isnan(values).all():
            axes.plot(numbers, values, "o-", color=colour, label=label, clip_on=False)
    if isinstance(chosen := card.history.get("chosen_epoch"), int):
        axes.axvline(chosen, color=GREY, linestyle=":", label="the model kept")
    axes.set(xlabel="epoch", ylabel=quantity, ylim=(0, None))
    axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    axes.legend()


def steering_histogram(
    recorded: Floats, trained_on: Floats | None, *, on_white: bool = False
) -> bytes:
    with figure(png := io.BytesIO(), _SQUARE, on_white=on_white) as axes:
        bins = np.linspace(-1.025, 1.025, 42)
        for values, label, style in (
            (recorded, "as recorded", {"color": BLUE}),
            (
                trained_on,
                "as trained on",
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
    with figure(png := io.BytesIO(), _WIDE, rows=2) as (steering, speed):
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
    with figure(png := io.BytesIO(), _SQUARE) as axes:
        end, heading = 0j, 1 + 0j
        for number, stretch in enumerate(recording.stretches):
            route = recording.route(stretch)
            points[stretch] = line = end + heading * (route.right_m + 1j * route.ahead_m)
            end, heading = line[-1], heading * np.exp(-1j * route.yaw_rad[-1])
            axes.plot(line.real, line.imag, color=(BLUE, GREY)[number % 2], linewidth=1.2)
        _mark_map(axes, points[list(departure_rows)])
    return png.getvalue()


def circuit_plot(middle_m: Floats, departures_m: Floats) -> bytes:
    """Points are east and north."""
    with figure(png := io.BytesIO(), _SQUARE) as axes:
        axes.plot(*middle_m.T, color=BLUE, linewidth=1.6)
        arrow = {"arrowstyle": "-|>", "color": ORANGE, "linewidth": 2}
        axes.annotate("", middle_m[len(middle_m) // 40], middle_m[0], arrowprops=arrow)
        _mark_map(axes, departures_m @ (1, 1j))
    return png.getvalue()


def _mark_map(axes: Any, departures: Floats) -> None:
    axes.plot(0, 0, "s", color=ORANGE, label="start")
    if len(departures):
        axes.plot(departures.real, departures.imag, "o", color=RED, label="departure")
    for number, mark in enumerate(departures[:40], start=1):
        axes.annotate(
            str(number), (mark.real, mark.imag), (4, 4), textcoords="offset points", color=RED
        )
    axes.set(xlabel="metres", ylabel="metres")
    axes.set_aspect("equal", adjustable="datalim")
    axes.legend()


def model_against_driver(
    timeline: Floats, departures_s: Sequence[float], driver_name: str, limit_m: float
) -> bytes:
    time_s, driver, model, offset_m = timeline.T
    with figure(png := io.BytesIO(), (7, 3.8), rows=2) as (steering, offset):
        steering.plot(time_s, driver, color=GREY, linewidth=0.7, label=driver_name)
        steering.plot(time_s, model, color=BLUE, linewidth=0.9, label="model")
        steering.set(ylabel="steering")
        steering.legend(loc="upper left", bbox_to_anchor=(0, 1.3), ncols=2)
        offset.plot(time_s, offset_m, color=ORANGE, linewidth=0.9)
        offset.vlines(departures_s, -limit_m, limit_m, color=RED, linewidth=0.8)
        offset.set(ylabel="metres right", xlabel="seconds", ylim=(-1.07 * limit_m, 1.07 * limit_m))
    return png.getvalue()


def predicted_against_recorded(recorded: Floats, predicted: Floats) -> bytes:
    with figure(png := io.BytesIO(), (11, 4), columns=2, on_white=True) as (over_time, scatter):
        over_time.get_gridspec().set_width_ratios((2, 1))
        shown = slice(_ROWS_OVER_TIME)
        over_time.plot(recorded[shown], color=GREY, linewidth=0.8, label="recorded")
        over_time.plot(predicted[shown], color=BLUE, linewidth=1, label="predicted")
        over_time.set(xlabel="row", ylabel="steering")
        over_time.legend(loc="upper left", bbox_to_anchor=(0, 1.12), ncols=2)
        scatter.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
        scatter.plot(recorded, predicted, ".", color=BLUE, alpha=0.25, markersize=4)
        scatter.set(xlabel="recorded", ylabel="predicted")
        scatter.set_aspect("equal", adjustable="datalim")
        scatter.set_title(f"MSE {np.square(predicted - recorded).mean():.4f}", fontsize=11)
    return png.getvalue()

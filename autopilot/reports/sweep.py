"""The plot of a sweep: departures against the weather, for each model and road."""

import io
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from autopilot.reports.plots import figure


class Point(NamedTuple):
    model: str
    road: str
    weather: str
    departures: int


def sweep_plot(points: Sequence[Point]) -> bytes:
    """A panel for each road. A line joins the strengths of one kind of weather."""
    models, roads, weathers = (
        list(dict.fromkeys(column)) for column in [*zip(*points, strict=True)][:3]
    )
    departures = {point[:3]: point.departures for point in points}
    kinds = [
        list(same) for _, same in itertools.groupby(weathers, lambda name: re.sub(r":\d", "", name))
    ]
    size = min(max(7, 3 + 0.25 * len(weathers)), 30), min(1.6 + 2.4 * len(roads), 60)
    with figure(png := io.BytesIO(), size, rows=len(roads), on_white=True) as made:
        panels = made if len(roads) > 1 else [made]
        for axes, road in zip(panels, roads, strict=True):
            for (number, model), kind in itertools.product(enumerate(models), kinds):
                axes.plot(
                    list(map(weathers.index, kind)),
                    [departures.get((model, road, weather), float("nan")) for weather in kind],
                    color=f"C{number}",
                    marker="os^vD"[number % 5],
                    markerfacecolor="none",
                    clip_on=False,
                )
            axes.set_title(road, loc="left", fontsize=11, parse_math=False)
            axes.set(ylabel="departures", ylim=(0, max(axes.get_ylim()[1], 1)))
            axes.yaxis.get_major_locator().set_params(integer=True)
        panels[-1].set_xticks(
            range(len(weathers)), weathers, rotation=60, ha="right", parse_math=False
        )
        lines = panels[0].lines[:: len(kinds)]
        legend = panels[0].figure.legend(lines, models, loc="outside upper left", ncols=3)
        for text in legend.get_texts():
            text.set_parse_math(False)  # Names stay text.
    return png.getvalue()

"""What `evaluate` and `lap` share: checking the inputs first, and writing the files last."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autopilot.drivers import AnyModel, Driver, as_driver
from autopilot.messages import describe_error, say
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.outputs import PLOT, REPORT, TABLE, check_output, write_output
from autopilot.reports.sweep import Point, sweep_plot
from autopilot.reports.table_files import as_csv
from autopilot.tracks import AnyPath

if TYPE_CHECKING:
    from autopilot.reports.evaluation import Drive


@dataclass(frozen=True)
class Wanted:
    """The files to write."""

    report: AnyPath | None = None
    plot: AnyPath | None = None
    trace: AnyPath | None = None


def one_or_several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple | range) else [given]


class Trial:
    def __init__(
        self,
        models: Sequence[AnyModel | None],
        wanted: Wanted,
        inputs: Iterable[str] = (),
        *,
        keep_going: bool,
    ) -> None:
        """With `keep_going`, one bad input does not cost the others' scores."""
        self.wanted, self._models, self._keep_going = wanted, models, keep_going
        self.drives: list[Drive] = []
        self.trace: list[Mapping[str, object]] = []
        self._remarks: list[str] = []
        self._errors = 0
        files = [*(str(each) for each in models if isinstance(each, str | os.PathLike)), *inputs]
        for path, kind in (wanted.report, REPORT), (wanted.plot, PLOT), (wanted.trace, TABLE):
            if path:
                check_output(Path(path), kind, files)

    def remark(self, remark: str) -> None:
        """The terminal and the report both say it."""
        say(remark)
        self._remarks.append(remark)

    @contextmanager
    def one_input(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            if not self._keep_going:
                raise
            self._errors += 1
            self.remark(describe_error(error))

    def drivers(self) -> Iterator[Driver]:
        for model in self._models:
            with self.one_input():
                driver = as_driver(model, self.remark)
                _ = driver.policy  # Converting it may show that it is damaged.
                yield driver

    def finish(self, about: str, table: Sequence[Sequence[str]], points: Sequence[Point]) -> None:
        wanted = self.wanted
        if self.trace and wanted.trace:
            rows = ([*each.values()] for each in self.trace)
            write_result(Path(wanted.trace), as_csv([[*self.trace[0]], *rows]))
        is_sweep = len({each.weather for each in points}) > 1
        plot = (
            sweep_plot(points) if points and (wanted.plot or (wanted.report and is_sweep)) else None
        )
        if plot and wanted.plot:
            write_result(Path(wanted.plot), plot)
        if self.drives and wanted.report:
            from autopilot.reports.evaluation import write_report  # Late: slow to load.

            say(
                write_report(
                    Path(wanted.report), about, table, plot, self._remarks, self.drives
                ).describe()
            )
        if self._errors:
            raise InputError("Not everything could be scored, for the reasons above.")


def write_result(path: Path, content: bytes) -> Path:
    with write_output(path) as output:
        output.scratch.write_bytes(content)
    say(output.describe())
    return output.path

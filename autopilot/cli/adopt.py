"""`autopilot import`."""

import argparse
from typing import Any

from autopilot.cli.output import print_table
from autopilot.evaluation.recipe_search import Candidate
from autopilot.importing import import_model
from autopilot.model.files.assuming import RAW_FRAME
from autopilot.models import check_model_output


def run(arguments: argparse.Namespace) -> None:
    old = arguments.old
    is_architecture = old.suffix.lower() == ".json"  # Its weights are an input too.
    check_model_output(arguments.output, [old.with_suffix(".h5") if is_architecture else old])
    stated, formulas = _stated(arguments), dict(arguments.formulas)
    model = import_model(old, arguments.tracks, stated, formulas, _print_ranking)
    (output,) = model.write(arguments.output)
    print(f"Preprocessing: {model.transform.describe()}.")
    print(output.describe())


def _stated(arguments: argparse.Namespace) -> dict[str, Any]:
    crop = arguments.crop
    given = {
        "rows": crop and (crop[0] or 0, crop[1] or RAW_FRAME.rows[1]),
        "colour": arguments.colour,
        "blur_px": arguments.blur,
        "interpolation": arguments.interpolation,
        "scaling": arguments.scaling,
        "colour_first": arguments.colour_first,
    }
    return {name: value for name, value in given.items() if value is not None}


def _print_ranking(ranking: list[Candidate]) -> None:
    rows = [
        (
            each.transform.describe(),
            f"{each.agreement:.2f}",
            str(each.departures),
            f"{each.mean_offset_m:.2f} m",
        )
        for each in ranking
    ]
    print_table(
        [("preprocessing", "agreement", "departures", "mean offset"), *rows], text_columns=1
    )

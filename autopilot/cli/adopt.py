"""`autopilot import`."""

import argparse
from dataclasses import replace
from typing import Any

from autopilot import __version__
from autopilot.cli.model_paths import check_model_output
from autopilot.cli.output import print_table, say
from autopilot.cli.tracks import open_tracks
from autopilot.simulator.recipe_search import RecipeSearch
from model.card import COURSE_SPEED_MPH, Card
from model.loading import RAW_FRAME, ModelFile
from preprocessing.errors import InputError
from preprocessing.transform import Transform


def run(arguments: argparse.Namespace) -> None:
    check_model_output(arguments.output)
    model = ModelFile.read(arguments.old, dict(arguments.formulas))
    if model.blueprint.extra_inputs or (model.card and model.card.camera != "simulator"):
        raise InputError(f"{arguments.old} is already a model file of ours.")
    stated = _stated(arguments)
    transform = _transform_with(stated, model)
    if arguments.tracks:
        transform = _search(arguments, model, transform, stated)
    elif not stated and model.blueprint.input_shape != RAW_FRAME.input_shape:
        raise InputError(
            "Give --tracks to search for the preprocessing, or state it with --crop and the like."
        )
    if transform.input_shape != model.blueprint.input_shape:
        raise InputError(f"{arguments.old} takes one channel; state it, as in --colour gray.")
    from model.saving import save_model  # Imported late, as it starts TensorFlow.

    history = {"autopilot": __version__, "imported_from": arguments.old.name}
    kept = save_model(
        model.network(), Card(transform, COURSE_SPEED_MPH, history=history), arguments.output
    )
    print(f"Wrote {arguments.output} with {transform.describe()}.")
    if kept:
        print(f"The model that was there is kept as {kept}.")


def _stated(arguments: argparse.Namespace) -> dict[str, Any]:
    crop = arguments.crop
    given = {
        "rows": crop and (crop.start or 0, crop.stop or RAW_FRAME.rows[1]),
        "colour": arguments.colour,
        "blur_px": arguments.blur,
        "interpolation": arguments.interpolation,
        "scaling": arguments.scale,
        "colour_first": arguments.colour_first,
    }
    return {name: value for name, value in given.items() if value is not None}


def _transform_with(stated: dict[str, Any], model: ModelFile) -> Transform:
    height, width, channels = model.blueprint.input_shape
    try:
        transform = replace(RAW_FRAME, size=(width, height), **stated)
    except ValueError as error:
        raise InputError(f"That recipe cannot be used: {error}.") from error
    if "colour" in stated and transform.input_shape[2] != channels:
        raise InputError(
            f"The model takes {channels} channel(s), which {transform.colour} does not give."
        )
    return transform


def _search(
    arguments: argparse.Namespace, model: ModelFile, start: Transform, stated: dict[str, Any]
) -> Transform:
    with open_tracks(arguments.tracks) as recordings:
        ranking = RecipeSearch(model.blueprint, model.predictor(say), recordings).rank(
            start, stated
        )
    rows = [("preprocessing", "agreement", "departures", "mean offset")]
    rows += [
        (
            each.transform.describe(),
            f"{each.agreement:.2f}",
            str(each.departures),
            f"{each.mean_offset_m:.2f} m",
        )
        for each in ranking
    ]
    print_table(rows, text_columns=1)
    if problem := ranking[0].problem:
        raise InputError(
            f"{arguments.old} seems to be broken: with the best candidate, {problem}. If it only "
            "needs unusual preprocessing, state that with --crop and the like, without --tracks."
        )
    return ranking[0].transform

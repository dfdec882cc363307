"""`autopilot import`."""

import argparse
from dataclasses import replace
from typing import Any

from autopilot import __version__
from autopilot.cli.model_paths import check_model_output
from autopilot.cli.output import print_table
from autopilot.evaluation.recipe_search import RecipeSearch
from autopilot.messages import say
from autopilot.model.files.assuming import RAW_FRAME, usual_transform
from autopilot.model.files.card import COURSE_SPEED_MPH, Card
from autopilot.model.files.loading import ModelFile
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.transform import Transform
from autopilot.tracks import is_practice, open_tracks


def run(arguments: argparse.Namespace) -> None:
    is_architecture = arguments.old.suffix.lower() == ".json"  # Its weights are an input too.
    weights = arguments.old.with_suffix(".h5") if is_architecture else arguments.old
    check_model_output(arguments.output, [weights])
    model = ModelFile.read(arguments.old, dict(arguments.formulas))
    if model.blueprint.extra_inputs or (model.card and model.card.camera != "simulator"):
        raise InputError(f"{arguments.old} is already a model file of ours.")
    stated = _stated(arguments)
    transform = _transform_with(stated, model)
    history = {"autopilot": __version__, "imported_from": arguments.old.name}
    if arguments.tracks:
        transform = _search(arguments, model, transform, stated)
    elif stated:
        say("That recipe is taken on your word. Try it with `autopilot evaluate`.")
    elif model.card is None and usual_transform(model.blueprint):
        card = model.usual_card(say)
        transform, history = card.transform, history | card.history
    else:
        raise InputError(
            "Give --tracks to search for the preprocessing, or state it with --crop and the like."
        )
    if transform.input_shape != model.blueprint.input_shape:
        raise InputError(f"{arguments.old} takes one channel; state it, as in --colour gray.")
    from autopilot.model.files.saving import save_model  # Imported late, as it starts TensorFlow.

    output = save_model(
        model.network(), Card(transform, COURSE_SPEED_MPH, history=history), arguments.output
    )
    print(f"Preprocessing: {transform.describe()}.")
    print(output.describe())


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
    if any(map(is_practice, arguments.tracks)):
        raise InputError(
            "The practice track cannot tell a model's preprocessing: on a road that the model has "
            "never seen, a wrong recipe often drives best. Record a lap in the simulator, or use "
            "Udacity's sample."
        )
    with open_tracks(arguments.tracks) as recordings:
        if any(each.manifest.driver == "built-in" for each in recordings):
            say("These are the practice track's frames, which suit only a model trained on them.")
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
            f"No recipe was found, and nothing was written: with the best candidate, {problem}. "
            f"Either {arguments.old} was trained on another road, or it seems to be broken. If it "
            "only needs unusual preprocessing, state that with --crop and the like, without "
            "--tracks."
        )
    return ranking[0].transform

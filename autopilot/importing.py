"""Adopts someone else's model: finds or takes its preprocessing, and makes it a file of ours."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from autopilot import __version__
from autopilot.evaluation.recipe_search import Candidate, RecipeSearch
from autopilot.messages import say
from autopilot.model.files.assuming import RAW_FRAME
from autopilot.model.files.card import COURSE_SPEED_MPH, Card
from autopilot.model.files.loading import ModelFile
from autopilot.models import Model
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.transform import Transform
from autopilot.tracks import is_practice, open_tracks

ShowRanking = Callable[[list[Candidate]], None]


def import_model(
    old: Path,
    tracks: Sequence[str],
    stated: Mapping[str, Any],
    formulas: Mapping[str, str],
    show: ShowRanking,
) -> Model:
    """`stated` holds the fields of the transform that are known. The rest are searched for."""
    file = ModelFile.read(old, formulas)
    if file.outline.input_count > 1 or (file.card and file.card.camera != "simulator"):
        raise InputError(f"{old} is already a model file of ours.")
    transform = _transform_with(stated, file)
    history = {"autopilot": __version__, "imported_from": old.name}
    if tracks:
        transform = _search(file, tracks, transform, stated, show)
    elif stated:
        say("That recipe is taken on your word. Try it with `autopilot evaluate`.")
    elif file.card is None and file.usual_transform:
        card = file.usual_card(say)
        transform, history = card.transform, history | card.history
    else:
        raise InputError(
            "Give --tracks to search for the preprocessing, or state it with --crop and the like."
        )
    if transform.input_shape != file.input_shape:
        raise InputError(f"{old} takes one channel; state it, as in --colour gray.")
    return Model(str(old), file, Card(transform, COURSE_SPEED_MPH, history=history))


def _transform_with(stated: Mapping[str, Any], file: ModelFile) -> Transform:
    height, width, channels = file.input_shape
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
    file: ModelFile,
    tracks: Sequence[str],
    start: Transform,
    stated: Mapping[str, Any],
    show: ShowRanking,
) -> Transform:
    if any(map(is_practice, tracks)):
        raise InputError(
            "The practice track cannot tell a model's preprocessing: on a road that the model has "
            "never seen, a wrong recipe often drives best. Record a lap in the simulator, or use "
            "Udacity's sample."
        )
    recordings = open_tracks(tracks)
    if any(each.manifest.driver == "built-in" for each in recordings):
        say("These are the practice track's frames, which suit only a model trained on them.")
    show(ranking := RecipeSearch(file, file.run(say), recordings).rank(start, stated))
    if problem := ranking[0].problem:
        raise InputError(
            f"No recipe was found, and nothing was written: with the best candidate, {problem}. "
            f"Either {file.path} was trained on another road, or it seems to be broken. If it "
            "only needs unusual preprocessing, state that with --crop and the like, without "
            "--tracks."
        )
    return ranking[0].transform

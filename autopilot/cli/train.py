"""`autopilot train`."""

import argparse
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
from tqdm import tqdm

from autopilot import __version__
from autopilot.cli.model_paths import check_model_output
from autopilot.evaluation.open_loop import road_iou
from autopilot.evaluation.scoring import can_judge, closed_loop_cost, straight_departures
from autopilot.evaluation.verdict import verdict
from autopilot.messages import say
from autopilot.model import adapting
from autopilot.model.files.card import LOSS_PLOT_ENDING, Card, camera_kind
from autopilot.model.files.loading import ModelFile
from autopilot.model.recipes import RECIPES, Recipe
from autopilot.model.training.threads import share_cores
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.inputs import IMAGE_ONLY
from autopilot.preprocessing.outputs import PLOT, check_output, outside_recordings, write_output
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.split import split_by_time
from autopilot.reports.plots import loss_plot
from autopilot.tracks import open_tracks

if TYPE_CHECKING:
    from autopilot.model.training.loop import Epoch, Outcome, Training


def run(arguments: argparse.Namespace) -> None:
    started_s = time.perf_counter()
    target = arguments.output or outside_recordings(Path("model.h5"), arguments.tracks)
    check_model_output(target)
    check_output(_plot_beside(target), PLOT)
    if arguments.recipe not in RECIPES:
        raise InputError(
            f"There is no recipe {arguments.recipe!r}; choose from {', '.join(RECIPES)}."
        )
    start = ModelFile.read(arguments.start) if arguments.start else None
    with open_tracks(arguments.tracks, for_training=True) as recordings:
        recipe, card = _plan(arguments, start, recordings)
        for recording in recordings:
            card.check_fits(recording.manifest, recording.name)
            duration = f", {recording.driving_s:.0f} s" if recording.on_path.all() else ""
            say(f"{recording.name}: {len(recording):,} rows{duration}.")
            if recording.manifest.driver == "model":
                say(f"{recording.name} is a model's driving; its mistakes will be learned too.")
        share_cores(recipe)
        # Imported only now, so that bad input is refused without waiting for TensorFlow.
        from autopilot.model.files.saving import save_model
        from autopilot.model.training.loop import Training

        cv2.setNumThreads(1)  # The images are tiny, and the network needs the cores.
        network = start.network() if start else None
        training = Training(recordings, recipe, arguments.seed, closed_loop_cost, network)
        outcome = _train_with_progress(training, recipe)
        history = _history(arguments, recipe, recordings, outcome, time.perf_counter() - started_s)
        saved = save_model(outcome.network, replace(card, history=history), target)
        print(f"Chose epoch {outcome.chosen_epoch}. {saved.describe()}")
        with write_output(_plot_beside(output := saved.path)) as plot:
            plot.scratch.write_bytes(loss_plot(history["epochs"], outcome.chosen_epoch))
        print(plot.describe())
        scored, kind = training.validation, "held-out"
        if recipe.random_split:  # Lone rows cannot be driven, so take stretches that it has seen.
            scored, kind = [split_by_time(each)[1] for each in recordings], "already seen"
        _print_scores(ModelFile.read(output), card, scored, kind)
    following = f"python drive.py {output}" if card.camera == "simulator" else "autopilot evaluate"
    print(f"That took {time.perf_counter() - started_s:.0f} s. Next: {following}")


def _plot_beside(model: Path) -> Path:
    return model.with_name(model.stem + LOSS_PLOT_ENDING)


def _plan(
    arguments: argparse.Namespace, start: ModelFile | None, recordings: list[Recording]
) -> tuple[Recipe, Card]:
    if start:
        if arguments.inputs or arguments.backbone or arguments.segment:
            raise InputError(
                "--from keeps the network as it is: drop --inputs, --backbone and --segment."
            )
        card = start.usual_card(say)
        recipe = adapting.for_fine_tuning(card, has_road_head=len(start.blueprint.outputs) > 1)
        recipe = adapting.for_camera(recipe, recordings, keep_transform=True)
        say(f"Fine-tuning {arguments.start} on {_what_it_learns_from(recipe)}.")
    else:
        recipe = adapting.with_inputs(RECIPES[arguments.recipe], arguments.inputs or IMAGE_ONLY)
        recipe = adapting.with_backbone(recipe) if arguments.backbone else recipe
        recipe = adapting.for_camera(recipe, recordings, keep_transform=False)
        recipe = adapting.with_road_head(recipe) if arguments.segment else recipe
        card = Card(
            recipe.transform, inputs=recipe.inputs, camera=camera_kind(recordings[0].manifest)
        )
    return replace(recipe, epochs=arguments.epochs or recipe.epochs), card


def _what_it_learns_from(recipe: Recipe) -> str:
    if recipe.augmentation.views:
        return "imagined views, labelled by the path and boosted in bends, as our own models are"
    return "the recorded frames and steering"


def _print_scores(model: ModelFile, card: Card, held_out: list[Recording], kind: str) -> None:
    """They are the saved file's, which also leaves it converted for drive.py."""
    print(*verdict(model.driver(card, say), held_out, kind), sep="\n")
    if len(model.blueprint.outputs) > 1:
        iou = road_iou(model.engine(output=1), card, held_out)
        if iou is not None:
            print(f"Its road marks overlap the driven corridor with an IoU of {iou:.2f}.")
    model.saliency(card)


def _train_with_progress(training: "Training", recipe: Recipe) -> "Outcome":
    bar_format = "Training {percentage:3.0f}% |{bar}| {elapsed} gone, {remaining} left"
    is_judged = recipe.closed_loop and can_judge(straight_departures(training.validation))
    started_s = time.perf_counter()
    with tqdm(
        total=training.steps, bar_format=bar_format, smoothing=0, leave=False, disable=None
    ) as bar:

        def on_epoch(epoch: "Epoch") -> None:
            left_s = (time.perf_counter() - started_s) * (recipe.epochs / max(epoch.number, 1) - 1)
            driving = f", {epoch.cost:.0f} departures" if is_judged else ""
            bar.write(
                f"Epoch {epoch.number}/{recipe.epochs}: training MSE {epoch.training_mse:.3g}, "
                f"validation MSE {epoch.validation_mse:.3g}{driving}; about {left_s:.0f} s left"
            )

        try:
            outcome = training.run(on_step=bar.update, on_epoch=on_epoch)
        except KeyboardInterrupt:
            bar.close()
            say("No epoch was finished, so nothing was written.")
            raise
    if not outcome.chosen_epoch:
        say("No epoch did as well as the model that it began with, so those weights are kept.")
    if outcome.interrupted:
        say("Stopped early; keeping the best model so far.")
    return outcome


def _history(
    arguments: argparse.Namespace,
    recipe: Recipe,
    recordings: list[Recording],
    outcome: "Outcome",
    seconds: float,
) -> dict[str, Any]:
    """Only the last part of each path is kept: model files get shared, and paths name people."""
    return {
        "autopilot": __version__,
        "recipe": arguments.recipe if arguments.start is None else f"from {arguments.start.name}",
        "settings": asdict(recipe),
        "seed": arguments.seed,
        "tracks": [{"name": Path(each.name).name, "rows": len(each)} for each in recordings],
        "epochs": [asdict(epoch) for epoch in outcome.epochs],
        "chosen_epoch": outcome.chosen_epoch,
        "interrupted": outcome.interrupted,
        "seconds": round(seconds),
    }

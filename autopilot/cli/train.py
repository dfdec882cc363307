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
from autopilot.cli.output import say
from autopilot.cli.tracks import open_tracks
from autopilot.reports.plots import loss_plot
from autopilot.simulator.scoring import closed_loop_cost
from autopilot.simulator.verdict import verdict
from model import adapting
from model.card import Card, camera_kind
from model.loading import ModelFile
from model.open_loop import road_iou
from model.recipes import RECIPES, Recipe
from model.threads import share_cores
from preprocessing.errors import InputError
from preprocessing.files import atomic_write
from preprocessing.inputs import IMAGE_ONLY
from preprocessing.recordings.recording import Recording
from preprocessing.samples.split import split_by_time

if TYPE_CHECKING:
    from model.training import Epoch, Outcome, Training


def run(arguments: argparse.Namespace) -> None:
    started_s = time.perf_counter()
    output: Path = arguments.output
    check_model_output(output)
    if arguments.recipe not in RECIPES:
        raise InputError(
            f"There is no recipe {arguments.recipe!r}; choose from {', '.join(RECIPES)}."
        )
    start = ModelFile.read(arguments.start) if arguments.start else None
    with open_tracks(arguments.tracks, for_training=True) as recordings:
        recipe, card = _plan(arguments, start, recordings)
        for recording in recordings:
            card.check_fits(recording.manifest, recording.name)
            say(f"{recording.name}: {len(recording):,} rows, {recording.driving_s:.0f} s.")
            if recording.manifest.driver == "model":
                say(f"{recording.name} is a model's driving; its mistakes will be learned too.")
        share_cores(recipe)
        # Imported only now, so that bad input is refused without waiting for TensorFlow.
        from model.saving import save_model
        from model.training import Training

        cv2.setNumThreads(1)  # The images are tiny, and the network needs the cores.
        network = start.network() if start else None
        training = Training(recordings, recipe, arguments.seed, closed_loop_cost, network)
        outcome = _train_with_progress(training, recipe)
        history = _history(arguments, recipe, recordings, outcome, time.perf_counter() - started_s)
        kept = save_model(outcome.network, replace(card, history=history), output)
        plot = output.with_name(f"{output.stem}-loss.png")
        with atomic_write(plot) as scratch:
            scratch.write_bytes(loss_plot(history["epochs"], outcome.chosen_epoch))
        print(f"Wrote {output} (epoch {outcome.chosen_epoch}) and {plot}.")
        if kept:
            print(f"The model that was there is kept as {kept}.")
        scored, kind = training.validation, "held-out"
        if recipe.random_split:  # Lone rows cannot be driven, so take stretches that it has seen.
            scored, kind = [split_by_time(each)[1] for each in recordings], "already seen"
        _print_scores(ModelFile.read(output), card, scored, kind)
    following = f"python drive.py {output}" if card.camera == "simulator" else "autopilot evaluate"
    print(f"That took {time.perf_counter() - started_s:.0f} s. Next: {following}")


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
    else:
        recipe = adapting.with_inputs(RECIPES[arguments.recipe], arguments.inputs or IMAGE_ONLY)
        recipe = adapting.with_backbone(recipe) if arguments.backbone else recipe
        recipe = adapting.for_camera(recipe, recordings, keep_transform=False)
        recipe = adapting.with_road_head(recipe) if arguments.segment else recipe
        card = Card(
            recipe.transform, inputs=recipe.inputs, camera=camera_kind(recordings[0].manifest)
        )
    return replace(recipe, epochs=arguments.epochs or recipe.epochs), card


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
    started_s = time.perf_counter()
    with tqdm(
        total=training.steps, bar_format=bar_format, smoothing=0, leave=False, disable=None
    ) as bar:

        def on_epoch(epoch: "Epoch") -> None:
            left_s = (time.perf_counter() - started_s) * (recipe.epochs / max(epoch.number, 1) - 1)
            driving = f", {epoch.cost:.0f} departures" if recipe.closed_loop else ""
            bar.write(
                f"Epoch {epoch.number}/{recipe.epochs}: training MSE {epoch.training_mse:.3g}, "
                f"validation MSE {epoch.validation_mse:.3g}{driving}; about {left_s:.0f} s left"
            )

        outcome = training.run(on_step=bar.update, on_epoch=on_epoch)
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

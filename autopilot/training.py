"""Trains a model: ours, a published recipe's, or the user's own network."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from autopilot import __version__
from autopilot.drivers import as_model
from autopilot.evaluation.checkpoint_test import CheckpointTest
from autopilot.evaluation.open_loop import open_loop_score
from autopilot.evaluation.scoring import can_judge, straight_departures
from autopilot.evaluation.verdict import judge_of
from autopilot.lapping import brief_verdict
from autopilot.messages import say
from autopilot.model import adapting
from autopilot.model.files.card import Card
from autopilot.model.options import Options
from autopilot.model.policy import ROAD_AHEAD, NetworkPolicy, Policy
from autopilot.model.recipes import Recipe
from autopilot.model.training.threads import share_cores
from autopilot.model.training.validation import Validation
from autopilot.model.user_code import BUILT_IN, Source, running
from autopilot.models import Model
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.frames import opencv_on_one_thread
from autopilot.preprocessing.geometry.lanes import describe_lane
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.augmentation import Circuits
from autopilot.tracks import AnyPath, Tracks, open_tracks
from autopilot.training_data import TrainingData

if TYPE_CHECKING:
    from autopilot.model.training.loop import Epoch, Outcome

Network = Callable[..., Any] | AnyPath


@opencv_on_one_thread()
def train(
    tracks: Tracks,
    network: Network | None = None,
    *,
    epochs: int | None = None,
    seed: int = 0,
    crop: tuple[int | None, int | None] | None = None,
    size: tuple[int, int] | None = None,
    colour: str | None = None,
    scaling: str | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    steps: int | None = None,
    optimiser: str | None = None,
    without: str | Sequence[str] = (),
    recipe: str = "default",
    start: Model | AnyPath | None = None,
    inputs: Sequence[str] | None = None,
    backbone: str | None = None,
    segment: bool = False,
    lap: bool = True,
) -> Model:
    """Train a network to steer. Interrupting it keeps the best epoch so far.

    Args:
        tracks: One or several: names, paths, "practice", or what `read` returned.
        network: A function that takes (height, width, channels) and returns any Keras model with
            one output. Or such a model, or "model.py:function", or "pilotnet". Default: ours.
        epochs: Default: 5.
        seed: One seed gives one model on one machine.
        crop: The frame's rows to keep. Default: (38, 134).
        size: Width and height of the network's input. Default: the first of (80, 32), (200, 66)
            and the whole frame that the network can take.
        colour: "rgb" (the default), "yuv", "hsv", "gray" and others.
        scaling: "log" (the default), "local-contrast", "standardise", "unit" (x / 255), "half",
            "signed" or "none", which is the default for a network that scales the pixels itself.
        learning_rate: At its peak. Default: 0.006, or 0.0015 with Adam.
        batch_size: Default: 64.
        steps: In an epoch. Default: 600, or 400 for large inputs.
        optimiser: "muon" (the default) or "adam".
        without: Parts of the recipe to turn off: "circuits" (which leaves the recordings alone),
            "mistakes", "balancing", "side-cameras", "flip", "viewpoints", "smear", "colour",
            "shadows", "lens", "gain", "steadiness", or "all".
        recipe: "default", "large" (a wider network, which takes many times as long), or a
            published one: "nvidia", "baseline", "normalized", "side-cameras".
        start: A model, or its path, to fine-tune a copy of.
        inputs: Any of "image", "speed", "throttle", "brake" and "lidar".
        backbone: "resnet18" starts our network from ImageNet's weights.
        segment: Whether our network also learns to mark the road ahead.
        lap: Whether its `verdict` includes a lap of the lake and of the jungle.

    Returns:
        The model, at the epoch that drove best on held-out rows. Nothing is written until you
        call its `save`.
    """
    started_s = time.perf_counter()
    options = Options(
        recipe, inputs, backbone, segment, crop, size, colour, scaling,
        epochs, steps, batch_size, learning_rate, optimiser, without,
    )  # fmt: skip
    if network is not None and (start or options.changes_network):
        raise InputError("--network cannot go with --from, --backbone or --segment.")
    is_file = isinstance(network, str | os.PathLike) and network != BUILT_IN
    source = Source.of(str(network)) if is_file else None
    first = None if start is None else as_model(start, say)
    recordings = open_tracks(tracks, for_training=True)
    plan, card = _plan(options, first, recordings)
    if network is None:
        share_cores(plan)
    # Imported only now, so that bad input is refused without waiting for TensorFlow.
    from autopilot.model.files.saving import stored
    from autopilot.model.runtime.backend import keras

    keras.utils.set_random_seed(seed)
    with ExitStack() as stack:
        if network is None:
            learner = _our_network(plan := options.tuned(plan), first)
        else:
            build = stack.enter_context(running(source)) if source else network
            learner, plan, card = _own_network(build, plan, card, options)
        data = stack.enter_context(closing(TrainingData(recordings, plan, seed)))
        if plan.augmentation.circuits:
            say(_what_is_mixed_in(plan.augmentation.circuits, data.lane))
        straight = straight_departures(data.validation) if plan.closed_loop else None
        outcome = _fit(learner, data, plan, straight, start_competes=first is not None)
    own_name = str(source) if source else _name_of(network)
    history = history_of(recordings, plan, seed) | {
        "recipe": f"from {Path(first.name).name}" if first else recipe,
        **({"network": own_name} if own_name else {}),
        **asdict(outcome),
        "straight_departures": straight,
        **({"circuits": data.generated.circuit_count, "lane": data.lane} if data.generated else {}),
        "seconds": round(time.perf_counter() - started_s),
    }
    card = replace(card, history=history)
    judge = judging(judge_of(recordings, data.validation, plan), lap=lap)
    return Model(own_name or recipe, stored(learner, card), card, learner, judge)


def judging(
    on_held_out: Callable[[Policy], list[str]], *, lap: bool = True
) -> Callable[[Model], list[str]]:
    """The circuits give only a verdict: no epoch is ever chosen by them."""
    return lambda model: on_held_out(model.policy) + (brief_verdict(model) if lap else [])


def history_of(recordings: Sequence[Recording], recipe: Recipe, seed: int) -> dict[str, Any]:
    """Only the last part of each path is kept: model files get shared, and paths name people."""
    tracks = [{"name": Path(each.name).name, "rows": len(each)} for each in recordings]
    return {"autopilot": __version__, "settings": asdict(recipe), "seed": seed, "tracks": tracks}


def _name_of(network: Network | None) -> str | None:
    if network is None or isinstance(network, str):
        return network
    return str(getattr(network, "__name__", None) or getattr(network, "name", "network"))


def _plan(
    options: Options, first: Model | None, recordings: Sequence[Recording]
) -> tuple[Recipe, Card]:
    if first:
        card = first.card
        recipe = options.for_fine_tuning(card, recordings, first.file.outline.further_outputs)
        say(f"Fine-tuning {first.name} on {_what_it_learns_from(options.tuned(recipe))}.")
    else:
        recipe = options.for_new_network(recordings)
        card = Card.for_frames_of(recordings[0].manifest, recipe.transform, recipe.inputs)
    for recording in recordings:
        card.check_fits(recording.manifest, recording.name)
        duration = f", {recording.driving_s:.0f} s" if recording.on_path.all() else ""
        say(f"{recording.name}: {len(recording):,} rows{duration}.")
        if recording.manifest.driver == "model":
            say(f"{recording.name} is a model's driving; its mistakes will be learned too.")
    return recipe, card


def _what_it_learns_from(recipe: Recipe) -> str:
    if recipe.augmentation.viewpoints:
        circuits = ", and on generated circuits" if recipe.augmentation.circuits else ""
        return f"synthesised viewpoints, labelled by the driver's path{circuits}"
    return "the recorded frames and steering"


def _what_is_mixed_in(circuits: Circuits, lane: str) -> str:
    return (
        f"{circuits.share:.0%} of each batch is views of generated circuits, labelled to keep to "
        f"{describe_lane(lane)}, as the recording does. `--without circuits` trains on the "
        "recording alone."
    )


def _our_network(recipe: Recipe, first: Model | None) -> Any:
    from autopilot.model.networks import build_network, without_road_ahead

    if first is None:
        return build_network(recipe)
    loses_it = ROAD_AHEAD in first.file.outline.further_outputs and not recipe.looks_ahead
    return without_road_ahead(first.file.network()) if loses_it else first.file.network()


def _own_network(
    build: Any, recipe: Recipe, card: Card, options: Options
) -> tuple[Any, Recipe, Card]:
    from autopilot.model.files.saving import check_storable
    from autopilot.model.networks import pilotnet
    from autopilot.model.own_network import build_own, check_ends, unseen_rows

    network, transform = build_own(
        pilotnet if build == BUILT_IN else build, recipe.transform, options
    )
    check_ends(network, recipe.inputs)
    check_storable(network, card := replace(card, transform=transform))
    say(f"The network has {network.count_params():,} weights, and gets {transform.describe()}.")
    recipe = adapting.with_transform(adapting.for_own_network(recipe), transform)
    recipe = replace(recipe, unseen_rows=unseen_rows(network, transform))
    return network, options.tuned(recipe), card


def _fit(
    network: Any, data: TrainingData, recipe: Recipe, straight: int | None, *, start_competes: bool
) -> "Outcome":
    from autopilot.model.training.loop import Training

    test = CheckpointTest(data.validation, data.lane if data.generated else None)

    def validate(policy: NetworkPolicy) -> Validation:
        data.learn_from_mistakes_of(policy)
        if recipe.closed_loop:
            return test(policy)
        return Validation(open_loop_score(policy, data.validation).mse)

    training = Training(
        network, data.batches, data.makers, recipe, data.steps_per_epoch, validate, start_competes
    )
    started_s = time.perf_counter()
    with tqdm(
        total=data.steps_per_epoch * recipe.epochs,
        bar_format="Training {percentage:3.0f}% |{bar}| {elapsed} gone, {remaining} left",
        smoothing=0,
        leave=False,
        disable=None,
    ) as bar:

        def on_epoch(epoch: "Epoch") -> None:
            left_s = (time.perf_counter() - started_s) * (recipe.epochs / epoch.number - 1)
            driving = ""
            if epoch.offset_m is not None and (data.generated or can_judge(straight or 0)):
                driving = f", {epoch.departures} departures, {epoch.offset_m:.2f} m off line"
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

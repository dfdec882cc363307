"""The tables and figures that a report on a model needs, each as a file of its own."""

import itertools
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from autopilot.drivers import as_model
from autopilot.evaluation.open_loop import recorded_and_steered, usable_places
from autopilot.inspecting import sample_batches
from autopilot.messages import say
from autopilot.model import adapting
from autopilot.model.files.card import EPOCH_SCORES
from autopilot.model.layer_table import layer_rows
from autopilot.models import Model
from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.files import atomic_folder
from autopilot.preprocessing.frames import opencv_on_one_thread
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.geometry.lanes import LANES
from autopilot.preprocessing.outputs import outside_recordings, unused_folder
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.samples.batch import Batch
from autopilot.reports import plots
from autopilot.reports.inspection import telling_rows
from autopilot.reports.overlay import full_contrast
from autopilot.reports.sheets import sheet
from autopilot.reports.table_files import as_csv, as_markdown
from autopilot.tracks import AnyPath, Tracks, open_tracks, paths_of
from autopilot.worlds.circuits.generated_views import GeneratedViews

_AUGMENTED_FRAMES = 20
_MOST_PREDICTED_ROWS = 3000

Files = Iterator[tuple[str, bytes]]


@opencv_on_one_thread()
def write_up(model: Model | AnyPath, tracks: Tracks, folder: AnyPath | None = None) -> list[Path]:
    """Write the layer table, the curves by epoch, the steering histogram, sample and augmented
    frames, and predicted against recorded steering.

    Args:
        model: A Model, or a file's path.
        tracks: The recordings to show; usually those that it was trained on.
        folder: A new or empty one. Default: write-up, or write-up.1 and so on if that is taken.

    Returns:
        The files written.
    """
    model = as_model(model, say)
    usual = outside_recordings(Path("write-up"), paths_of(tracks))
    target, paths = Path(folder) if folder else unused_folder(usual), []
    with atomic_folder(target) as scratch:
        recordings = open_tracks(tracks, for_training=True)
        for recording in recordings:
            model.card.check_fits(recording.manifest, recording.name, model.name)
        parts = (
            _layers(model),
            _epochs(model),
            _data(model, recordings),
            _steering(model, recordings),
        )
        for name, content in itertools.chain(*parts):
            (scratch / name).write_bytes(content)
            paths.append(target / name)
    return paths


def _layers(model: Model) -> Files:
    rows = layer_rows(model.file.network())
    yield "layers.md", as_markdown(rows)
    yield "layers.csv", as_csv(rows)


def _epochs(model: Model) -> Files:
    if not (epochs := model.card.epochs):
        say(f"{model.name} was not trained here, so it has no curves by epoch.")
        return
    rows = (list(epoch.values()) for epoch in epochs)
    yield "epochs.csv", as_csv([("epoch", *EPOCH_SCORES[1:]), *rows])
    yield "loss.png", plots.loss_plot(model.card)
    if epochs[0]["departures"] is None:
        say(f"{model.name} did not drive after each epoch, so it has no departures by epoch.")
    else:
        yield "departures.png", plots.departures_plot(model.card)


def _batches_behind(model: Model, recordings: Sequence[Recording]) -> list[Batch]:
    recipe, lane = adapting.recipe_behind(model.card, recordings), str(model.history.get("lane"))
    if recipe is None:
        say(f"{model.name} does not say how its frames were augmented, so none are shown.")
        return []
    if lane not in LANES:  # It learned from no circuit.
        return sample_batches(recordings, recipe)
    with ThreadPoolExecutor() as builders:
        generated = GeneratedViews(recipe.transform, lane, np.random.default_rng(0), builders)
        return sample_batches(recordings, recipe, generated)


def _data(model: Model, recordings: Sequence[Recording]) -> Files:
    batches = _batches_behind(model, recordings)
    recorded = np.concatenate([each.steering[each.usable] for each in recordings])
    trained_on = np.concatenate([batch.steering for batch in batches]) if batches else None
    yield "steering-histogram.png", plots.steering_histogram(recorded, trained_on, on_white=True)
    yield "sample-frames.png", sheet(list(_samples(model, recordings[0])), columns=4)
    for batch in batches[:1]:
        shown = np.linspace(0, len(batch.images) - 1, _AUGMENTED_FRAMES, dtype=int)
        pictures = [
            (full_contrast(batch.images[n]), f"label {batch.steering[n]:+.2f}") for n in shown
        ]
        yield "augmented-frames.png", sheet(pictures, columns=4)


def _samples(model: Model, recording: Recording) -> Iterator[tuple[Pixels, str]]:
    for row in telling_rows(recording):
        centre = recording.frame(row)
        for side in (Side.LEFT, Side.CENTER, Side.RIGHT):
            if side is Side.CENTER:
                yield (
                    centre,
                    f"row {recording.log_row[row]}, steering {recording.steering[row]:+.2f}",
                )
            elif recording.has_camera[row, side]:
                yield recording.frame(row, side), f"{side.name.lower()} camera"
            else:
                yield np.full_like(centre, 255), ""
        yield full_contrast(model.transform(centre)), "the network's input"


def _steering(model: Model, recordings: Sequence[Recording]) -> Files:
    """A long recording gives its first minutes, which is as much as a plot can show."""
    places = usable_places(recordings, _MOST_PREDICTED_ROWS // len(recordings) + 1)
    recorded, predicted = recorded_and_steered(model.policy, places)
    yield "predicted-steering.png", plots.predicted_against_recorded(recorded, predicted)
    rows = (
        (Path(each.name).name, int(each.log_row[row]), *(round(float(n), 4) for n in steering))
        for (each, row), *steering in zip(places, recorded, predicted, strict=True)
    )
    yield "predicted-steering.csv", as_csv([("track", "row", "recorded", "predicted"), *rows])

"""Default training from a cold start, beside the published 70-epoch run.

Usage: python -m benchmarks.training TRACK SHARP_TURNS [PUBLISHED_EPOCHS]

The published run is timed for two epochs unless told, and the quicker one stands for the rest.
"""

import sys
import tempfile
from pathlib import Path

from autopilot.model.files.loading import ModelFile
from benchmarks.measuring import run_command

_PUBLISHED_EPOCHS = 70


def main(track: str, sharp_turns: str, epochs: str = "2") -> None:
    tracks = Path(track).resolve(), Path(sharp_turns).resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours = run_command("train", "--tracks", tracks[0], "--no-lap", cwd=folder)
        options = "--recipe", "side-cameras", "--epochs", epochs, "-o", "published.h5"
        theirs = run_command("train", "--tracks", *tracks, *options, "--no-lap", cwd=folder)
        card = ModelFile.read(folder / "published.h5").card
    assert card
    epoch_s = min(epoch["seconds"] for epoch in card.history["epochs"])
    whole_s = theirs.seconds + (_PUBLISHED_EPOCHS - int(epochs)) * epoch_s
    print(f"default: {ours.seconds:.0f} s, {ours.peak_mb:.0f} MB")
    print(
        f"published: {epoch_s:.1f} s an epoch, so {whole_s / 60:.0f} min; {theirs.peak_mb:.0f} MB"
    )
    print(f"ratio: {whole_s / ours.seconds:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])

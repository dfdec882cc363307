"""Opens the tracks named on a command line, making `practice` on the spot."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from autopilot.driving.pilot import Cruise
from autopilot.messages import say
from autopilot.preprocessing.recordings.locate import RECORDINGS
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.worlds.practice.demonstrator import record_laps
from autopilot.worlds.practice.looks import LOOKS
from autopilot.worlds.practice.world import World

PRACTICE = "practice"
# Training and scoring get different circuits, and neither gets the one that --practice drives.
_FIRST_TRAINING_SEED, _FIRST_SCORING_SEED = 100, 200
_SKIPS_SHOWN = 5


def is_practice(track: str) -> bool:
    return track == PRACTICE and not (Path(track).exists() or (RECORDINGS / track).exists())


@contextmanager
def open_tracks(
    tracks: Sequence[str], rows: slice = slice(None), *, for_training: bool = False
) -> Iterator[list[Recording]]:
    with ExitStack() as cleanup:
        recordings = []
        for track in dict.fromkeys(tracks):
            source: str | Path = track
            if is_practice(track):
                source = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
                _record_practice(source, for_training=for_training)
            recordings.append(replace(read_recording(source, rows), name=track))
            _report_reading(recordings[-1])
        yield recordings


def _record_practice(folder: Path, *, for_training: bool) -> None:
    say("Recording a lap of the practice track in each look.")
    first_seed = _FIRST_TRAINING_SEED if for_training else _FIRST_SCORING_SEED
    for seed, look in enumerate(LOOKS, start=first_seed):
        record_laps(World(seed, look, Cruise().speed_mps), folder, 1, seed, recoveries=for_training)


def _report_reading(recording: Recording) -> None:
    for finding in recording.findings:
        say(f"{recording.name}: {finding.what}")
    for what, skips in (
        ("rows", recording.skipped),
        ("side images", recording.skipped_side_images),
    ):
        if skips:
            say(f"{recording.name}: skipped {len(skips)} of its {what}.")
            for line, reason in skips[:_SKIPS_SHOWN]:
                say(f"  line {line}: {reason}")
            if len(skips) > _SKIPS_SHOWN:
                say("  `autopilot inspect --json` lists them all.")

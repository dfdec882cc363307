"""Files as each release wrote them. They are never rewritten; a new format adds a folder."""

from pathlib import Path

import pytest

from autopilot.model.files.loading import ModelFile
from autopilot.preprocessing.recordings.reader import read_recording

VERSION_1 = Path(__file__).parent / "version-1"


def test_a_version_1_recording_reads_whole():
    run = read_recording(VERSION_1 / "run")
    assert (run.manifest.driver, run.camera.height_m, run.skipped) == ("model", 1.36, ())
    columns = run.time_s - 1.7e9, run.steering, run.throttle, run.brake, run.speed_mps
    expected = [0, 0.125], [0.25, -0.125], [0.5, 0], [0, 0.75], [8.9408, 8.9408]
    assert [list(each) for each in columns] == [pytest.approx(each) for each in expected]


def test_a_version_1_model_steers_as_it_did():
    model, run = ModelFile.read(VERSION_1 / "model.h5"), read_recording(VERSION_1 / "run")
    card = model.card
    assert (card.speed_mph, card.inputs, card.history) == (12, ("image", "speed"), {"seed": 3})
    policy = model.policy(card, pytest.fail)
    steering = [policy.predict(run.frame(row), run.readings(row)).steering for row in (0, 1)]
    assert steering == pytest.approx([-0.1467, -0.3164], abs=0.002)

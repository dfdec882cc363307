import math

import numpy as np
import pytest

import autopilot
from autopilot.lapping import brief_verdict
from autopilot.model.networks import without_road_ahead
from autopilot.preprocessing.errors import InputError
from tests.support.networks import save_model


def test_a_function_drives_as_its_model_does_and_weather_can_be_a_function(shipped, tmp_path):
    def blindfold(frame):
        frame[:] = 0
        return frame

    save_model(without_road_ahead(shipped.file.network()), shipped.card, tmp_path / "m.h5")
    steering_only = autopilot.load(tmp_path / "m.h5")
    laps = autopilot.lap([steering_only, shipped.steer], 0, speed_mph=30, perturb=[None, blindfold])
    assert [(lap.perturb, lap.departures > 3) for lap in laps] == [
        ("none", False),
        ("blindfold", True),
    ] * 2
    assert laps[0].mean_offset_m == laps[2].mean_offset_m
    assert laps[1].departed_at == laps[3].departed_at


def test_a_car_that_gets_nowhere_ends_the_lap_and_says_why():
    (lap,) = autopilot.lap(lambda frame: math.nan, 0)
    assert lap.lap_s is None
    assert "stopped after 0 m" in lap.describe()
    assert "steering is nan" in lap.describe()


def test_weather_must_return_a_frame(shipped):
    with pytest.raises(InputError, match=r"uint8 of shape \(160, 320, 3\), not float64"):
        autopilot.lap(shipped, 0, perturb=lambda frame: frame * np.float64(0.5))


def test_a_verdict_that_runs_out_of_time_claims_only_what_was_driven(shipped, monkeypatch):
    monkeypatch.setattr("autopilot.lapping._BRIEFLY_S", 0)
    verdict, advice = brief_verdict(shipped)
    assert "Lake: in the first 0 m of 1,135, it kept to the road." in verdict
    assert "autopilot lap" in advice

"""What generated circuits add to a recording."""

import copy
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from autopilot import train
from autopilot.evaluation.checkpoint_test import CheckpointTest
from autopilot.model.ablation import without
from autopilot.model.recipes import RECIPES
from autopilot.preprocessing.frames import encode_frame
from autopilot.preprocessing.geometry.road_ahead import RoadAhead
from autopilot.preprocessing.recordings.log_numbers import Controls
from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.preprocessing.recordings.writer import RecordingWriter
from autopilot.training_data import TrainingData
from autopilot.worlds.circuits.circuit import open_circuit
from autopilot.worlds.circuits.generated_views import GeneratedViews
from autopilot.worlds.circuits.placing import Place, pose_at
from autopilot.worlds.circuits.survey import Survey
from autopilot.worlds.circuits.truth import road_ahead
from tests.support.data import START_MS

DEFAULT = RECIPES["default"]


@pytest.fixture(scope="module")
def keeping_right(tmp_path_factory):
    folder, circuit = tmp_path_factory.mktemp("right"), open_circuit(1, "jungle")
    with closing(RecordingWriter(folder, Manifest())) as writer:
        for row in range(250):
            place = Place(row * 0.9, 2.6)
            steering = road_ahead(circuit.road, [place]).steering("right").item()
            frame, _ = circuit.renderer.render(pose_at(circuit.road, place))
            writer.write(START_MS + 100 * row, [encode_frame(frame)], Controls(steering, 1, 0, 20))
    return read_recording(folder)


def test_the_lane_that_a_recording_keeps_is_seen_in_its_frames(lap, keeping_right):
    assert (read_recording(lap).lane, keeping_right.lane) == ("centre", "right")


def test_circuits_are_labelled_for_the_recordings_lane(keeping_right):
    with closing(TrainingData([keeping_right], DEFAULT, 0)) as data:
        batch = data.batches.order(64)()
    recorded, roads = RoadAhead(batch.road_ahead[:16]), RoadAhead(batch.road_ahead[16:])
    assert 2 < recorded.offset_m.mean() < 3
    assert (len(batch.rows), len(roads.values)) == (16, 48)
    assert batch.twins.other[14:18].tolist() == [15, 14, 16, 17]
    assert batch.steering[16:] == pytest.approx(roads.steering("right"), abs=1e-6)
    assert batch.steering[16:].mean() > roads.steering("centre").mean() + 0.2


def test_the_shipped_model_reads_generated_views_as_they_are_labelled(shipped):
    """Flipped or not: a label with the wrong sign would show here."""
    with ThreadPoolExecutor() as builders:
        views = GeneratedViews(DEFAULT.transform, "centre", np.random.default_rng(5), builders)
        batch = views.order(200, np.random.default_rng(0))()
    run = shipped.policy.run
    steering, roads = zip(
        *(run(DEFAULT.transform.finish(each)) for each in batch.images), strict=True
    )
    assert np.corrcoef(np.ravel(steering), batch.steering)[0, 1] > 0.8
    for value in (0, 3):  # The offset, and the first bend.
        assert np.corrcoef(np.array(roads)[:, value], batch.road_ahead[:, value])[0, 1] > 0.7


def test_views_come_from_where_the_driver_takes_the_car():
    def headings_rad(steering):
        survey = Survey(open_circuit(0), DEFAULT.transform, np.random.default_rng(0))
        return survey.views("centre", lambda _: steering)[1].heading_rad

    assert headings_rad(0.3).mean() > 0.05 > -0.05 > headings_rad(-0.3).mean()


@pytest.mark.parametrize(("parts", "learns_from_them"), [([], True), (["mistakes"], False)])
def test_the_network_drives_to_later_views(lap, shipped, parts, learns_from_them):
    with closing(TrainingData([read_recording(lap)], without(DEFAULT, parts), 0)) as data:
        data.learn_from_mistakes_of(shipped.policy)
        assert (data.generated.new_driver() is not None) == learns_from_them


def test_batches_do_not_depend_on_how_many_cores_make_them(lap, monkeypatch):
    def last_batch(cores):
        monkeypatch.setattr("os.cpu_count", lambda: cores)
        with closing(TrainingData([read_recording(lap)], DEFAULT, 0)) as data:
            orders = [data.batches.order(64) for _ in range(50)]
            return data.makers.submit(orders[-1]).result().images

    assert np.array_equal(last_batch(1), last_batch(8))


class Timid:
    def __init__(self, run):
        self.run = run

    def __copy__(self):
        return Timid(copy.copy(self.run))

    def __call__(self, image):
        return [self.run(image)[0].clip(-0.25, 0.25)]


def test_the_checkpoint_test_fails_a_driver_that_the_held_out_rows_would_pass(lap, shipped):
    policy = shipped.policy
    timid = replace(policy, run=Timid(policy.run))
    rows = [read_recording(lap, slice(60))]
    assert CheckpointTest(rows, None)(timid).departures == 0
    test = CheckpointTest(rows, "centre")
    assert not test(timid).rivals(test(policy).cost)


def test_on_the_recording_alone_nothing_is_mixed_in_and_no_road_ahead_is_claimed(
    lap, capsys, shipped
):
    model = train(lap, start=shipped, without="circuits", steps=2, lap=False)
    assert "generated circuits" not in capsys.readouterr().err
    assert "circuits" not in model.history
    assert model.network.output_shape == (None, 1)

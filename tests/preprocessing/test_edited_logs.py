"""Logs as tutorials' scripts leave them: mirrored, renamed, shuffled and thinned out."""

import numpy as np
import pytest

from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.frames import encode_frame
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.recordings.reader import read_recording
from autopilot.preprocessing.samples.paths import PathsAhead
from tests.support.commands import SHIPPED_MODEL, autopilot, json_lines


@pytest.fixture(scope="module")
def original(lap):
    return read_recording(lap, slice(100, 300))


def shuffled(entries):
    return [entries[n] for n in np.random.default_rng(0).permutation(len(entries))]


def as_recorded(original):
    """Each entry is a row of the original, a pattern for its names, and whether it is mirrored."""
    return [(row, "IMG/{name}.jpg", False) for row in range(len(original))]


def with_mirrors(original, pattern):
    return [each for entry in as_recorded(original) for each in (entry, (entry[0], pattern, True))]


def renamed(entries):
    return [(row, f"IMG/{{side}}_{n:05}.jpg", flip) for n, (row, _, flip) in enumerate(entries)]


def rewrite(folder, original, entries):
    lines = []
    for row, pattern, is_mirrored in entries:
        names = []
        for side in Side:
            name = original.images[row, side].removeprefix("IMG/").removesuffix(".jpg")
            names.append(pattern.format(name=name, side=side.name.lower(), stamp=name[-23:]))
            (path := folder / names[-1]).parent.mkdir(exist_ok=True)
            if not path.exists():
                mirror = is_mirrored and encode_frame(original.frame(row, side)[:, ::-1])
                path.write_bytes(mirror or original.jpeg(row, side))
        steering = original.steering[row] * (-1 if is_mirrored else 1)
        mph = original.speed_mps[row] / MPS_PER_MPH
        lines.append(f"{','.join(names)},{steering},{original.throttle[row]},0,{mph}")
    (folder / "driving_log.csv").write_text("\n".join(lines))
    return read_recording(folder)


def labels(recording):
    paths = PathsAhead.of(recording)
    return paths.steering[paths.known]


def assert_has_the_path_of(original, recording):
    """Where the picture jumps, a cut is suspected, and the rows before it go unused."""
    true, found = PathsAhead.of(original), PathsAhead.of(recording)
    assert found.known.mean() > 0.85
    assert found.steering[found.known] == pytest.approx(true.steering[found.known], abs=0.01)


def kinds(recording):
    return [each.kind for each in recording.findings]


@pytest.mark.parametrize("order", [list, shuffled, lambda rows: rows[::2] + rows[1::2]])
@pytest.mark.parametrize(
    "pattern",
    ["IMG/flipped_{name}.jpg", "IMG/{name}_1.jpg", "IMG/{side[0]}{stamp}.jpg", "f/{name}.jpg"],
)
def test_mirrored_copies_are_dropped_and_the_labels_are_the_originals(
    original, tmp_path, order, pattern
):
    recording = rewrite(tmp_path, original, order(with_mirrors(original, pattern)))
    assert labels(recording) == pytest.approx(labels(original))
    assert kinds(recording) == ["copies"]


def test_a_mirror_whose_original_is_not_in_the_log_is_dropped_too(original, tmp_path):
    entries = with_mirrors(original, "IMG/{name}_flip.jpg")
    recording = rewrite(tmp_path, original, entries[:100] + entries[101:])
    assert np.array_equal(recording.steering, np.delete(original.steering, 50))


def test_one_image_listed_with_both_signs_needs_its_order(original, tmp_path):
    entries = with_mirrors(original, "IMG/{name}.jpg")
    assert labels(rewrite(tmp_path, original, entries)) == pytest.approx(labels(original))
    with pytest.raises(InputError, match=r"ambiguous.*shuffled"):
        rewrite(tmp_path, original, shuffled(entries))


@pytest.mark.parametrize("order", [list, shuffled])
def test_renamed_frames_are_put_in_order_by_their_numbers(original, tmp_path, order):
    recording = rewrite(tmp_path, original, order(renamed(as_recorded(original))))
    assert_has_the_path_of(original, recording)
    assert kinds(recording) == ["renamed"]


def test_names_in_no_order_leave_that_of_the_log(original, tmp_path):
    recording = rewrite(tmp_path, original, sorted(renamed(shuffled(as_recorded(original)))))
    assert_has_the_path_of(original, recording)


def test_no_path_is_drawn_across_a_cut_between_renamed_clips(original, tmp_path):
    entries = as_recorded(original)
    recording = rewrite(tmp_path, original, renamed(entries[:40] + entries[120:]))
    assert recording.stretches[0] == range(40)


SPOILERS = {
    "shuffled, then renamed": lambda o: renamed(shuffled(as_recorded(o))),
    "sorted, then renamed": lambda o: renamed([as_recorded(o)[n] for n in o.steering.argsort()]),
    "thinned out": lambda o: sorted(shuffled(as_recorded(o))[:120]),
    "every tenth row": lambda o: as_recorded(o)[::10],
    "some mirrored in place": lambda o: with_mirrors(o, "IMG/m_{name}.jpg")[::3],
}


@pytest.mark.parametrize("spoiler", SPOILERS)
def test_rows_that_form_no_path_get_the_recorded_steering(original, tmp_path, capsys, spoiler):
    recording = rewrite(tmp_path, original, SPOILERS[spoiler](original))
    assert labels(recording) == pytest.approx(recording.steering, abs=1e-6)
    assert autopilot("evaluate", SHIPPED_MODEL, "--tracks", tmp_path) == 1
    said = capsys.readouterr().err
    assert "labelled with the recorded steering" in said
    assert "do not form a path" in said


def test_side_cameras_that_mirroring_has_exchanged_are_not_used(original, tmp_path):
    recording = rewrite(tmp_path, original, renamed(with_mirrors(original, "")))
    assert kinds(recording) == ["no-path", "exchanged-sides"]
    assert not recording.has_camera[:, 1:].any()
    assert labels(recording) == pytest.approx(recording.steering, abs=1e-6)


def test_a_drive_with_loose_rows_after_it_keeps_its_path(original, tmp_path, capsys):
    entries = as_recorded(original)
    recording = rewrite(tmp_path, original, entries[:100] + renamed(shuffled(entries[100:])))
    assert recording.stretches == [range(100)]
    assert labels(recording)[-100:] == pytest.approx(recording.steering[100:], abs=1e-6)
    assert autopilot("evaluate", SHIPPED_MODEL, "--tracks", tmp_path, "--json") == 0
    assert json_lines(capsys)[0]["seconds"] == pytest.approx(9.9)

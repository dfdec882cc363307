"""Puts a log's rows in the order in which they were driven, and tells whether they form a path.

Labels and replay follow the dead-reckoned path, which is right only if each row leads to the next.
"""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from autopilot.preprocessing.arrays import Flags, Floats, Indices
from autopilot.preprocessing.geometry.camera import Side
from autopilot.preprocessing.recordings.findings import Finding
from autopilot.preprocessing.recordings.frame_names import number_from_name
from autopilot.preprocessing.recordings.manifest import Manifest
from autopilot.preprocessing.recordings.recording import LONGEST_STEP_S, Recording

_USUAL_STEP_S = 0.1
# In public recordings, 98% of neighbouring frames differ by less than this share of what two
# random ones do. At most 38% of a frame and its neighbour's mirror image do.
_ALIKE, _LEAST_SHARE_ALIKE = 0.7, 0.9
_SUDDEN = 1.7
_ROUGHEST_STEERING = 0.8  # From row to row, against two random rows. People stay under 0.4.
# Up to 5% of a real log's steps are about twice their neighbour or more, but seldom exactly so.
_SKIPPING_STEP, _MOST_SHARE_SKIPPING, _MOST_SHARE_EXACT, _EXACT = 1.85, 0.15, 0.08, 0.1
_FEWEST_ROWS_TO_JUDGE = 20
_THUMBNAIL_SIZE = (20, 10)
_THINNED = "are what is left of a drive from which many were taken out"
_INSTEAD = "They are labelled with the recorded steering, and cannot be replayed."
_USE_THE_ORIGINAL = "Use the log that the simulator wrote, if you still have it."


class _Order(NamedTuple):
    rows: Indices
    time_s: Floats
    problem: str | None = None  # Why these rows form no path.


def is_shuffled(times: ArrayLike) -> bool:
    """Joined logs step back in time now and then. Shuffled or sorted ones do so all along."""
    steps = np.diff(times)
    return bool(np.count_nonzero(steps < 0) > max(len(steps) / 10, 2))


def in_driving_order(recording: Recording, *, is_edited: bool) -> Recording:
    """Sets `on_path` and the times that are NaN, with a finding if rows are not as recorded."""
    time_s = recording.time_s
    stamped, renamed = np.flatnonzero(~np.isnan(time_s)), np.flatnonzero(np.isnan(time_s))
    orders, findings = [], []
    if len(stamped):
        orders.append(_by_stamp(recording, stamped, is_edited=is_edited))
    if len(renamed):
        orders.append(_by_sight(recording, renamed))
        if not orders[-1].problem:
            what = (
                f"Renamed: {len(renamed):,} frames have lost their time stamps. They follow on "
                f"from each other, so they are labelled by their path, at {_USUAL_STEP_S} s a row."
            )
            findings.append(Finding("renamed", what, _USE_THE_ORIGINAL))
    for order in orders:
        if order.problem:
            what = f"No path: {len(order.rows):,} rows {order.problem}. {_INSTEAD}"
            findings.append(Finding("no-path", what, _USE_THE_ORIGINAL))
    return replace(
        recording.take(np.concatenate([order.rows for order in orders])),
        time_s=np.concatenate([order.time_s for order in orders]),
        on_path=np.concatenate([np.full(len(each.rows), not each.problem) for each in orders]),
        findings=(*recording.findings, *findings),
    )


def _by_stamp(recording: Recording, rows: Indices, *, is_edited: bool) -> _Order:
    time_s = recording.time_s
    if is_shuffled(time_s[rows]):
        rows = rows[np.argsort(time_s[rows], kind="stable")]
    order = _Order(rows, time_s[rows])
    if recording.manifest != Manifest() or len(rows) < _FEWEST_ROWS_TO_JUDGE:
        return order  # Only the simulator's own rows come at a steady rate.
    if _is_thinned(order.time_s) or np.median(np.diff(order.time_s)) > LONGEST_STEP_S:
        return order._replace(problem=_THINNED)
    if is_edited and not _is_a_film(_thumbnails(recording, rows)):
        return order._replace(problem="have pictures that do not follow on from each other")
    return order


def _by_sight(recording: Recording, rows: Indices) -> _Order:
    """Without stamps, the order is the log's or the names', if the pictures bear it out."""
    as_listed = _Order(rows, recording.log_row[rows] * _USUAL_STEP_S)
    if len(rows) < _FEWEST_ROWS_TO_JUDGE:
        return as_listed
    numbers = np.array([number_from_name(name) for name in recording.images[rows, Side.CENTER]])
    thumbnails = _thumbnails(recording, rows)
    for order in (np.argsort(numbers, kind="stable"), np.arange(len(rows))):
        if not _is_a_film(thumbnails[order]) or _is_rough(recording.steering[rows[order]]):
            continue
        is_counted = (np.diff(numbers[order]) > 0).mean() > _LEAST_SHARE_ALIKE
        counts = (numbers if is_counted else recording.log_row[rows])[order]
        if _is_thinned(counts):
            return as_listed._replace(problem=_THINNED)
        steps = np.diff(counts)
        steps_s = steps / max(np.median(steps), 1) * _USUAL_STEP_S
        is_cut = _cuts(thumbnails[order]) | (steps_s <= 0) | (steps_s > LONGEST_STEP_S)
        steps_s[is_cut] = 2 * LONGEST_STEP_S
        return _Order(rows[order], np.append(0, steps_s.cumsum()))
    return as_listed._replace(problem="have lost their time stamps, and are not in driving order")


def _is_thinned(clock: Floats) -> bool:
    """Scripts that balance the steering drop straight rows, and the path would bend too much."""
    steps = np.diff(clock)
    steps = steps[steps > 0]
    ratios = steps[1:-1] / np.minimum(steps[:-2], steps[2:])
    skips = ratios[ratios > _SKIPPING_STEP]
    exact = np.count_nonzero(np.abs(skips - skips.round()) < _EXACT)
    count = max(len(steps), 60)  # A few pauses in a short clip are no evidence.
    return bool(len(skips) > _MOST_SHARE_SKIPPING * count or exact > _MOST_SHARE_EXACT * count)


def _thumbnails(recording: Recording, rows: Indices) -> Floats:
    frames = (recording.frame(row, half_size=True) for row in rows)
    small = [cv2.resize(each, _THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA) for each in frames]
    return np.reshape(small, (len(rows), -1)).astype(np.int16)


def _differences(values: Floats) -> tuple[Floats, Floats]:
    """Between neighbours, and between random pairs."""
    values = values.reshape(len(values), -1)
    others = values[np.random.default_rng(0).permutation(len(values))]
    return np.abs(np.diff(values, axis=0)).mean(axis=1), np.abs(values - others).mean(axis=1)


def _is_a_film(thumbnails: Floats) -> bool:
    neighbours, strangers = _differences(thumbnails)
    return bool(np.mean(neighbours <= _ALIKE * np.median(strangers)) >= _LEAST_SHARE_ALIKE)


def _cuts(thumbnails: Floats) -> Flags:
    """Where one clip ends and the next begins. In a sharp bend, all the steps are large."""
    neighbours, strangers = _differences(thumbnails)
    around = (np.roll(neighbours, 1) + np.roll(neighbours, -1)) / 2
    return np.asarray(neighbours > np.maximum(_ALIKE * np.median(strangers), _SUDDEN * around))


def _is_rough(steering: Floats) -> bool:
    neighbours, strangers = _differences(steering)
    return bool(neighbours.mean() > _ROUGHEST_STEERING * strangers.mean())

"""Watches a drive in any world: films it, and keeps the moments before each departure."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from autopilot.model.saliency import Masks, Saliency
from autopilot.preprocessing.arrays import Pixels
from autopilot.reports.h264 import video_writer
from autopilot.reports.html import picture_url
from autopilot.reports.overlay import annotate, with_path, with_saliency
from autopilot.worlds.rollout import Step


@dataclass(frozen=True)
class Brief:
    """How a kind of drive is watched."""

    reference: str  # Whose steering the model's is compared with.
    lead_up_frames: int
    stills: int
    fps: float
    scale: float
    crf: int  # How coarse the video is. It must fit in a page.


class Glimpse(NamedTuple):
    """What the world knows of one frame."""

    reference: float
    offset_m: float
    departs: bool
    fresh_start: bool = False
    remark: str = ""


class Still(NamedTuple):
    picture: str
    caption: str


class Witness:
    def __init__(
        self, brief: Brief, saliency: Saliency | None, film: Callable[[Pixels, float], None]
    ) -> None:
        self._brief, self._saliency, self._film = brief, saliency, film
        self._lead_up: deque[tuple[Pixels, Masks | None, float, Glimpse]] = deque(
            maxlen=brief.lead_up_frames
        )
        self.video = b""
        self.timeline: list[tuple[float, float, float, float]] = []
        self.strips: list[list[Still]] = []  # One for each departure.

    def see(self, step: Step[object], known: Glimpse) -> None:
        view, steering = step.telemetry.frame, step.command.steering
        assert view is not None, "a world always shows a frame"
        masks = self._saliency(view) if self._saliency else None
        if known.fresh_start:
            self._lead_up.clear()
        self._lead_up.append((view, masks, steering, known))
        self.timeline.append((step.time_s, known.reference, steering, known.offset_m))
        caption = f"{known.remark}offset {known.offset_m:+.1f} m    departures {len(self.strips)}"
        self._film(annotate(view, steering, caption, masks, self._brief.scale), step.time_s)
        if known.departs:
            shown = np.unique(
                np.linspace(0, len(self._lead_up) - 1, self._brief.stills).astype(int)
            )
            self.strips.append([self._still(*self._lead_up[number]) for number in shown])
            self._lead_up.clear()

    def _still(self, view: Pixels, masks: Masks | None, steering: float, known: Glimpse) -> Still:
        return Still(
            picture_url(with_path(with_saliency(view, masks), steering)),
            f"{known.offset_m:+.1f} m off; model {steering:+.2f}, "
            f"{self._brief.reference} {known.reference:+.2f}",
        )


@contextmanager
def witnessing(brief: Brief, saliency: Saliency | None) -> Iterator[Witness]:
    """The witness has its video once the block has ended."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "drive.mp4")
        with video_writer(path, brief.fps, brief.crf) as film:
            yield (witness := Witness(brief, saliency, film))
        witness.video = path.read_bytes()

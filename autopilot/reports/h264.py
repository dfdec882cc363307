"""Writes H.264 that browsers play, with each frame at its own time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import cv2

from autopilot.preprocessing.arrays import Pixels

_TICK = Fraction(1, 90_000)


@contextmanager
def video_writer(
    path: Path, fps: float, quality: int = 23
) -> Iterator[Callable[[Pixels, float], None]]:
    """Yields `add(frame, time_s)`. Frames are scaled to the first one's size, made even."""
    # faststart puts the index first, so that playing can begin before the whole has loaded.
    with av.open(str(path.absolute()), "w", "mp4", options={"movflags": "+faststart"}) as container:
        options = {"crf": str(quality), "preset": "superfast", "bf": "0"}
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        codec = stream.codec_context
        codec.pix_fmt, codec.thread_type = "yuv420p", "FRAME"
        stream.time_base = codec.time_base = _TICK
        last_tick = -1

        def add(frame: Pixels, time_s: float) -> None:
            nonlocal last_tick
            if last_tick < 0:
                codec.height, codec.width = (side + side % 2 for side in frame.shape[:2])
            if frame.shape[:2] != (codec.height, codec.width):
                frame = cv2.resize(frame, (codec.width, codec.height))
            planes = cv2.cvtColor(frame, cv2.COLOR_RGB2YUV_I420)
            picture = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")  # type: ignore[arg-type]
            picture.pts = last_tick = max(round(time_s / _TICK), last_tick + 1)
            picture.time_base = _TICK
            container.mux(stream.encode(picture))

        yield add
        container.mux(stream.encode())

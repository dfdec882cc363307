"""Frames side by side, each with a caption, as PNG bytes."""

import io
import math
from collections.abc import Sequence

from autopilot.preprocessing.arrays import Pixels
from autopilot.reports.plots import figure

_WIDTH_INCHES, _CAPTION_INCHES = 10.0, 0.42


def sheet(pictures: Sequence[tuple[Pixels, str]], columns: int) -> bytes:
    rows = math.ceil(len(pictures) / columns)
    aspect = max(picture.shape[0] / picture.shape[1] for picture, _ in pictures)
    size = _WIDTH_INCHES, rows * (aspect * _WIDTH_INCHES / columns + _CAPTION_INCHES)
    with figure(png := io.BytesIO(), size, rows, columns, on_white=True) as grid:
        cells = list(grid.flat) if rows * columns > 1 else [grid]
        for axes in cells:
            axes.set_axis_off()
        for axes, (picture, caption) in zip(cells, pictures, strict=False):
            axes.imshow(picture, cmap="gray", interpolation="nearest")
            axes.set_title(caption, fontsize=10)
    return png.getvalue()

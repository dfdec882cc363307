"""Makes one recording of the several logs that a track may hold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from autopilot.preprocessing.recordings.recording import Recording
from autopilot.preprocessing.recordings.storage import Joined


def joined(parts: Sequence[Recording]) -> Recording:
    if len(parts) == 1:
        return parts[0]
    storage = Joined([part.storage for part in parts])
    renamed = [
        replace(
            part, images=storage.names_in(n, part.images), lidar=storage.names_in(n, part.lidar)
        )
        for n, part in enumerate(parts)
    ]
    return replace(
        parts[0],
        storage=storage,
        skipped=sum((part.skipped for part in parts), ()),
        skipped_side_images=sum((part.skipped_side_images for part in parts), ()),
        findings=sum((part.findings for part in parts), ()),
        **{
            name: np.concatenate([part.columns()[name] for part in renamed])
            for name in parts[0].columns()
        },  # type: ignore[arg-type]
    )

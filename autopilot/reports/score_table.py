"""The table of scores, for the terminal and the report alike."""

from collections.abc import Sequence

from autopilot.evaluation.scoring import Score

CAVEAT = (
    "A departure is 3 m or 40 degrees from the recorded driver; @1m is NVIDIA's stricter limit. "
    "Replay cannot test the throttle, and its warp is rough on hills."
)
_HEADINGS = (
    "model", "track", "seconds", "departures", "autonomy", "dep@1m", "aut@1m",
    "offset", "wobble", "MSE", "affinity",
)  # fmt: skip


def score_table(scores: Sequence[Score]) -> list[tuple[str, ...]]:
    rows = [
        (
            score.model,
            score.track,
            f"{score.seconds:.0f}",
            str(score.departures),
            f"{score.autonomy:.0f}%",
            str(score.departures_1m),
            f"{score.autonomy_1m:.0f}%",
            f"{score.mean_offset_m:.2f} m",
            f"{score.wobble:.3f}",
            f"{score.mse:.4f}",
            "-" if score.warp_affinity is None else f"{score.warp_affinity:+.2f}",
        )
        for score in scores
    ]
    return [_HEADINGS, *rows]

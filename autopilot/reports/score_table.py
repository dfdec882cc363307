"""The tables of scores and of laps, for the terminal and the report alike."""

from collections.abc import Sequence

from autopilot.evaluation.conditions import CLEAR
from autopilot.evaluation.lap_result import Lap, minutes
from autopilot.evaluation.scoring import Score

CAVEAT = (
    "A departure is 3 m or 40 degrees from the recorded driver; @1m is NVIDIA's stricter limit. "
    "Replay cannot test the throttle, and its warp is rough on hills."
)
LAP_CAVEAT = (
    "A departure is the car's middle within 0.5 m of the road's edge. "
    "These circuits are look-alikes of the simulator's, and not Unity."
)
_LAP_HEADINGS = (
    "model",
    "circuit",
    "weather",
    "mph",
    "departures",
    "first at",
    "lap",
    "largest offset",
)
_HEADINGS = (
    "model", "track", "weather", "seconds", "departures", "autonomy", "dep@1m", "aut@1m",
    "offset", "wobble", "MSE", "affinity",
)  # fmt: skip


def score_table(scores: Sequence[Score]) -> list[tuple[str, ...]]:
    rows = [
        (
            score.model,
            score.track,
            score.perturb,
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
    if all(score.perturb == CLEAR for score in scores):
        return [row[:2] + row[3:] for row in (_HEADINGS, *rows)]
    return [_HEADINGS, *rows]


def lap_table(laps: Sequence[Lap]) -> list[tuple[str, ...]]:
    rows = [
        (
            lap.model,
            lap.place,
            lap.perturb,
            f"{lap.speed_mph:g}",
            str(lap.departures),
            f"{lap.departed_at[0].along_m:.0f} m" if lap.departed_at else "-",
            "unfinished" if lap.lap_s is None else minutes(lap.lap_s),
            f"{lap.largest_offset_m:.1f} m",
        )
        for lap in laps
    ]
    return [_LAP_HEADINGS, *rows]

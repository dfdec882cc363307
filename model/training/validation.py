"""How an epoch did on what was held out, and whether that is good enough to keep."""

from typing import NamedTuple

_DEPARTURE_COST_M = 0.05
_NOISE_OF_A_DRIVE, _LEAST_NOISE_M = 0.25, 0.04


class Validation(NamedTuple):
    mse: float
    departures: int | None = None  # Where the network drives.
    offset_m: float | None = None

    @property
    def cost(self) -> float:
        """Departures alone are so few that good epochs would all tie."""
        if self.departures is None or self.offset_m is None:
            return self.mse
        return self.offset_m + _DEPARTURE_COST_M * self.departures

    def rivals(self, least_cost: float) -> bool:
        """One drive is a noisy test, so a later, better annealed epoch must clearly lose."""
        if self.offset_m is None:
            return self.cost <= least_cost
        return self.cost <= least_cost + max(_NOISE_OF_A_DRIVE * least_cost, _LEAST_NOISE_M)

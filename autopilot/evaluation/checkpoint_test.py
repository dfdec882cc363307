"""The drive by which training chooses an epoch."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from autopilot.driving.pilot import Cruise, Pilot
from autopilot.evaluation.laps import drive_laps
from autopilot.evaluation.open_loop import open_loop_score
from autopilot.evaluation.scoring import drive_through
from autopilot.model.policy import NetworkPolicy, Policy
from autopilot.model.training.validation import Validation
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.preprocessing.geometry.lanes import LANES
from autopilot.preprocessing.recordings.recording import Recording
from autopilot.worlds.circuits.circuit import Circuit, open_circuit
from autopilot.worlds.circuits.world import SIMULATOR_DELAY_MS, CircuitWorld, Stride
from autopilot.worlds.rollout import Step

_CIRCUIT, _SPEED_MPH = 4038, 30


class CheckpointTest:
    """The held-out rows are a road that the network has all but seen, and so hardly test it.

    A network that learns from generated circuits therefore laps a hard one too, which is new to it.
    """

    def __init__(self, held_out: Sequence[Recording], lane: str | None) -> None:
        """With no `lane`, only the rows are driven."""
        self._held_out, self._lane = held_out, lane

    @cached_property
    def _circuit(self) -> Circuit:
        return open_circuit(_CIRCUIT)

    def __call__(self, policy: NetworkPolicy) -> Validation:
        with ThreadPoolExecutor(1) as beside:
            lap = self._lane and beside.submit(self._lap, policy.twin(), LANES[self._lane])
            mse = open_loop_score(policy, self._held_out).mse
            replayed = drive_through(policy, self._held_out)
        if not lap:
            return Validation(mse, *replayed)
        departures, offset_m = lap.result()
        # How near it keeps to a person's line says more of the person than of the network.
        return Validation(mse, replayed.departures + departures, offset_m)

    def _lap(self, policy: Policy, share_to_the_edge: float) -> tuple[int, float]:
        """The departures, and the median offset, which one bad bend does not swing."""
        cruise, road, offsets_m = Cruise(_SPEED_MPH * MPS_PER_MPH), self._circuit.road, []

        def measure(step: Step[Stride]) -> None:
            along_m, offset_m, _ = step.truth.at_frame.place
            offsets_m.append(abs(offset_m - share_to_the_edge * road.at(along_m).half_width_m))

        world = CircuitWorld(self._circuit, cruise, delay_s=SIMULATOR_DELAY_MS / 1000)
        score = drive_laps(world, Pilot(policy, cruise, world.clock), [measure])
        return score.departures, float(np.median(offsets_m))

"""The circuits as a Gymnasium environment: gymnasium.make("autopilot.gym:Autopilot-v0")."""

from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from autopilot.driving.pilot import DEFAULT_SPEED_MPH, TOP_SPEED_MPH, Command, Cruise, check_speed
from autopilot.evaluation.conditions import Conditions, OwnWeather, weathers_of
from autopilot.evaluation.laps import Tally
from autopilot.preprocessing.arrays import Floats, Pixels
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.extras import import_extra
from autopilot.preprocessing.geometry.camera import SIMULATOR_CAMERA
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.worlds.circuits.circuit import LARGEST_SEED, open_circuit
from autopilot.worlds.circuits.placing import Place
from autopilot.worlds.circuits.world import FRAMES_PER_S, CircuitWorld

if TYPE_CHECKING:
    import gymnasium
else:
    gymnasium = import_extra("gymnasium", "gym")

Observation = dict[str, Floats]
Info = dict[str, Any]


class CircuitEnv(gymnasium.Env[Observation, Floats]):
    """The action is steering and throttle, and the reward is the metres gained along the road.

    An episode is terminated by a departure or a finished lap, and truncated after 20 s of getting
    nowhere. docs/laps.md describes the arguments and the truth in `info`.
    """

    metadata: ClassVar[Info] = {"render_modes": ["rgb_array"], "render_fps": FRAMES_PER_S}  # type: ignore[misc]

    def __init__(
        self,
        circuit: str | int | None = "lake",
        *,
        look: str | None = None,
        reverse: bool = False,
        shadows: bool = True,
        delay_ms: float = 0,
        perturb: str | OwnWeather | None = None,
        speed_mph: float = DEFAULT_SPEED_MPH,
        render_mode: str | None = None,
    ) -> None:
        check_speed(speed_mph)
        self._weather, *others = weathers_of(perturb)
        if others:
            raise InputError(f"An environment has one weather, and {perturb!r} names several.")
        self._open = partial(open_circuit, look=look, reverse=reverse, shadows=shadows)
        self._circuit = None if circuit is None else self._open(circuit)
        self._cruise, self._delay_ms = Cruise(speed_mph * MPS_PER_MPH), delay_ms
        self.render_mode = render_mode
        spaces = gymnasium.spaces
        self.action_space = spaces.Box(-1, 1, (2,), np.float32)
        self.observation_space = spaces.Dict(  # type: ignore[assignment]
            frame=spaces.Box(0, 255, (*SIMULATOR_CAMERA.size[::-1], 3), np.uint8),
            speed_mps=spaces.Box(0, (TOP_SPEED_MPH + 1) * MPS_PER_MPH, (1,), np.float32),
        )

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """`options` may put the car anywhere: `along_m`, `offset_m` and `heading_rad`."""
        super().reset(seed=seed)
        drawn = int(self.np_random.integers(LARGEST_SEED))
        conditions = Conditions(self._weather, drawn, self._delay_ms)
        self._world = CircuitWorld(
            self._circuit or self._open(drawn),
            self._cruise,
            delay_s=conditions.delay_s,
            perturb=conditions.perturbation(SIMULATOR_CAMERA),
        )
        if options:
            if options.keys() - Place._fields:
                raise InputError(f"The options are {', '.join(Place._fields)}, not {options}.")
            self._world.put(Place(0.0)._replace(**options))
        self._tally = Tally(self._world)
        self._finish_m = self._world.place.along_m + self._world.circuit.road.length_m
        return self._observe()

    def step(self, action: Floats) -> tuple[Observation, float, bool, bool, Info]:
        if np.shape(action) != (2,) or not np.isfinite(action).all():
            raise InputError(f"An action is two numbers, steering and throttle, not {action!r}.")
        stride = self._world.step(Command(float(action[0]), float(action[1])))
        self._tally.add(stride)
        reached = next((tick for tick in stride.ticks if tick.departs), stride.ticks[-1]).place
        observation, info = self._observe(departed=stride.departs)
        is_over = stride.departs or reached.along_m >= self._finish_m
        gained_m = reached.along_m - stride.at_frame.place.along_m
        return observation, gained_m, is_over, self._tally.has_stalled, info

    def render(self) -> Pixels | None:
        return self._world.view() if self.render_mode else None

    def _observe(self, *, departed: bool = False) -> tuple[Observation, Info]:
        telemetry, truth = self._world.telemetry(), self._world.truth()
        assert telemetry.frame is not None, "a world always shows a frame"
        observation = {
            "frame": telemetry.frame,
            "speed_mps": np.array([telemetry.speed_mps], np.float32),
        }
        return observation, truth.place._asdict() | {
            "circuit": self._world.circuit.name,
            "departed": departed,
            "road_ahead_m": truth.road_ahead_m,
            "expert_action": np.array([truth.expert.steering, truth.expert.throttle], np.float32),
        }


gymnasium.register("Autopilot-v0", f"{__name__}:{CircuitEnv.__name__}")

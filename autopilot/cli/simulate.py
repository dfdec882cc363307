"""`autopilot simulate`."""

import argparse
from dataclasses import asdict

from autopilot.cli.output import print_json
from autopilot.driving.pilot import Cruise
from autopilot.messages import say
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.server.wire import SIMULATOR_PORT
from autopilot.simulating import lap_with_server, practice_circuit, record_laps
from autopilot.worlds.circuits.world import FRAMES_PER_S, CircuitWorld
from autopilot.worlds.pace import RealTime


def run(arguments: argparse.Namespace) -> None:
    cruise, delay_s = Cruise(arguments.speed * MPS_PER_MPH), arguments.delay / 1000
    circuit = practice_circuit(arguments.circuit, arguments.seed, arguments.look)
    if arguments.record:
        result = record_laps(arguments.record, circuit, cruise, arguments.laps, delay_s)
        say(f"Recorded {result.seconds:.0f} s of driving in {arguments.record}.")
    else:
        world = CircuitWorld(circuit, cruise, RealTime(arguments.rate), arguments.laps, delay_s)
        address = arguments.host, arguments.port or SIMULATOR_PORT
        say(f"Driving a circuit of {circuit.road.length_m:.0f} m with {address[0]}:{address[1]}.")
        result = lap_with_server(world, address)
    if arguments.json:
        conditions = {
            "circuit": circuit.name,
            "look": circuit.look_name,
            "speed_mph": arguments.speed,
            "delay_ms": arguments.delay,
            "frames_per_s": FRAMES_PER_S if arguments.record else arguments.rate,
        }
        print_json(conditions | asdict(result))
    else:
        print(result.describe())

"""`autopilot simulate`."""

import argparse
from dataclasses import asdict

from autopilot.cli.output import print_json
from autopilot.messages import say
from autopilot.preprocessing.geometry.car import MPS_PER_MPH
from autopilot.server.wire import SIMULATOR_PORT
from autopilot.worlds.practice.demonstrator import record_laps
from autopilot.worlds.practice.socket_lap import drive_over_socket
from autopilot.worlds.practice.world import World


def run(arguments: argparse.Namespace) -> None:
    world = World(
        arguments.seed, arguments.look, arguments.speed * MPS_PER_MPH, arguments.delay / 1000
    )
    if arguments.record:
        result = record_laps(world, arguments.record, arguments.laps, arguments.seed)
        say(f"Recorded {result.seconds:.0f} s of driving in {arguments.record}.")
    else:
        address = arguments.host, arguments.port or SIMULATOR_PORT
        say(f"Driving a circuit of {world.circuit.length_m:.0f} m with {address[0]}:{address[1]}.")
        result = drive_over_socket(world, address, arguments.laps, arguments.rate)
    if arguments.json:
        print_json(asdict(result))
    else:
        print(result.describe())

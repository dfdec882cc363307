"""Every command's options. Nothing heavy is imported here, so --help answers at once."""

import argparse
from pathlib import Path
from typing import Any

from autopilot import __version__
from autopilot.cli.values import assignment, row_range, size, within

Parser = argparse.ArgumentParser
_TRACK_HELP = "a name under recordings/, a folder, a zip, a log file, or `practice`"
_LOOKS_HELP = "lake, jungle, forest, desert or dusk"
_GRADE_HELP = "its last digit goes from 0, flat and wide, to 9, harder than the jungle"

_SEED, _SPEED = within(int, 0, 2**31 - 1), within(float, 1, 30)


def _tracks(parser: Parser, *, required: bool = True) -> None:
    parser.add_argument(
        "--tracks", nargs="+", required=required, default=[], metavar="T", help=_TRACK_HELP
    )


def _assignments(parser: Parser, flag: str, name: str, form: str, meaning: str) -> None:
    parser.add_argument(
        flag, dest=name, type=assignment, action="append", default=[], metavar=form, help=meaning
    )


def _json(parser: Any) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def _address(parser: Parser, lowest_port: int) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--port", type=within(int, lowest_port, 65535), help="default: 4567")


def _delay(parser: Parser, default_ms: float = 0) -> None:
    parser.add_argument(
        "--delay",
        type=within(float, 0, 1000),
        default=default_ms,
        metavar="MS",
        help="delay each command (default: %(default)s)",
    )


def _speed_and_lane(parser: Parser) -> None:
    parser.add_argument(
        "--speed", type=_SPEED, metavar="MPH", help="default: 20, and 9 for other people's models"
    )
    parser.add_argument(
        "--lane", help="left, centre or right (default: the line that the model learned)"
    )


def _practice_track(parser: Parser) -> None:
    group = parser.add_argument_group("practice track")
    which = group.add_mutually_exclusive_group()
    which.add_argument(
        "--seed", type=_SEED, default=3, help=f"which generated circuit (default: 3); {_GRADE_HELP}"
    )
    which.add_argument("--circuit", metavar="NAME", help="lake, jungle or a seed, in its own look")
    group.add_argument("--look", help=f"{_LOOKS_HELP} (default: lake, or the --circuit's own)")
    group.add_argument("--laps", type=within(float, 0.01, 1000), default=1, help="default: 1")


def _weather_and_files(parser: Parser, usual_report: str) -> None:
    weather = parser.add_argument_group("weather")
    weather.add_argument(
        "--perturb",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME[:STRENGTH]",
        help="fog, rain, snow, night, glare, blur, noise, dirt or none, at strength 1 to 5 "
        "(default: 3). Each is a run of its own: fog:1-5 is five, and fog+night is one",
    )
    weather.add_argument("--seed", type=_SEED, default=0, help="of the weather (default: 0)")
    files = parser.add_argument_group("results")
    _json(files)
    files.add_argument(
        "--report",
        nargs="?",
        type=Path,
        const=True,
        metavar="FILE",
        help=f"write an HTML report (default: {usual_report})",
    )
    files.add_argument(
        "--plot",
        type=Path,
        metavar="FILE.png",
        help="default for a sweep: sweep.png, or none with --json",
    )
    files.add_argument("--trace", type=Path, metavar="FILE.csv", help="write a row for each frame")


def _preprocessing(group: Any, other_scalings: str) -> None:
    group.add_argument("--crop", type=row_range, metavar="TOP:BOTTOM", help="the rows kept")
    group.add_argument(
        "--colour",
        help="rgb, bgr, yuv, old-yuv, ycrcb, hsv, hls, gray, saturation or hls-saturation",
    )
    group.add_argument(
        "--scale",
        dest="scaling",
        help=f"none, unit (x/255), half (x/255-0.5), signed (x/127.5-1), {other_scalings}",
    )


def _train(parser: Parser) -> None:
    _tracks(parser)
    parser.add_argument("-o", "--output", type=Path, help="default: model.h5")
    parser.add_argument(
        "--network",
        metavar="FILE.py[:FUNCTION]",
        help="your own: build(input_shape) returns a Keras model. Or `pilotnet`, for NVIDIA's",
    )
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "--recipe",
        default="default",
        help="default, large (wider, and slow), or a published one: nvidia, baseline, "
        "normalized, side-cameras",
    )
    start.add_argument(
        "--from", dest="start", type=Path, metavar="MODEL", help="fine-tune this model"
    )
    parser.add_argument(
        "--inputs",
        type=lambda text: [name.strip() for name in text.split(",")],
        help="any of image,speed,throttle,brake,lidar (default: image)",
    )
    parser.add_argument("--backbone", choices=["resnet18"], help="start from ImageNet's weights")
    parser.add_argument("--segment", action="store_true", help="also learn to mark the road ahead")
    parser.add_argument("--seed", type=_SEED, default=0, help="default: 0")
    parser.add_argument(
        "--no-lap", dest="lap", action="store_false", help="do not end with a lap of each circuit"
    )
    images = parser.add_argument_group("the network's input")
    _preprocessing(images, "standardise, local-contrast or log")
    images.add_argument(
        "--size", type=size, metavar="WxH", help="default: 80x32, or more if the network needs it"
    )
    group = parser.add_argument_group("learning (the defaults are the default recipe's)")
    group.add_argument("--epochs", type=within(int, 1, 10_000), help="default: 5")
    group.add_argument(
        "--steps", type=int, help="in an epoch (default: 600, or 400 on large inputs)"
    )
    group.add_argument("--batch-size", type=int, metavar="N", help="default: 64")
    group.add_argument("--learning-rate", type=float, metavar="RATE", help="default: 0.006")
    group.add_argument("--optimiser", help="muon (default) or adam")
    group.add_argument(
        "--without",
        nargs="+",
        action="extend",
        default=[],
        metavar="PART",
        help="turn off any of circuits (to train on the recording alone), mistakes, balancing, "
        "side-cameras, flip, viewpoints, smear, colour, shadows, lens, gain and steadiness; "
        "or all",
    )


def _drive(parser: Parser) -> None:
    parser.add_argument(
        "model", nargs="?", type=Path, help="default: model.h5 here, or the shipped one"
    )
    parser.add_argument("folder", nargs="?", type=Path, help="record the run into this folder")
    _speed_and_lane(parser)
    _address(parser, lowest_port=0)
    parser.add_argument("--video", action="store_true", help="on stopping, write FOLDER.mp4")
    parser.add_argument(
        "--practice", action="store_true", help="lap the built-in track, with no Unity"
    )
    _practice_track(parser)


def _video(parser: Parser) -> None:
    parser.add_argument("folder", type=Path, help="a run or a recording")
    parser.add_argument(
        "-o", "--output", type=Path, help="default: FOLDER.mp4, or FOLDER-overlay.mp4"
    )
    parser.add_argument("--fps", type=within(float, 1, 240), help="default: real time")
    parser.add_argument(
        "--overlay", action="store_true", help="draw steering, path, speed and saliency"
    )
    parser.add_argument(
        "--model", type=Path, help="whose saliency (default: model.h5, or the shipped one)"
    )


def _evaluate(parser: Parser) -> None:
    parser.add_argument("models", nargs="*", type=Path, metavar="MODEL")
    _tracks(parser)
    parser.add_argument(
        "--rows",
        type=row_range,
        metavar="A:B",
        help="only these rows of each log",
    )
    parser.add_argument("--shadows", action="store_true", help="add deep bands of shadow")
    parser.add_argument(
        "--low-light", action="store_true", help="a quarter of the light, with noise"
    )
    _delay(parser)
    _weather_and_files(parser, "evaluation.html")


def _lap(parser: Parser) -> None:
    parser.add_argument(
        "models",
        nargs="*",
        type=Path,
        metavar="MODEL",
        help="default: model.h5 here, or the shipped one",
    )
    parser.add_argument(
        "--circuit",
        nargs="+",
        action="extend",
        metavar="C",
        help=f"lake and jungle (the default), or the seed of a generated one; {_GRADE_HELP}",
    )
    _speed_and_lane(parser)
    parser.add_argument("--reverse", action="store_true", help="go round the other way")
    parser.add_argument(
        "--no-shadows",
        dest="shadows",
        action="store_false",
        help="as at the lowest graphics settings",
    )
    parser.add_argument("--look", help=f"{_LOOKS_HELP} (default: the circuit's own)")
    _delay(parser, 70)
    parser.add_argument("--video", action="store_true", help="write MODEL-CIRCUIT.mp4 for each lap")
    _weather_and_files(parser, "laps.html")


def _simulate(parser: Parser) -> None:
    _address(parser, lowest_port=1)
    parser.add_argument(
        "--record", type=Path, metavar="FOLDER", help="let the built-in driver record"
    )
    parser.add_argument(
        "--speed",
        type=_SPEED,
        default=20,
        metavar="MPH",
        help="the speed expected or recorded (default: 20)",
    )
    parser.add_argument(
        "--rate", type=within(float, 2, 500), default=30, help="messages a second (default: 30)"
    )
    _delay(parser)
    _json(parser)
    _practice_track(parser)


def _inspect(parser: Parser) -> None:
    parser.add_argument("tracks", nargs="+", metavar="T", help=_TRACK_HELP)
    _json(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        help="the HTML report (default: inspection.html; none with --json)",
    )


def _import(parser: Parser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD")
    _tracks(parser, required=False)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="NEW.h5")
    group = parser.add_argument_group("what you know already; the rest is searched for on --tracks")
    _preprocessing(group, "or standardise")
    group.add_argument("--blur", type=int, choices=(0, 3, 5), help="the Gaussian's size in pixels")
    group.add_argument("--interpolation", help="area, bilinear, nearest or cubic")
    group.add_argument(
        "--colour-first", action="store_true", default=None, help="convert colours before resizing"
    )
    meaning = "what a refused Lambda computes, as in lambda_1=x/255-0.5"
    _assignments(parser, "--lambda", "formulas", "LAYER=FORMULA", meaning)


def _extract(parser: Parser) -> None:
    parser.add_argument("bags", nargs="+", type=Path, metavar="BAG")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    roles = "the roles are center, left, right, steering, throttle, brake, gear, gps and lidar"
    _assignments(parser, "--topic", "topics", "ROLE=TOPIC", roles)


def _export(parser: Parser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="default: MODEL-export")
    form.add_argument(
        "--standalone",
        type=Path,
        metavar="FILE.h5",
        help="write one plain Keras model that takes the raw frame, for the course's drive.py",
    )
    _tracks(parser, required=False)


def _write_up(parser: Parser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    _tracks(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="default: write-up")


_COMMANDS = (
    ("train", "train", _train, "Train a driver on recordings."),
    ("drive", "drive", _drive, "Drive the simulator's car, and record the run."),
    ("video", "video", _video, "Turn a run into FOLDER.mp4."),
    ("lap", "lap", _lap, "See whether models get round the lake and the jungle, with no Unity."),
    ("evaluate", "evaluate", _evaluate, "Score models in closed-loop replay of recordings."),
    ("simulate", "simulate", _simulate, "Drive the practice track against a server, or record it."),
    ("inspect", "inspection", _inspect, "Show what recordings hold, and what to record next."),
    ("import", "adopt", _import, "Find the preprocessing of someone else's model, and adopt it."),
    ("extract", "extract", _extract, "Turn a real car's ROS bags into a recording."),
    ("writeup", "write_up", _write_up, "Write the tables and figures for a report on a model."),
    ("export", "export", _export, "Write a model for plain Keras, or for TensorFlow and LiteRT."),
)


def named(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Options that a workflow takes under the same names."""
    return {name: getattr(arguments, name) for name in names}


def build_parser() -> Parser:
    parser = Parser(prog="autopilot", description="An autopilot for the Udacity simulator.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module, add_arguments, summary in _COMMANDS:
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(module=module)
        add_arguments(command)
    return parser

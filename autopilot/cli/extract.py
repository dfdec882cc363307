"""`autopilot extract`."""

import argparse

from tqdm import tqdm

from autopilot.preprocessing.real_car.extraction import extract


def run(arguments: argparse.Namespace) -> None:
    bar_format = "Extracting {percentage:3.0f}% |{bar}| {elapsed} gone, {remaining} left"
    with tqdm(total=len(arguments.bags), bar_format=bar_format, leave=False) as bar:

        def show(done: float) -> None:
            bar.update(done - bar.n)

        result = extract(arguments.bags, arguments.output, dict(arguments.topics), show)
    print(
        f"Wrote {result.rows:,} rows in {arguments.output}, from {', '.join(sorted(result.roles))}."
    )
    if result.frames_without_steering or result.broken_images:
        print(
            f"Left out {result.frames_without_steering} frames with no steering near them, "
            f"and {result.broken_images} broken images."
        )

"""Public models' departures on our lake and jungle, beside those on an independent reconstruction.

Usage: python -m benchmarks.agreement FOLDER

FOLDER holds AUTHOR.h5 or AUTHOR.keras for each model, imported with its own preprocessing.
"""

import sys
from pathlib import Path

import autopilot
from autopilot.cli.output import print_table

_SPEEDS_MPH = {"lake": 20, "jungle": 12}
_REFERENCE = {
    "naokishibuya": (0, 2),
    "ken107": (1, 3),
    "jeremy-shannon": (0, 3),
    "ncondo": (2, 12),
    "tmssmith": (0, 14),
    "manankshastri": (0, 39),
    "vdesmond": (1, 41),
    "sunchit03": (1, 64),
}


def main(folder: str) -> None:
    models = [next(Path(folder).glob(f"{author}.*")) for author in _REFERENCE]
    rows, matched = [("model", "circuit", "reference", "ours", "matches")], 0
    for column, (circuit, speed_mph) in enumerate(_SPEEDS_MPH.items()):
        laps = autopilot.lap(models, circuit, speed_mph=speed_mph, shadows=False)
        for (author, figures), lap in zip(_REFERENCE.items(), laps, strict=True):
            reference = figures[column]
            matches = abs(lap.departures - reference) <= max(2, 0.35 * reference)
            matched += matches
            rows.append((author, circuit, str(reference), str(lap.departures), str(matches)))
    print_table(rows, text_columns=2)
    print(f"{matched} of {len(rows) - 1} are within 2 departures or 35%.")


if __name__ == "__main__":
    main(*sys.argv[1:])

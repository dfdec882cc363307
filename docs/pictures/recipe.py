"""Draws recipe.png from the practice track: python -m docs.pictures.recipe"""

from dataclasses import replace
from pathlib import Path

import numpy as np

import autopilot
from autopilot.model.ablation import without
from autopilot.model.recipes import RECIPES
from autopilot.preprocessing.samples.sampler import Sampler
from autopilot.reports.sheets import sheet

SEED, PLAIN, REPAINTED = 3, 8, 8
LIGHT, ROAD = ["colour", "shadows", "smear"], ["bends", "hills"]
track = autopilot.read("practice", (0, 300))
large = replace(RECIPES["default"].transform, size=(320, 96))


def batch(parts):
    augmentation = without(RECIPES["default"], ["flip", *parts]).augmentation
    return Sampler([track], large, augmentation, np.random.default_rng(SEED)).batch(64)


def view(drawn, index, caption):
    return drawn.images[index], f"{caption}\nlabel {drawn.steering[index]:+.2f}"


moved, bent, lit = batch([*LIGHT, *ROAD]), batch(LIGHT), batch([])
row, painted = moved.rows[PLAIN], 2 * moved.pairs + REPAINTED
pictures = [
    (large.shrink(track.frame(row)), f"1. As recorded\nsteering {track.steering[row]:+.2f}"),
    view(moved, PLAIN, "2. Another viewpoint"),
    view(moved, moved.pairs + PLAIN, "3. Its pair, from another camera"),
    view(bent, PLAIN, "4. Bends and hills added"),
    view(bent, painted, "5. Another row, repainted"),
    view(lit, painted, "6. Colour, shadows and smear"),
]
Path(__file__).with_suffix(".png").write_bytes(sheet(pictures, columns=3))

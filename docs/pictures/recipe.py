"""Draws recipe.png from the practice track: python -m docs.pictures.recipe"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

import autopilot
from autopilot.model.ablation import without
from autopilot.model.recipes import RECIPES
from autopilot.preprocessing.samples.sampler import Sampler
from autopilot.reports.sheets import sheet
from autopilot.worlds.circuits.generated_views import GeneratedViews

SEED, RECORDED, GENERATED, ANOTHER = 3, 8, 20, 31
track = autopilot.read("practice", (0, 300))
large = replace(RECIPES["default"].transform, size=(320, 96))


def batch(parts):
    settings, rng = without(RECIPES["default"], parts).augmentation, np.random.default_rng(SEED)
    with ThreadPoolExecutor() as builders:
        circuits = GeneratedViews(large, "centre", np.random.default_rng(SEED), builders)
        return Sampler([track], large, settings, rng, generated=circuits).batch(64)


def view(drawn, index, caption):
    return drawn.images[index], f"{caption}\nlabel {drawn.steering[index]:+.2f}"


plain, spoiled = batch(["flip", "colour", "shadows", "lens", "smear"]), batch(["flip"])
row = plain.rows[RECORDED]
pictures = [
    (large.shrink(track.frame(row)), f"1. As recorded\nsteering {track.steering[row]:+.2f}"),
    view(plain, RECORDED, "2. Another viewpoint"),
    view(spoiled, RECORDED, "3. With effects"),
    view(plain, GENERATED, "4. A generated circuit"),
    view(plain, ANOTHER, "5. Another"),
    view(spoiled, ANOTHER, "6. With effects"),
]
Path(__file__).with_suffix(".png").write_bytes(sheet(pictures, columns=3))

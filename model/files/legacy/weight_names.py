"""Which stored weights belong to which layer, under each Keras version's naming."""

import re
from collections import Counter, defaultdict
from typing import Any

from autopilot.model.files.legacy.layer_settings import WITH_WEIGHTS, modern_kind
from autopilot.model.files.outline import MODELS
from autopilot.preprocessing.arrays import Floats

Weights = dict[str, Floats]


def share_out(entries: list[dict[str, Any]], weights: Weights) -> list[Weights]:
    """The weights of each entry of a model's config, in the order that Keras sets them."""
    by_class = any("/vars/" in key for key in weights)
    return _by_class(entries, weights) if by_class else _by_name(entries, weights)


def _by_class(entries: list[dict[str, Any]], weights: Weights) -> list[Weights]:
    """A .keras file counts the layers of each class: layers/conv2d, layers/conv2d_1."""
    seen: Counter[str] = Counter()
    shares = []
    for entry in entries:
        words = re.sub("(.)([A-Z][a-z]+)", r"\1_\2", entry["class_name"])
        kind = re.sub("([a-z])([A-Z])", r"\1_\2", words).lower()
        prefix = f"layers/{kind}_{seen[kind]}/" if seen[kind] else f"layers/{kind}/"
        seen[kind] += 1
        own = [key for key in weights if key.startswith(prefix)]
        shares.append({key.removeprefix(prefix): weights[key] for key in own})
    return shares


def _by_name(entries: list[dict[str, Any]], weights: Weights) -> list[Weights]:
    names = [entry["config"].get("name") for entry in entries]
    owned: dict[str, Weights] = defaultdict(dict)
    for key, values in weights.items():
        parts = key.split("/")
        # Inside a nested model, Keras 1 names a weight conv_1_W:0, with no slash.
        parts[-1:] = re.split(r"_(W|b|gamma|beta|running_\w+|alphas):0$", parts[-1])
        depth = next((depth for depth, part in enumerate(parts) if part in names), 0)
        owned[parts[depth]][key.split("/", depth + 1)[-1]] = values
    if not owned.keys() <= set(names):
        # Weights saved apart from their model.json may be numbered differently, and go by order.
        kinds = (modern_kind(entry["class_name"], entry["config"]) for entry in entries)
        in_order = iter(owned.values())
        return [next(in_order, {}) if kind in (*WITH_WEIGHTS, *MODELS) else {} for kind in kinds]
    return [owned.get(name, {}) for name in names]

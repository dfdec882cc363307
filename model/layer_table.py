"""A network's layers as rows of text."""

from typing import Any

HEADINGS = ("layer", "kind", "settings", "output shape", "weights")
_SETTINGS = ("filters", "units", "kernel_size", "pool_size", "strides", "rate", "activation")


def layer_rows(network: Any) -> list[tuple[str, ...]]:
    rows = [
        (
            each.name,
            type(each).__name__,
            _settings(each.get_config()),
            _shape(each.output),
            str(each.count_params() if getattr(each, "weights", None) else 0),
        )
        for each in network.operations
    ]
    return [HEADINGS, *rows, ("total", "", "", "", str(network.count_params()))]


def _settings(config: dict[str, Any]) -> str:
    shown = {name: config[name] for name in _SETTINGS if config.get(name) not in (None, "linear")}
    return ", ".join(f"{name.replace('_', ' ')} {_text(value)}" for name, value in shown.items())


def _text(value: Any) -> str:
    if isinstance(value, dict):  # An activation from keras.ops.
        return str(value["config"])
    return "x".join(map(str, value)) if isinstance(value, tuple | list) else str(value)


def _shape(output: Any) -> str:
    outputs = output if isinstance(output, tuple | list) else [output]
    return ", ".join(_text(each.shape[1:]) for each in outputs)

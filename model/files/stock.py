"""Which classes and functions are Keras's own, and safe for a file to name."""

import functools
from collections.abc import Iterator
from typing import Any

from autopilot.model.runtime.backend import keras

# These run code that they carry, or that they load from a path.
_RUN_CODE = ("Lambda", "TFSMLayer", "TorchModuleWrapper", "JaxLayer", "FlaxLayer")
_HOLDERS = ("layers", "initializers", "regularizers", "constraints", "dtype_policies")


def _subclasses(kind: type[Any]) -> Iterator[type]:
    for each in kind.__subclasses__():
        yield each
        yield from _subclasses(each)


@functools.cache
def _operations() -> frozenset[type]:
    """The classes behind `x / 255` and keras.ops, which have no public names."""
    found = _subclasses(keras.Operation)
    return frozenset(each for each in found if each.__module__.startswith("keras.src.ops."))


@functools.cache
def _public_classes() -> dict[type, str]:
    return {
        kind: "keras" if getattr(keras, kind.__name__, None) is kind else f"keras.{holder}"
        for holder in _HOLDERS
        for kind in vars(getattr(keras, holder)).values()
        if isinstance(kind, type) and kind.__name__ not in _RUN_CODE
    }


def is_stock(part: object) -> bool:
    return type(part) in _public_classes() or type(part) in _operations()


def module_of_class(name: str, stated: str | None, *, is_layer: bool) -> str | None:
    """Where Keras keeps the stock class of that name.

    A .h5 file states no modules, and some names, such as Add, are of a layer and an operation.
    """
    if stated and stated.partition(".")[0] != "keras":
        return None
    public = [module for kind, module in _public_classes().items() if kind.__name__ == name]
    operations = sorted(each.__module__ for each in _operations() if each.__name__ == name)
    modules = public + operations if is_layer else operations + public
    return stated if stated in modules else next(iter(modules), None)


def is_stock_function(config: dict[str, Any]) -> bool:
    module, name = str(config.get("module")), config.get("config")
    if module.startswith("keras.applications."):
        return name == "preprocess_input"
    is_maths = f"{module}.".startswith(("keras.activations.", "keras.ops."))
    return is_maths and name not in ("get", "serialize", "deserialize")

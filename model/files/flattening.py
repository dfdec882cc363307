"""Restates a live network in stock layers and operations alone, so that a file can hold it."""

import inspect
from typing import Any

from autopilot.model.files.lambdas.as_layers import apply_operations
from autopilot.model.files.lambdas.marshalled import UnrecognisedError
from autopilot.model.files.lambdas.tracing import recognise
from autopilot.model.files.stock import is_stock
from autopilot.model.runtime.backend import keras
from autopilot.model.runtime.graph import one_or_all, retrace
from autopilot.preprocessing.errors import InputError

_DEEPEST_NESTING = 10
_ADVICE = (
    "Write it with keras.ops or stock layers, and with no weights of its own, as in "
    "keras.ops.tanh(x / 255)."
)


def flattened(network: keras.Model) -> keras.Model:
    """It shares the network's layers. Lambdas and custom layers give way to what they call."""
    for _ in range(_DEEPEST_NESTING):
        network = _unwrapped_once(network)
        if all(map(is_stock, network.operations)):
            return network
    raise InputError(f"The network has custom layers over {_DEEPEST_NESTING} deep. {_ADVICE}")


def _unwrapped_once(network: keras.Model) -> keras.Model:
    inputs, outputs = retrace(network, _as_stock)
    # Nested models may each have a layer of one name, but a flat one may not.
    taken: set[str] = set()
    for operation in keras.Function(inputs, outputs).operations:
        while operation.name in taken:
            operation.name += "_"
        taken.add(operation.name)
    return keras.Model(one_or_all(inputs), one_or_all(outputs), name=network.name)


def _as_stock(part: Any, *arguments: Any, **keywords: Any) -> Any:
    if is_stock(part):
        return part(*arguments, **keywords)
    keywords.pop("training", None)
    if "training" in inspect.signature(part.call).parameters:
        keywords["training"] = None  # Leaves its dropout to be decided at each call.
    try:
        return _traced(part, *arguments, **keywords)
    except InputError:
        if not isinstance(part, keras.layers.Lambda):
            raise
        try:  # TensorFlow's own functions take no symbolic tensors, but we know a few of them.
            return apply_operations(recognise(part.get_config(), is_tf2=True), *arguments)
        except UnrecognisedError as error:
            raise InputError(
                f"The Lambda {part.name!r} cannot be stored in a model file: {error}. {_ADVICE}"
            ) from error


def _traced(part: Any, *arguments: Any, **keywords: Any) -> Any:
    """The operations that a custom layer or model calls on symbolic tensors."""
    refusal = f"The {type(part).__name__} {part.name!r} cannot be stored in a model file"
    own: dict[str, Any] = {}
    part.save_own_variables(own)
    if own:
        raise InputError(f"{refusal}: it has weights of its own. {_ADVICE}")
    try:
        return part.call(*arguments, **keywords)
    except Exception as error:  # It is the user's code, which may raise anything.
        raise InputError(f"{refusal}: it does more than call Keras. {_ADVICE}") from error

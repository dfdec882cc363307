"""Restates a live network in stock layers and operations alone, so that a file can hold it."""

from typing import Any

from autopilot.model.files.lambdas.as_layers import apply_operations
from autopilot.model.files.lambdas.marshalled import UnrecognisedError
from autopilot.model.files.lambdas.tracing import recognise
from autopilot.model.files.stock import is_stock
from autopilot.model.runtime.backend import keras
from autopilot.model.runtime.graph import is_graph, minds_training, one_or_all, retrace
from autopilot.preprocessing.errors import InputError

_DEEPEST_NESTING = 10
_ADVICE = (
    "Write it with keras.ops or stock layers, and with no weights of its own, as in "
    "keras.ops.tanh(x / 255)."
)


def flattened(network: keras.Model) -> keras.Model:
    """It shares the network's layers. Lambdas and custom layers give way to what they call."""
    for _ in range(_DEEPEST_NESTING):
        # What a Lambda calls gets one more pass, and so the same care as the rest.
        was_stock = _is_all_stock(network)
        network = _unwrapped_once(network)
        if was_stock:
            return network
    raise InputError(f"The network has custom layers over {_DEEPEST_NESTING} deep. {_ADVICE}")


def _is_all_stock(part: Any) -> bool:
    return all(map(_is_all_stock, part.layers)) if is_graph(part) else is_stock(part)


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
    if type(part).__name__ == "GetItem" and is_stock(part):
        return part(arguments[0], _without_ellipsis(arguments[1], len(arguments[0].shape)))
    if is_stock(part):
        return part(*arguments, **keywords)
    keywords.pop("training", None)
    if minds_training(part):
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


def _without_ellipsis(key: Any, rank: int) -> Any:
    """Keras cannot read x[..., 0] back from a .h5 file, though it can x[:, :, :, 0]."""
    parts = list(key) if isinstance(key, tuple | list) else [key]
    for place, part in enumerate(parts):
        if part is Ellipsis:
            spanned = rank + 1 - sum(each is not None for each in parts)
            return (*parts[:place], *[slice(None)] * spanned, *parts[place + 1 :])
    return key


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

"""Walks a live Keras network, whatever it is nested in."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from autopilot.model.runtime.backend import keras, tf
from autopilot.preprocessing.transform import RAW_RANGE

Apply = Callable[..., Any]  # Takes a layer or an operation, and then its arguments.


def one_or_all(tensors: list[Any]) -> Any:
    """Keras tells a lone tensor from a list of one."""
    return tensors[0] if len(tensors) == 1 else tensors


def all_layers(network: keras.Model) -> list[Any]:
    """Those inside nested models and custom layers too, for which Keras has no public way."""
    return list(network._flatten_layers())


def taking_images(network: keras.Model) -> keras.Model:
    """A network for grey images may have been given no axis for its one channel."""
    shape = network.inputs[0].shape[1:]
    if len(shape) != 2:
        return network
    image = keras.Input((*shape, 1), name="image")
    return keras.Model(image, network(keras.layers.Reshape(shape)(image)))


def is_graph(part: object) -> bool:
    """A model that is only its layers, and has no code of its own."""
    return isinstance(part, keras.Sequential | keras.Function)


def minds_training(operation: Any) -> bool:
    return "training" in inspect.signature(operation.call).parameters


def retrace(network: keras.Model, apply: Apply) -> tuple[list[Any], list[Any]]:
    """New inputs and outputs, with `apply` called in place of each layer, in nested models too."""

    def call(part: Any, *arguments: Any, **keywords: Any) -> Any:
        if not is_graph(part):
            return apply(part, *arguments, **keywords)
        # As in base(x, training=False), which keeps a pretrained part's statistics.
        mode = {} if keywords.get("training") is None else {"training": keywords["training"]}

        def call_inner(inner: Any, *arguments: Any, **keywords: Any) -> Any:
            passed = mode if minds_training(inner) else {}
            return call(inner, *arguments, **passed | keywords)

        tensors = arguments[0] if arguments else keywords["inputs"]
        if isinstance(part, keras.Function):  # clone_model does the same, but for one level only.
            outputs = part._run_through_graph(tensors, call_fn=call_inner)
            return one_or_all(outputs) if isinstance(outputs, list) else outputs
        for layer in part.layers:
            tensors = call_inner(layer, tensors)
        return tensors

    names = ["image", *(each.name for each in network.inputs[1:])]
    inputs = [
        keras.Input(each.shape[1:], dtype=each.dtype, name=name)
        for each, name in zip(network.inputs, names, strict=True)
    ]
    return inputs, tf.nest.flatten(call(network, one_or_all(inputs)))


class Link(NamedTuple):
    operation: Any
    source: Any
    result: Any


def main_path(network: keras.Model) -> tuple[Any, list[Link]]:
    """The image, and the longest chain of layers that leads from it to the steering."""
    chains: dict[int, list[Link]] = {}

    def note(operation: Any, *arguments: Any, **keywords: Any) -> Any:
        results = operation(*arguments, **keywords)
        given = tf.nest.flatten([arguments, keywords])
        sources = [each for each in given if isinstance(each, keras.KerasTensor)]
        # The largest comes first, so that the chain takes no detour through a gate.
        source = max(sources, key=lambda each: (_area(each), len(chains.get(id(each), ()))))
        for result in tf.nest.flatten(results):
            chains[id(result)] = [*chains.get(id(source), ()), Link(operation, source, result)]
        return results

    _, outputs = retrace(network, note)
    path = chains[id(outputs[0])]
    return path[0].source, path


def _area(tensor: Any) -> int:
    return int(np.prod([side or 1 for side in tensor.shape[1:3]])) if len(tensor.shape) == 4 else 0


def pixel_range(network: keras.Model) -> tuple[float, float] | None:
    """What black and white are by the first weights. None if it measures the pixels itself."""
    image, path = main_path(network)
    scaled, is_measured = image, False
    for operation, _, result in path:
        kind = type(operation).__name__
        is_measured = kind.endswith("Normalization") and kind != "Normalization"
        # A frozen EinsumDense is how we keep a Lambda that resizes.
        is_fixed = kind == "Normalization" or (kind == "EinsumDense" and not operation.trainable)
        if is_measured or (getattr(operation, "weights", None) and not is_fixed):
            break
        if len(result.shape) == 4:
            scaled = result
    black, white = RAW_RANGE
    if scaled is not image:
        flats = np.stack([np.full(image.shape[1:], each, np.float32) for each in (black, white)])
        seen = np.asarray(keras.Model(image, scaled)(flats, training=False), float)
        middles = seen[:, seen.shape[1] // 2, seen.shape[2] // 2]
        black, white = np.nan_to_num(middles).mean(axis=1).round(4).tolist()
    if np.allclose((black, white), RAW_RANGE, atol=0.1):  # Grey's weights sum to not quite 1.
        return None if is_measured else RAW_RANGE
    return black, white

"""Builds a user's network, and finds the input that it was written for."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from autopilot.model.files.flattening import flattened
from autopilot.model.options import Options
from autopilot.model.runtime.backend import keras
from autopilot.model.runtime.conversion import probes_for, run_once
from autopilot.model.runtime.graph import main_path, pixel_range
from autopilot.model.user_code import blaming_user_code
from autopilot.preprocessing.errors import InputError
from autopilot.preprocessing.inputs import extra_shapes
from autopilot.preprocessing.transform import CONTRAST_REACH_PX, RAW_RANGE, Transform

_PILOTNET_SIZE = (200, 66)


def build_own(
    build: Callable[..., Any], transform: Transform, options: Options
) -> tuple[keras.Model, Transform]:
    """The network, and `transform` fitted to it in all that the options leave open."""
    whole = replace(
        transform, rows=transform.rows if options.crop else (0, transform.frame_size[1])
    )
    whole = replace(whole, size=whole.crop_size)
    larger = [] if options.size else [replace(transform, size=_PILOTNET_SIZE), whole]
    for offered in dict.fromkeys([transform, *larger]):
        is_last = offered == (larger or [transform])[-1]
        with blaming_user_code(f"The network cannot be built for {_words(offered.input_shape)}"):
            try:
                network = _built(build, offered.input_shape)
            except ValueError:  # As when its convolutions use the image up.
                if is_last:
                    raise
                continue
        flat = flattened(network)
        shape = _image_shape(network)
        if is_last or shape != offered.input_shape or not _first_crop(flat):
            break
    if shape != offered.input_shape:  # It has an Input of its own.
        offered = _fitted_to(shape, whole if shape[1::-1] == whole.size else transform, options)
    if not options.scaling and pixel_range(flat) not in (None, RAW_RANGE):
        offered = replace(offered, scaling="none")
    return network, offered


def unseen_rows(network: keras.Model, transform: Transform) -> tuple[int, int]:
    """How many rows at the input's top and bottom make no difference to the steering."""
    crop = _first_crop(flattened(network))
    if (
        not crop
        or transform.size != transform.crop_size
        or transform.scaling in ("standardise", "log")
    ):
        return 0, 0
    reach = CONTRAST_REACH_PX if transform.scaling == "local-contrast" else 0
    above, below = (max(rows - reach, 0) for rows in crop.cropping[0])
    image, *others = probes_for(network)
    blacked = np.pad(image[above : len(image) - below], ((above, below), (0, 0), (0, 0)))
    steering = [run_once(network, each, *others)[0] for each in (image, blacked, 0 * image)]
    # The third shows that the trial can tell: an untrained network may ignore everything.
    return (above, below) if steering[2] != steering[0] == steering[1] else (0, 0)


def check_ends(network: keras.Model, inputs: tuple[str, ...]) -> None:
    taken = [tuple(each.shape[1:]) for each in network.inputs[1:]]
    if taken != (given := list(extra_shapes(inputs).values())):
        raise InputError(
            f"After the image, the network takes inputs of shapes {taken}, and --inputs "
            f"{','.join(inputs)} gives {given}."
        )
    shapes = [tuple(each.shape[1:]) for each in network.outputs]
    if len(shapes) > 1 or None in shapes[0] or np.prod(shapes[0]) != 1:
        raise InputError(
            f"The network gives outputs of shape {', '.join(map(str, shapes))}, not one steering "
            "value. End it with Flatten or pooling, and then Dense(1)."
        )


def as_functional(network: Any, shape: tuple[int, ...]) -> keras.Model:
    """A subclass, or a Sequential with no Input, has no shapes until it is called."""
    if not isinstance(network, keras.Model):
        raise InputError(f"The network must be a Keras 3 model, not {type(network).__name__}.")
    if isinstance(network, keras.Sequential) and not network.built:
        network.build((None, *shape))
    inputs = getattr(network, "inputs", None)
    if inputs and None not in inputs[0].shape[1:]:
        return network
    image = keras.Input(shape, name="image")
    return keras.Model(image, network(image))


def _built(build: Callable[..., Any], shape: tuple[int, int, int]) -> keras.Model:
    if isinstance(build, keras.Model):
        network = build
    else:
        network = build(shape) if _takes_shape(build) else build()
    network = as_functional(network, shape)
    if any(0 in link.result.shape for link in main_path(network)[1]):
        raise ValueError("its layers leave nothing of the image")
    run_once(network, *probes_for(network))  # Some mistakes show only on real numbers.
    return network


def _takes_shape(build: Callable[..., Any]) -> bool:
    """Not every function does, as in nvidia_model(dropout=0.5)."""
    first = next(iter(inspect.signature(build).parameters.values()), None)
    if first is None or first.kind not in (first.POSITIONAL_ONLY, first.POSITIONAL_OR_KEYWORD):
        return False
    return first.default is first.empty or "shape" in first.name


def _image_shape(network: keras.Model) -> tuple[int, int, int]:
    shape = tuple(network.inputs[0].shape[1:])
    if len(shape) != 3 or shape[2] not in (1, 3):
        raise InputError(
            f"The network takes inputs of shape {shape}, not an image of height x width x 1 or 3 "
            "channels. Begin it with keras.Input(input_shape)."
        )
    return shape[0], shape[1], shape[2]


def _first_crop(flat: keras.Model) -> Any:
    """The layer with which it crops the image before any that learns, if it has one."""
    for link in main_path(flat)[1]:
        if isinstance(link.operation, keras.layers.Cropping2D):
            return link.operation
        if getattr(link.operation, "trainable_weights", None):
            break
    return None


def _fitted_to(shape: tuple[int, int, int], transform: Transform, options: Options) -> Transform:
    colour = options.colour or (transform.colour if shape[2] == 3 else "gray")
    try:
        fitted = replace(
            transform, size=transform.size if options.size else shape[1::-1], colour=colour
        )
    except ValueError as error:
        raise InputError(f"The network takes {_words(shape)}, but {error}.") from error
    if fitted.input_shape != shape:
        raise InputError(
            f"The network takes {_words(shape)}, and the options make "
            f"{_words(fitted.input_shape)}. Drop --size and --colour, or begin the network with "
            "keras.Input(input_shape)."
        )
    return fitted


def _words(shape: tuple[int, int, int]) -> str:
    return f"{'grey' if shape[2] == 1 else 'colour'} images of {shape[1]}x{shape[0]}"

"""The few things that a Lambda may do to an image, and a stand-in that notes them down."""

import math
from dataclasses import dataclass
from typing import Any

from autopilot.model.files.lambdas.marshalled import UnrecognisedError
from autopilot.preprocessing.transform import MAX_SIDE_PX


@dataclass(frozen=True)
class Scale:
    factor: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True)
class Resize:
    height: int
    width: int
    method: str
    half_pixel_centres: bool  # TensorFlow 1 has none.
    align_corners: bool = False


@dataclass(frozen=True)
class Crop:
    rows: tuple[int | None, int | None]
    columns: tuple[int | None, int | None]


@dataclass(frozen=True)
class MixChannels:
    """One channel, as a weighted sum of the three."""

    weights: tuple[float, float, float]


Operation = Scale | Resize | Crop | MixChannels


@dataclass(frozen=True)
class Image:
    """The Lambda's argument, and what has been done to it so far."""

    operations: tuple[Operation, ...] = ()

    def then(self, operation: Operation) -> "Image":
        return Image((*self.operations, operation))


@dataclass(frozen=True)
class Name:
    """A dotted name, such as tf.image.resize. It is only ever compared, never looked up."""

    path: str


_METHODS = ("bilinear", "nearest", "bicubic", "area")  # In the order of TensorFlow 1's numbers.
_TENSORFLOW = ("tf", "ktf", "tensorflow", "K", "keras", "backend")
_SYMBOLIC_ARITHMETIC = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "truediv": "/"}


def arithmetic(symbol: str, left: Any, right: Any) -> Image | float:
    if isinstance(right, Image) and symbol != "/":
        if symbol == "-":
            symbol, right = "+", right.then(Scale(-1))
        left, right = right, left
    if not isinstance(right, int | float) or not isinstance(left, Image | int | float):
        raise UnrecognisedError("its arithmetic uses something other than constants")
    if not math.isfinite(right) or (symbol == "/" and not right):
        raise UnrecognisedError("its result would not be finite")
    factor = {"*": right, "/": 1 / (right or 1)}.get(symbol, 1)
    offset = {"+": right, "-": -right}.get(symbol, 0)
    return left.then(Scale(factor, offset)) if isinstance(left, Image) else left * factor + offset


def subscript(image: Any, index: Any) -> Image:
    """x[:, top:bottom, left:right, :], or one channel as x[:, :, :, 1:2]."""
    everything = slice(None)
    if isinstance(image, Image) and isinstance(index, tuple):
        if len(index) == 2 and index[0] is Ellipsis:
            index = (everything, everything, everything, index[1])
        parts = (*index, *[everything] * (4 - len(index)))
        if all(isinstance(part, slice) and part.step is None for part in parts):
            batch, rows, columns, channels = parts
            kept = range(3)[channels]
            if batch == everything and len(kept) in (1, 3):
                cropped: Image = image.then(
                    Crop((rows.start, rows.stop), (columns.start, columns.stop))
                )
                one_channel = MixChannels((float(0 in kept), float(1 in kept), float(2 in kept)))
                return cropped.then(one_channel) if len(kept) == 1 else cropped
    raise UnrecognisedError("it indexes the image in an unusual way")


def call(function: Any, arguments: list[Any], keywords: dict[str, Any], is_tf2: bool | None) -> Any:
    path = function.path if isinstance(function, Name) else "something"
    root, last = path.partition(".")[0], path.rpartition(".")[2]
    if root in _TENSORFLOW and last in _SYMBOLIC_ARITHMETIC and len(arguments) == 2:
        return arithmetic(_SYMBOLIC_ARITHMETIC[last], *arguments)
    if root in _TENSORFLOW and arguments and isinstance(image := arguments[0], Image):
        rest = [*arguments[1:], *keywords.values()]
        if last == "cast" and rest in (["float32"], [Name(f"{root}.float32")]):
            return image
        if path.endswith(".image.rgb_to_grayscale") and not rest:
            return image.then(MixChannels((0.2989, 0.5870, 0.1140)))
        if ".image.resize" in path:
            return image.then(_resize(path, arguments[1:], keywords, is_tf2))
    raise UnrecognisedError(f"it calls {path[:60]}")


def _resize(
    path: str, arguments: list[Any], keywords: dict[str, Any], is_tf2: bool | None
) -> Resize:
    variant = path.rpartition(".resize")[2].removeprefix("_").removesuffix("_neighbor")
    names = ("size", "align_corners") if variant in _METHODS else ("size", "method")
    given = dict(zip(names, arguments, strict=False)) | keywords
    method = variant if variant in _METHODS else given.pop("method", "bilinear")
    if isinstance(method, Name) and "ResizeMethod." in method.path:
        method = method.path.rpartition(".")[2].lower().removesuffix("_neighbor")
    method = _METHODS[method] if isinstance(method, int) else method
    height, width = given.pop("size")
    align_corners = bool(given.pop("align_corners", False))
    if (
        given
        or len(arguments) > 2
        or method not in _METHODS
        or variant not in ("", "images", *_METHODS)
    ):
        raise UnrecognisedError("it resizes with unusual options")
    if not all(isinstance(side, int) and 0 < side <= MAX_SIDE_PX for side in (height, width)):
        raise UnrecognisedError("the size that it resizes to is not in the file")
    half_pixel_centres = False if variant or ".v1." in path else is_tf2
    if half_pixel_centres is None:
        raise UnrecognisedError(
            "tf.image.resize differs in TensorFlow 1 and 2, and either may be meant"
        )
    return Resize(height, width, method, half_pixel_centres, align_corners)

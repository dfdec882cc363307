"""Works out what a Lambda computes, from its bytes or from a formula that the user states."""

import ast
import base64
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autopilot.model.files.lambdas.marshalled import Function, UnrecognisedError, read_function
from autopilot.model.files.lambdas.opcodes import instructions
from autopilot.model.files.lambdas.operations import (
    Image,
    Name,
    Operation,
    arithmetic,
    call,
    subscript,
)
from autopilot.preprocessing.errors import InputError

_MALFORMED = (IndexError, KeyError, TypeError, ValueError, AttributeError, SyntaxError)
_LONGEST_CODE = 20_000
_AST_SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}


class Formulas:
    """What the user says that named layers compute, where a file cannot be trusted to."""

    def __init__(self, path: Path, stated: Mapping[str, str]) -> None:
        self._path, self._stated, self._unused = path, stated, set(stated)

    def is_stated(self, name: str) -> bool:
        return name in self._stated

    def operations(
        self, name: str, config: dict[str, Any], is_tf2: bool | None
    ) -> tuple[Operation, ...]:
        """As stated, or else as the Lambda's own bytes say."""
        self._unused.discard(name)
        try:
            if self.is_stated(name):
                return read_formula(self._stated[name])
            return recognise(config, is_tf2)
        except UnrecognisedError as error:
            raise InputError(
                f"{self._path}: cannot tell what the Lambda {name!r} computes ({error}), "
                "and code in a model file is never run. State it to `autopilot import`, as in "
                f'--lambda "{name}=x/255-0.5".'
            ) from error

    def check_all_used(self) -> None:
        if self._unused:
            raise InputError(f"{self._path} has no layer {min(self._unused)!r}.")


def recognise(config: dict[str, Any], is_tf2: bool | None) -> tuple[Operation, ...]:
    """The operations of a Lambda layer's config, or UnrecognisedError."""
    try:
        stored = config["function"]
        kind = stored.get("class_name") if isinstance(stored, dict) else config.get("function_type")
        if kind == "function":
            raise UnrecognisedError("the file holds only the function's name")
        function = read_function(_code_bytes(stored))
        if function.argument_count != 1 or config.get("arguments"):
            raise UnrecognisedError("it takes arguments besides the image")
        return _operations_of(_follow(function, is_tf2))
    except UnrecognisedError:
        raise
    except _MALFORMED as error:
        raise UnrecognisedError("its code cannot be read") from error


def read_formula(formula: str) -> tuple[Operation, ...]:
    """The operations of a formula in x, such as `x / 255 - 0.5`. It is parsed, never run."""
    try:
        return _operations_of(_value_of(ast.parse(formula.strip(), mode="eval").body))
    except UnrecognisedError:
        raise
    except (*_MALFORMED, RecursionError) as error:
        raise UnrecognisedError("it is not a formula in x") from error


def _operations_of(result: Any) -> tuple[Operation, ...]:
    if not isinstance(result, Image):
        raise UnrecognisedError("its result is not made from the image")
    return result.operations


def _code_bytes(stored: Any) -> bytes:
    if isinstance(stored, dict):
        stored = stored.get("items") or stored["config"]["code"]
    text = stored if isinstance(stored, str) else stored[0]
    if len(text) > _LONGEST_CODE:
        raise UnrecognisedError("it is too long to be a simple one")
    # Up to Keras 2.0.8 the bytes were stored as raw text, and since then as base64.
    return base64.b64decode(text) if text.isascii() else text.encode("raw_unicode_escape")


def _follow(function: Function, is_tf2: bool | None) -> Any:
    """Trace straight-line instructions over stand-ins for the image and for names."""
    stack: deque[Any] = deque()
    variables: dict[int, Any] = {0: Image()}
    keyword_names: tuple[str, ...] = ()

    def pop(count: int) -> list[Any]:
        return [stack.pop() for _ in range(count)][::-1]

    for name, argument in instructions(function.code):
        match name:
            case "return":
                return stack.pop()
            case "load":
                stack.append(variables[argument])
            case "store":
                variables[argument] = stack.pop()
            case "pop":
                stack.pop()
            case "constant":
                stack.append(function.constants[argument])
            case "global" | "import":
                pop(2 if name == "import" else 0)
                stack.append(Name(function.names[argument]))
            case "attribute" | "import_from":
                owner = stack.pop() if name == "attribute" else stack[-1]
                stack.append(Name(f"{owner.path}.{function.names[argument]}"))
            case "tuple":
                stack.append(tuple(pop(argument)))
            case "extend":
                stack.append(tuple(item for part in pop(2) for item in part))
            case "slice":
                stack.append(slice(*pop(argument)))
            case "subscript":
                stack.append(subscript(*pop(2)))
            case "negate":
                stack.append(arithmetic("*", stack.pop(), -1))
            case "keywords":
                keyword_names = function.constants[argument]
            case "call" | "call_keywords":
                keyword_names = stack.pop() if name == "call_keywords" else keyword_names
                pairs = pop(2 * (argument >> 8))  # Only Python 3.5 has these.
                keywords = dict(zip(pairs[::2], pairs[1::2], strict=True))
                keywords |= dict(zip(keyword_names, pop(len(keyword_names)), strict=True))
                arguments = pop((argument & 255) - len(keyword_names))
                stack.append(call(stack.pop(), arguments, keywords, is_tf2))
                keyword_names = ()
            case _:
                stack.append(arithmetic(name, *pop(2)))
    raise UnrecognisedError("it returns nothing")


def _value_of(node: ast.expr | None) -> Any:
    match node:
        case None:
            return None
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return Image() if name == "x" else Name(name)
        case ast.Attribute(owner, name):
            return Name(f"{_value_of(owner).path}.{name}")
        case ast.Tuple(items) | ast.List(items):
            return tuple(map(_value_of, items))
        case ast.Slice(start, stop, step):
            return slice(*map(_value_of, (start, stop, step)))
        case ast.Subscript(image, index):
            return subscript(_value_of(image), _value_of(index))
        case ast.UnaryOp(ast.USub(), operand):
            return arithmetic("*", _value_of(operand), -1)
        case ast.BinOp(left, operator, right):
            return arithmetic(_AST_SYMBOLS[type(operator)], _value_of(left), _value_of(right))
        case ast.Call(function, arguments, keywords):
            named = {str(each.arg): _value_of(each.value) for each in keywords}
            return call(_value_of(function), list(map(_value_of, arguments)), named, is_tf2=True)
    raise UnrecognisedError("it does more than scale, crop or resize")

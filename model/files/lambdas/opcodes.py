"""The instructions of Python 3.5 to 3.13 that simple Lambdas use, in one spelling."""

from collections.abc import Iterator

from autopilot.model.files.lambdas.marshalled import UnrecognisedError

_UP_TO_3_12 = {
    1: "pop", 9: "skip", 11: "negate", 25: "subscript", 83: "return", 100: "constant",
    102: "tuple", 103: "tuple", 106: "attribute", 108: "import", 109: "import_from",
    116: "global", 124: "load", 125: "store", 133: "slice", 160: "attribute", 162: "extend",
}  # fmt: skip
_UP_TO_3_10 = _UP_TO_3_12 | {
    20: "*", 23: "+", 24: "-", 27: "/", 29: "/", 55: "+", 56: "-", 57: "*",
    131: "call", 141: "call_keywords", 161: "call",
}  # fmt: skip
_3_11_AND_3_12 = _UP_TO_3_12 | {
    0: "skip", 2: "skip", 122: "binary", 151: "skip", 166: "skip", 171: "call", 172: "keywords",
}  # fmt: skip
_3_13 = {
    0: "skip", 5: "subscript", 30: "skip", 32: "pop", 34: "skip", 36: "return", 42: "negate",
    45: "binary", 47: "tuple", 50: "slice", 52: "tuple", 53: "call", 57: "call_keywords",
    74: "import_from", 75: "import", 81: "extend", 82: "attribute", 83: "constant", 85: "load",
    88: "load_two", 91: "global", 110: "store", 111: "store_load", 149: "skip",
}  # fmt: skip
_BINARY = {0: "+", 5: "*", 10: "-", 11: "/", 13: "+", 18: "*", 23: "-", 24: "/"}
_BY_FIRST_BYTE = {151: _3_11_AND_3_12, 149: _3_13}  # Since 3.11, code starts with RESUME.
_RETURN_3_5, _FIRST_WITH_ARGUMENT_3_5, _LOAD_ATTR = 83, 90, 106


def instructions(code: bytes) -> Iterator[tuple[str, int]]:
    table = _BY_FIRST_BYTE.get(code[0], _UP_TO_3_10)
    is_3_5 = table is _UP_TO_3_10 and code[-1] == _RETURN_3_5
    position = 0
    while position < len(code):
        opcode = code[position]
        size = (3 if opcode >= _FIRST_WITH_ARGUMENT_3_5 else 1) if is_3_5 else 2
        argument = int.from_bytes(code[position + 1 : position + size], "little")
        position += size
        name = table.get(opcode)
        if name == "binary":
            name = _BINARY.get(argument)
        if name is None or (is_3_5 and name == "call_keywords"):
            raise UnrecognisedError("it does more than scale, crop or resize")
        # The lowest bit became a flag: for globals in 3.11, and for attributes in 3.12, which
        # shows itself by the nine empty cache slots that follow.
        in_3_12 = opcode == _LOAD_ATTR and code[position : position + 18] == bytes(18)
        if (name == "global" and table is not _UP_TO_3_10) or (
            name == "attribute" and (table is _3_13 or in_3_12)
        ):
            argument >>= 1
        if name in ("load_two", "store_load"):
            yield name.partition("_")[0], argument >> 4
            yield "load", argument & 15
        elif name != "skip":
            yield name, argument

"""The error that commands show as a plain message, with no traceback."""


class InputError(Exception):
    """Something that the user gave cannot be used. The message names the cause."""

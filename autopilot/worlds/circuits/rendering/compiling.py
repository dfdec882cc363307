"""How Numba compiles the renderer."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba

_jit = partial(numba.njit, error_model="numpy", fastmath=True, no_cfunc_wrapper=True)
# Python never calls these, and its wrappers would only take time to compile.
inlined = _jit(forceinline=True, no_cpython_wrapper=True)


def compiled(function: Callable[..., None]) -> Any:
    kernel = _jit(nogil=True)(function)
    with suppress(RuntimeError):  # No folder can be written, so each start compiles it again.
        kernel.enable_caching()
    return kernel

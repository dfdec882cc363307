"""How Numba compiles the renderer."""

import numba

# Python never calls these, and its wrappers would take most of the time to compile.
inlined = numba.njit(
    error_model="numpy",
    fastmath=True,
    forceinline=True,
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
)
compiled = numba.njit(
    error_model="numpy", fastmath=True, cache=True, nogil=True, no_cfunc_wrapper=True
)

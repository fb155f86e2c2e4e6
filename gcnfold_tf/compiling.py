"""How this package compiles its Numba functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numba

# Not all of fast math: a result out of range must show as infinity or NaN.
FAST_MATH = ("contract", "reassoc", "nsz")
_OPTIONS: dict[str, Any] = {"fastmath": set(FAST_MATH), "error_model": "numpy"}

compiled = numba.njit(**_OPTIONS, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""For a function that only compiled code calls."""

helper = numba.njit(
    **_OPTIONS, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False, forceinline=True
)
"""For a small one that makes no array. Counting references would cost more than its work."""


def cached(function: Callable[..., Any]) -> Any:
    """For a function that Python calls. It is compiled once for each installation."""
    try:
        return numba.njit(**_OPTIONS, nogil=True, cache=True)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return numba.njit(**_OPTIONS, nogil=True)(function)

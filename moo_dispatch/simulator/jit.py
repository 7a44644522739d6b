"""How the core is compiled. With NUMBA_DISABLE_JIT=1 both decorators leave Python as it is."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

from moo_dispatch.sources import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code allocates nothing, so reference counting, a large share of its time, can go.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def inline(function: Function) -> Function:
    """A part of the core, callable only from compiled code."""
    return cast("Function", njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def routine(function: Function) -> Function:
    """Like `inline`, for parts too large to copy into each caller."""
    return cast("Function", njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def kernel(function: Function) -> Function:
    """An entry point, cached on disk."""
    # Numba only notices edits to the defining file, so the cache's name covers all the others.
    function.__qualname__ += "_" + source_digest("terminal", "simulator")
    try:
        return cast("Function", njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # no folder can hold the cache
        return cast("Function", njit(nogil=True, **_OPTIONS)(function))

"""How the core is compiled. With NUMBA_DISABLE_JIT=1 both decorators leave Python as it is."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

from numba import njit

from moo_dispatch.sources import source_digest

# Compiled code allocates nothing, so reference counting, a large share of its time, can go.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of the core, callable only from compiled code."""
    return cast("Function", njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def routine[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `inline`, for parts too large to copy into each caller."""
    return cast("Function", njit(no_cpython_wrapper=True, **_OPTIONS)(function))


@cache
def _drop_empty_files(folder: Path) -> None:
    """A full disk or a power cut leaves them, and Numba would fail on reading one."""
    for path in folder.glob("*.nb[ic]"):
        with suppress(FileNotFoundError):
            if not path.stat().st_size:
                path.unlink()


def kernel[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """An entry point, cached on disk."""
    options = _OPTIONS | options
    # Numba only notices edits to the defining file, so the cache's name covers all the others.
    function.__qualname__ += "_" + source_digest("terminal", "simulator")
    try:
        compiled = njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # no folder can hold the cache
        return cast("Function", njit(nogil=True, **options)(function))
    if compiled is not function:
        _drop_empty_files(Path(compiled.stats.cache_path))
    return cast("Function", compiled)

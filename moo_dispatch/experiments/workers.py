"""Worker processes, each on one core."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

import loky

# loky starts clean interpreters, where a fork after Numba or torch would hang. Unlike the standard
# pool, it carries functions defined in a notebook or a script, and never reruns that script.
CONTEXT = loky.backend.get_context("loky")
_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    # Otherwise glibc hands every large tensor back to the system, and faults it in again.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
}


def available_cores() -> int:
    return int(loky.cpu_count())


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _start_worker(parent: int, setup: Callable[..., None] | None, *arguments: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers itself
    if os.name == "posix":
        threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    if setup:
        setup(*arguments)


@contextmanager
def worker_pool(
    workers: int, setup: Callable[..., None] | None = None, *arguments: Any
) -> Iterator[Executor]:
    """A pool whose workers are stopped at once on the way out, whatever they are doing."""
    pool = loky.ProcessPoolExecutor(
        workers,
        context=CONTEXT,
        initializer=_start_worker,
        initargs=(os.getpid(), setup, *arguments),
        env=_ENVIRONMENT,
    )
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)

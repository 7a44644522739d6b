"""Worker processes on this machine, each on one core."""

import os
import signal
import threading
import time
from collections.abc import Callable, Collection, Hashable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from typing import Any

import loky

WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # or loading torch would pass for a leak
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


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers itself
    if os.name == "posix":
        threading.Thread(target=_die_with, args=(parent,), daemon=True).start()


def _new_pool(workers: int) -> Any:
    # loky starts clean interpreters, where a fork after Numba or torch would hang. Unlike the
    # standard pool, it carries functions from a notebook or a script, and never reruns that script.
    return loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(os.getpid(),), env=WORKER_ENVIRONMENT
    )


@contextmanager
def worker_pool(workers: int) -> Iterator[Executor]:
    """A pool whose workers are stopped at once on the way out, whatever they are doing."""
    pool = _new_pool(workers)
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


class LocalExecutor:
    """Each worker is a pool of its own, because a pool fails as a whole when one process dies."""

    deaths: tuple[type[BaseException], ...] = (BrokenExecutor,)

    def __init__(self, size: int) -> None:
        self._size, self._pools = size, dict[Hashable, Any]()

    def workers(self) -> Collection[Hashable]:
        return range(self._size)

    def submit(self, worker: Hashable, call: Callable[[], Any]) -> Future[Any]:
        try:
            return self._pools[worker].submit(call)  # type: ignore[no-any-return]
        except KeyError, BrokenExecutor:
            self._pools[worker] = _new_pool(1)
            return self.submit(worker, call)

    def close(self) -> None:
        for pool in self._pools.values():
            pool.shutdown(kill_workers=True)

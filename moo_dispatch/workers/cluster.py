"""Workers on a Dask cluster."""

import logging
import time
from collections.abc import Callable, Collection, Hashable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from typing import Any

lazy from distributed.protocol.pickle import dumps, loads

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.workers import time_slices

CONNECT_WITHIN_S = 10
POLL_EVERY_S = 1.0


def _statuses(dask_scheduler: Any) -> dict[str, str]:
    return {address: worker.status.name for address, worker in dask_scheduler.workers.items()}


def _open_and_call(sealed: bytes) -> Any:
    """Calls travel sealed, or the scheduler would have to import users' own modules too."""
    try:
        call = loads(sealed)
    except ModuleNotFoundError as error:
        raise InputError(
            f"Dask's workers can't import {error.name}; put it on their path"
        ) from error
    return call()


class DaskExecutor:
    """One task at a time in each process, whatever its threads: seeds are a process's own."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise InputError("--scheduler needs Dask: pip install 'moo-dispatch[dask]'") from error
        self.deaths = (distributed.KilledWorker, CancelledError)
        self._address, self._called_at, self._present = address, -POLL_EVERY_S, list[str]()
        try:
            distributed.comm.resolve_address(address)  # a client hangs on an unknown protocol
            self._client: Any = distributed.Client(
                address, timeout=CONNECT_WITHIN_S, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"no Dask scheduler answers at {address}: {one_line(error)}"
            ) from error
        try:
            self._check("the scheduler", self._client.run_on_scheduler)
            if not self.workers():
                logging.getLogger("moo_dispatch").warning("Waiting for Dask workers to join")
        except InputError:
            self.close()
            raise

    def _check(self, who: str, run: Callable[..., Any]) -> None:
        """Without the package, Dask's own error would not name the cause."""
        try:
            run(version, "moo-dispatch")
        except PackageNotFoundError as error:
            raise InputError(f"moo-dispatch must be installed for {who} too") from error
        except OSError:
            pass  # it has just gone, which the next poll shows

    def workers(self) -> Collection[Hashable]:
        """Those that can work. They come and go, as a batch system starts and stops them."""
        if time.monotonic() - self._called_at >= POLL_EVERY_S:
            known = self._ask(self._client.run_on_scheduler, _statuses)
            present = [worker for worker in known if known[worker] == "running"]
            # Dask pauses a worker that is short of memory, and only we can free what it holds.
            if paused := [worker for worker in known if known[worker] == "paused"]:
                with suppress(OSError):
                    self._client.run(time_slices.forget, workers=paused)
            if new := [worker for worker in present if worker not in self._present]:
                self._check("Dask's workers", partial(self._client.run, workers=new))
            self._present, self._called_at = present, time.monotonic()
        return self._present

    def submit(self, worker: Hashable, call: Callable[[], Any]) -> Future[Any]:
        executor = self._client.get_executor(workers=[worker], pure=False)
        sealed = partial(_open_and_call, dumps(call))
        return self._ask(executor.submit, sealed)  # type: ignore[no-any-return]

    def _ask(self, question: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return question(*arguments)
        except Exception as error:  # Dask has no one class for a lost connection
            raise InputError(
                f"the Dask scheduler at {self._address} failed: {one_line(error)}; "
                "the same command goes on from the checkpoints"
            ) from error

    def close(self) -> None:
        self._client.close(timeout=1)

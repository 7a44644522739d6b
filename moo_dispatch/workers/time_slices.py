"""The worker's side of a task: run it for a time slice, report, and keep it until called again.

So a worker needs no disk and no channel of its own, and stops soon after its caller has.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from moo_dispatch.errors import InputError
from moo_dispatch.sources import fingerprint

SLICE_S = 1.0
MOST_KEPT = 8  # beyond which the oldest tasks count as abandoned

_under_way: dict[str, Iterator[Any]] = {}
_one_at_a_time = threading.Lock()  # DEAP and torch draw from generators that threads share


class TimeSlice(NamedTuple):
    reports: list[Any]
    over: bool


class ForgottenError(Exception):
    """The worker has started afresh since the task began."""


def begin(task_id: str, work: Callable[[], Iterator[Any]], callers: dict[str, str]) -> TimeSlice:
    for name, theirs in callers.items():
        if fingerprint()[name] != theirs:
            raise InputError(f"a worker's {name} is {fingerprint()[name]}, and here it is {theirs}")
    os.environ["OMP_NUM_THREADS"] = "1"  # torch's sums vary with its threads
    for abandoned in list(_under_way)[:-MOST_KEPT]:
        del _under_way[abandoned]
    _under_way[task_id] = work()
    return resume(task_id)


def resume(task_id: str) -> TimeSlice:
    work, reports = _under_way.pop(task_id, None), []
    if work is None:
        raise ForgottenError
    with _one_at_a_time:
        until = time.monotonic() + SLICE_S
        for item in work:
            reports.append(item)
            if time.monotonic() >= until:
                _under_way[task_id] = work
                return TimeSlice(reports, over=False)
    return TimeSlice(reports, over=True)


def forget() -> None:
    _under_way.clear()

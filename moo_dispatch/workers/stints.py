"""The worker's side of a task: run it for a short stint, report, and keep it until called again.

So a worker needs no disk and no channel of its own, and stops soon after its caller has.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from moo_dispatch.errors import InputError
from moo_dispatch.sources import fingerprint

STINT_S = 1.0
MOST_KEPT = 8  # beyond which the oldest tasks count as abandoned

_under_way: dict[str, Iterator[Any]] = {}
_one_at_a_time = threading.Lock()  # DEAP and torch draw from generators that threads share


class Stint(NamedTuple):
    news: list[Any]
    over: bool


class ForgottenError(Exception):
    """The worker has started afresh since the task began."""


def begin(ticket: str, work: Callable[[], Iterator[Any]], callers: dict[str, str]) -> Stint:
    for name, theirs in callers.items():
        if fingerprint()[name] != theirs:
            raise InputError(f"a worker's {name} is {fingerprint()[name]}, and here it is {theirs}")
    os.environ["OMP_NUM_THREADS"] = "1"  # torch's sums vary with its threads
    for abandoned in list(_under_way)[:-MOST_KEPT]:
        del _under_way[abandoned]
    _under_way[ticket] = work()
    return go_on(ticket)


def go_on(ticket: str) -> Stint:
    if ticket not in _under_way:
        raise ForgottenError
    work, news = _under_way.pop(ticket), []
    with _one_at_a_time:
        until = time.monotonic() + STINT_S
        for item in work:
            news.append(item)
            if time.monotonic() >= until:
                _under_way[ticket] = work
                return Stint(news, over=False)
    return Stint(news, over=True)

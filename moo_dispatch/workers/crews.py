"""Sharing tasks out among workers, local or on a cluster alike, and surviving their deaths."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, NamedTuple, Protocol, TypeVar
from uuid import uuid4

from moo_dispatch.errors import InputError
from moo_dispatch.learning.devices import check_device
from moo_dispatch.sources import fingerprint
from moo_dispatch.workers import stints
from moo_dispatch.workers.cluster import DaskCrew
from moo_dispatch.workers.local import LocalCrew, available_cores

LIVES = 3  # a task that this many workers die under, with nothing saved between, is given up
PATIENCE_S = 0.5  # between looks at who has joined or left


class Crew(Protocol):
    @property
    def deaths(self) -> tuple[type[BaseException], ...]:
        """The errors which mean that a worker has died."""

    def workers(self) -> Collection[Hashable]: ...

    def submit(self, worker: Hashable, call: Callable[[], Any]) -> "Future[Any]": ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Hands:
    """Who does the work: that many local processes, or the workers of a Dask scheduler."""

    workers: int | None = None
    scheduler: str | None = None
    device: str = "cpu"

    def __post_init__(self) -> None:
        if self.scheduler is None:  # a cluster's workers check their own
            check_device(self.device)
        if self.scheduler is not None and self.workers is not None:
            raise InputError("give workers or a scheduler, not both: a scheduler has its own")
        if self.workers is not None and self.workers < 1:
            raise InputError(f"workers must be at least 1, not {self.workers}")

    def crew(self) -> Crew:
        if self.scheduler is not None:
            return DaskCrew(self.scheduler)
        return LocalCrew(self.workers or available_cores())


class Task(Protocol):
    """Only `work`'s result travels to a worker. The rest runs here, where the disk is."""

    @property
    def label(self) -> str: ...

    def ready(self) -> bool: ...

    def work(self) -> Callable[[], Iterator[Any]]:
        """What is left to do, as a generator of news."""

    def hear(self, news: Any) -> bool:
        """Whether that saved any work for good."""


SomeTask = TypeVar("SomeTask", bound=Task)


class _Turn(NamedTuple, Generic[SomeTask]):
    task: SomeTask
    ticket: str
    future: "Future[stints.Stint]"


class _Foreman(Generic[SomeTask]):
    def __init__(self, tasks: list[SomeTask], crew: Crew, warn: Callable[[str], None]) -> None:
        self.waiting, self.crew, self.warn = tasks, crew, warn
        self.turns: dict[Hashable, _Turn[SomeTask]] = {}
        self.lost, self.failures = Counter[int](), list[Exception]()

    def run(self) -> Iterator[SomeTask]:
        while self.turns or any(task.ready() for task in self.waiting):
            present = self.crew.workers()
            for worker in present:
                if worker not in self.turns:
                    self._start(worker)
            if not self.turns:
                time.sleep(PATIENCE_S)
            wait([turn.future for turn in self.turns.values()], PATIENCE_S, FIRST_COMPLETED)
            for worker, turn in list(self.turns.items()):
                if (turn.future.done() or worker not in present) and self._settle(worker):
                    yield turn.task
        if self.failures:
            raise self.failures[0]

    def _start(self, worker: Hashable) -> None:
        if task := next((task for task in self.waiting if task.ready()), None):
            self.waiting.remove(task)
            ticket = uuid4().hex
            try:
                call = partial(stints.begin, ticket, task.work(), fingerprint())
            except InputError as error:
                self._fail(task, error)
            else:
                self.turns[worker] = _Turn(task, ticket, self.crew.submit(worker, call))

    def _settle(self, worker: Hashable) -> bool:
        """Take a worker's report, and say whether its task is finished."""
        task, ticket, future = self.turns.pop(worker)
        deaths: tuple[type[BaseException], ...] = (stints.ForgottenError, *self.crew.deaths)
        try:
            if not future.done():
                future.cancel()
                raise stints.ForgottenError
            stint = future.result()
            if sum(map(task.hear, stint.news)):
                self.lost[id(task)] = 0
        except deaths:
            self._try_again(task)
            return False
        except Exception as error:
            self._fail(task, error)
            return False
        if not stint.over:
            future = self.crew.submit(worker, partial(stints.go_on, ticket))
            self.turns[worker] = _Turn(task, ticket, future)
        return stint.over

    def _try_again(self, task: SomeTask) -> None:
        self.lost[id(task)] += 1
        if self.lost[id(task)] < LIVES:
            self.warn(f"{task.label}: its worker died, so another takes over")
            self.waiting.insert(0, task)
        else:
            self._fail(task, InputError(f"{task.label}: {LIVES} workers died; is memory short?"))

    def _fail(self, task: SomeTask, error: Exception) -> None:
        if self.turns or self.waiting:
            self.warn(f"{task.label}: failed; the others go on")
        self.failures.append(error)


def work_through(
    tasks: Iterable[SomeTask], hands: Hands, warn: Callable[[str], None] = lambda _: None
) -> Iterator[SomeTask]:
    """Yield each task as it finishes. A failure is raised once the others have finished."""
    if waiting := list(tasks):
        with closing(hands.crew()) as crew:
            yield from _Foreman(waiting, crew, warn).run()

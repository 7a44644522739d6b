"""Sharing tasks out among workers, local or on a cluster alike, and surviving their deaths."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol
from uuid import uuid4

from moo_dispatch.errors import InputError
from moo_dispatch.learning.devices import check_device
from moo_dispatch.sources import fingerprint
from moo_dispatch.workers import time_slices
from moo_dispatch.workers.cluster import DaskExecutor
from moo_dispatch.workers.local import LocalExecutor, available_cores

MAX_ATTEMPTS = 3  # a task that this many workers die under, with nothing saved between, is given up
WAIT_S = 0.5  # between looks at who has joined or left


class Executor(Protocol):
    @property
    def deaths(self) -> tuple[type[BaseException], ...]:
        """The errors which mean that a worker has died."""

    def workers(self) -> Collection[Hashable]: ...

    def submit(self, worker: Hashable, call: Callable[[], Any]) -> Future[Any]: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Resources:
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

    def executor(self) -> Executor:
        if self.scheduler is not None:
            return DaskExecutor(self.scheduler)
        return LocalExecutor(self.workers or available_cores())


class Task(Protocol):
    """Only `work`'s result travels to a worker. The rest runs here, where the disk is."""

    @property
    def label(self) -> str: ...

    def ready(self) -> bool: ...

    def work(self) -> Callable[[], Iterator[Any]]:
        """What is left to do, as a generator of reports."""

    def receive(self, report: Any) -> bool:
        """Whether that saved any work for good."""


class _Assignment[SomeTask: Task](NamedTuple):
    task: SomeTask
    task_id: str
    future: Future[time_slices.TimeSlice]


class _Scheduler[SomeTask: Task]:
    def __init__(
        self, tasks: list[SomeTask], executor: Executor, warn: Callable[[str], None]
    ) -> None:
        self.waiting, self.executor, self.warn = tasks, executor, warn
        self.assigned: dict[Hashable, _Assignment[SomeTask]] = {}
        self.lost, self.failures = Counter[int](), list[Exception]()

    def run(self) -> Iterator[SomeTask]:
        while self.assigned or any(task.ready() for task in self.waiting):
            present = self.executor.workers()
            for worker in present:
                if worker not in self.assigned:
                    self._start(worker)
            if not self.assigned:
                time.sleep(WAIT_S)
            wait(
                [assignment.future for assignment in self.assigned.values()],
                WAIT_S,
                FIRST_COMPLETED,
            )
            for worker, assignment in list(self.assigned.items()):
                if (assignment.future.done() or worker not in present) and self._settle(worker):
                    yield assignment.task
        if self.failures:
            raise self.failures[0]

    def _start(self, worker: Hashable) -> None:
        if task := next((task for task in self.waiting if task.ready()), None):
            self.waiting.remove(task)
            task_id = uuid4().hex
            try:
                call = partial(time_slices.begin, task_id, task.work(), fingerprint())
            except InputError as error:
                self._fail(task, error)
            else:
                self.assigned[worker] = _Assignment(
                    task, task_id, self.executor.submit(worker, call)
                )

    def _settle(self, worker: Hashable) -> bool:
        """Take a worker's report, and say whether its task is finished."""
        task, task_id, future = self.assigned.pop(worker)
        deaths: tuple[type[BaseException], ...] = (
            time_slices.ForgottenError,
            *self.executor.deaths,
        )
        try:
            if not future.done():
                future.cancel()
                raise time_slices.ForgottenError
            time_slice = future.result()
            if sum(map(task.receive, time_slice.reports)):
                self.lost[id(task)] = 0
        except deaths:
            self._try_again(task)
            return False
        except Exception as error:
            self._fail(task, error)
            return False
        if not time_slice.over:
            future = self.executor.submit(worker, partial(time_slices.resume, task_id))
            self.assigned[worker] = _Assignment(task, task_id, future)
        return time_slice.over

    def _try_again(self, task: SomeTask) -> None:
        self.lost[id(task)] += 1
        if self.lost[id(task)] < MAX_ATTEMPTS:
            self.warn(
                f"{task.label}: its worker died or ran short of memory, so another takes over"
            )
            self.waiting.insert(0, task)
        else:
            self._fail(
                task, InputError(f"{task.label}: {MAX_ATTEMPTS} workers died; is memory short?")
            )

    def _fail(self, task: SomeTask, error: Exception) -> None:
        if self.assigned or self.waiting:
            self.warn(f"{task.label}: failed; the others go on")
        self.failures.append(error)


def work_through[SomeTask: Task](
    tasks: Iterable[SomeTask], resources: Resources, warn: Callable[[str], None] = lambda _: None
) -> Iterator[SomeTask]:
    """Yield each task as it finishes. A failure is raised once the others have finished."""
    if waiting := list(tasks):
        with closing(resources.executor()) as executor:
            yield from _Scheduler(waiting, executor, warn).run()

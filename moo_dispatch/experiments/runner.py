"""Running many jobs on worker processes, reusing those that the store already has."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.scoring import run_job
from moo_dispatch.experiments.store import Run, RunStore
from moo_dispatch.experiments.workers import CONTEXT, worker_pool
from moo_dispatch.files import make_writable_folder

_to_parent: list[Any] = []


def _connect(queue: Any) -> None:
    _to_parent.append(queue)


def _work(job: Job, bases: Sequence[Run], store: RunStore) -> Run:
    return run_job(job, bases, store, lambda share: _to_parent[0].put((job.key, share)))


def with_bases(jobs: Iterable[Job]) -> dict[str, Job]:
    """The jobs and all that they build on, each once, bases first."""
    return {
        key: each for job in jobs for key, each in (with_bases(job.bases) | {job.key: job}).items()
    }


def run_jobs(
    jobs: Sequence[Job],
    store: RunStore,
    workers: int,
    report: Callable[[Job, float], None] = lambda *_: None,
) -> Iterator[Run]:
    """Yield each run as it finishes, those that `jobs` build on included.

    If a job fails, the others are still finished and stored before its error is raised.
    """
    make_writable_folder(store.folder)
    every = with_bases(jobs)
    done = {key: run for key in every if (run := store.find(key))}
    yield from done.values()
    # Small budgets go with dear episodes, so this starts the long runs first.
    waiting = sorted((job for key, job in every.items() if key not in done), key=lambda j: j.budget)
    running: set[Future[Run]] = set()
    failures, progress = list[BaseException](), CONTEXT.SimpleQueue()
    with worker_pool(workers, _connect, progress) as pool:
        while True:
            ready = [job for job in waiting if all(base.key in done for base in job.bases)]
            for job in ready[: workers - len(running)]:
                waiting.remove(job)
                running.add(pool.submit(_work, job, [done[base.key] for base in job.bases], store))
                report(job, 0.0)
            if not running:
                break
            finished, running = wait(running, timeout=0.2, return_when=FIRST_COMPLETED)
            while not progress.empty():
                key, share = progress.get()
                report(every[key], share)
            for future in finished:
                if failure := future.exception():
                    failures.append(failure)
                else:
                    run = future.result()
                    done[run.key] = run
                    yield run
    if failures:
        raise failures[0]

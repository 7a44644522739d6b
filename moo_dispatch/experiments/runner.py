"""Running many jobs on workers, reusing those that the store already has."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.records import Run
from moo_dispatch.experiments.scoring import run_job
from moo_dispatch.experiments.store import Artefact, RunStore
from moo_dispatch.experiments.training import Progress
from moo_dispatch.files import make_writable_folder, write_whole
from moo_dispatch.workers.scheduling import Resources, work_through

Report = Callable[[Job, float], None]  # is told what share of a job's training is done


@dataclass(eq=False)
class JobTask:
    job: Job
    store: RunStore
    done: dict[str, Run]
    report: Report = lambda *_: None

    @property
    def label(self) -> str:
        return self.job.label

    def ready(self) -> bool:
        return all(base.key in self.done for base in self.job.bases)

    def work(self) -> Callable[[], Iterator[Progress | Artefact]]:
        self.report(self.job, 0.0)
        bases = [self.store.artefact(base.key) for base in self.job.bases]
        return partial(run_job, self.job, bases, self.store.checkpoint(self.job.key))

    def receive(self, message: Progress | Artefact) -> bool:
        if isinstance(message, Artefact):
            self.done[self.job.key] = self.store.save(message)
            return True
        if message.checkpoint:
            write_whole(self.store.checkpoint_path(self.job.key), message.checkpoint)
        self.report(self.job, message.share)
        return bool(message.checkpoint)


def with_bases(jobs: Iterable[Job]) -> dict[str, Job]:
    """The jobs and all that they build on, each once, bases first."""
    return {
        key: each for job in jobs for key, each in (with_bases(job.bases) | {job.key: job}).items()
    }


def run_jobs(
    jobs: Sequence[Job],
    store: RunStore,
    resources: Resources,
    report: Report = lambda *_: None,
    warn: Callable[[str], None] = lambda _: None,
) -> Iterator[Run]:
    """Yield each run as it finishes, those that `jobs` build on included."""
    every = with_bases(jobs)
    make_writable_folder(store.folder)
    done = {key: run for key in every if (run := store.find(key))}
    for key, run in done.items():
        store.drop_checkpoint(key)  # a kill can fall between storing a run and this
        yield run
    # Small budgets go with dear episodes, so this starts the long runs first.
    waiting = sorted((job for key, job in every.items() if key not in done), key=lambda j: j.budget)
    for task in work_through(
        (JobTask(job, store, done, report) for job in waiting), resources, warn
    ):
        yield done[task.job.key]

"""Running a job in the test's own process, where it can be patched and interrupted."""

from dataclasses import replace

from moo_dispatch.experiments.jobs import plan_job
from moo_dispatch.experiments.profiles import PROFILES
from moo_dispatch.experiments.runner import JobTask
from moo_dispatch.problems.registry import problem_of
from tests.terminals import SMALL


def job_for(name, **changes):
    return replace(plan_job(name, PROFILES["quick"], problem_of(SMALL), "extended", 0), **changes)


def run_here(job, store, report=lambda _: None):
    store.folder.mkdir(parents=True, exist_ok=True)
    done = {base.key: store.find(base.key) or run_here(base, store) for base in job.bases}
    task = JobTask(job, store, done)
    for message in task.work()():
        task.receive(message)
        report(getattr(message, "share", 1.0))
    return done[job.key]


def numbers(run):
    curve = [(stage.episodes, stage.hypervolume, stage.idle_total_s) for stage in run.curve]
    return run.points, run.episodes, curve


def train_here(jobs, store, _resources):
    return [store.find(job.key) or run_here(job, store) for job in jobs]

"""Training with progress on the console."""

from collections.abc import Sequence

from moo_dispatch.cli.options import note, progress_bars
from moo_dispatch.errors import printable
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.records import Run
from moo_dispatch.experiments.runner import run_jobs, with_bases
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.workers.scheduling import Resources


def _result(run: Run) -> str:
    if len(run.points) > 1:
        return f"hypervolume {run.hypervolume:.4f}"
    values = zip(run.minimised, run.minimised.each, run.front[0], strict=True)
    return ", ".join(f"{name} {value:.1f} {each.unit}" for name, each, value in values)


def train_showing_progress(jobs: Sequence[Job], store: RunStore, resources: Resources) -> list[Run]:
    every, runs, bars = with_bases(jobs), [], {}
    with progress_bars() as progress:

        def report(job: Job, share: float) -> None:
            if job.key not in bars:  # its bar never quite fills, since scoring comes after
                bars[job.key] = progress.add_task(printable(job.label), total=1.001)
                if progress.disable:
                    going_on = store.checkpoint_path(job.key).exists()
                    note(f"{job.label}: {'resumed' if going_on else 'started'}")
            progress.update(bars[job.key], completed=share)

        for run in run_jobs(jobs, store, resources, report, note):
            runs.append(run)
            if run.key in bars:
                progress.remove_task(bars[run.key])
            note(
                f"{every[run.key].label}: {_result(run)} after {run.episodes:,} episodes, "
                f"{run.seconds:.0f} s{'' if run.key in bars else ' (reused)'}"
            )
    return runs

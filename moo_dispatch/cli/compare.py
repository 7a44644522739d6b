"""The commands that train solvers."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter
from cyclopts.validators import Number

from moo_dispatch.cli.options import (
    Device,
    Repeats,
    ReuseOlder,
    Scheduler,
    Seed,
    Workers,
    comma_list,
    note,
    progress_bars,
)
from moo_dispatch.cli.terminals import Where

if TYPE_CHECKING:
    from moo_dispatch.experiments.jobs import Job
    from moo_dispatch.experiments.records import Run
    from moo_dispatch.experiments.store import RunStore
    from moo_dispatch.workers.scheduling import Resources


def run_showing_progress(
    jobs: Sequence["Job"], store: "RunStore", resources: "Resources"
) -> list["Run"]:
    from moo_dispatch.experiments.runner import run_jobs, with_bases

    every, runs, bars = with_bases(jobs), {}, {}
    with progress_bars() as progress:

        def report(job: "Job", share: float) -> None:
            if job.key not in bars:
                bars[job.key] = progress.add_task(job.label, total=1.001)  # scoring comes after
                if progress.disable:
                    going_on = store.checkpoint_path(job.key).exists()
                    note(f"{job.label}: {'resumed' if going_on else 'started'}")
            progress.update(bars[job.key], completed=share)

        for run in run_jobs(jobs, store, resources, report, note):
            runs[run.key] = run
            if run.key in bars:
                progress.remove_task(bars[run.key])
            result = f"hypervolume {run.hypervolume:.4f}"
            if len(run.points) == 1:
                result = "{:.1f} min/QC idle and {:.0f} m/task empty".format(*run.front[0])
            note(
                f"{every[run.key].label}: {result} after "
                f"{run.episodes:,} episodes, {run.seconds:.0f} s"
                f"{'' if run.key in bars else ' (reused)'}"
            )
    return [runs[job.key] for job in jobs]


def pareto(
    *,
    trucks: str | None = None,
    where: Where = Where(),
    profile: Literal["quick", "standard", "paper"] = "standard",
    solvers: str | None = None,
    seed: Seed = 0,
    features: Literal["extended", "thesis"] = "extended",
    repeats: Repeats = 1,
    budget: Annotated[int | None, Parameter(validator=Number(gte=1))] = None,
    published: bool = False,
    reuse_older: ReuseOlder = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    device: Device = "cpu",
    out: Path | None = None,
) -> None:
    """Train the solvers, score them on the same unseen instances, and compare their fronts.

    Finished runs are stored in the output folder, and reused when the command is repeated.

    Parameters
    ----------
    trucks
        Fleet size, or several: 80,100,120. The scenario's own by default.
    profile
        How long to train. On two cores, quick takes under a minute and standard about five; paper
        gives the solvers up to three times standard's episodes.
    solvers
        Some of rule-sweep, gp-nsga2, gp-moead, outer-loop, pamoo, pamoo-calibrated and pamoo-es
        (together the default), pamoo-es-calibrated, pamoo-es-general, policy-fusion,
        pamoo-thesis, gp-nsga2-thesis and gp-moead-thesis, with commas between; for idle time
        alone, ppo, expert-ppo, drl-hh, gp, pamoo-es-idle, imitation and ppo-thesis. Add your own
        solver or policy as module:object, or a rule, or a policy file.
    seed
        Training seed. The test instances are the same for every seed.
    features
        What policies may read: the thesis's ten columns, or those and our estimates.
    repeats
        Train with this many consecutive seeds, and show means with intervals.
    budget
        Episodes for every solver alike, in place of the profile's.
    published
        Put the published runs in the comparison, and train only what --solvers names.
    out
        Folder for tables, figures and runs; results/local/pareto-TRUCKS-PROFILE by default.
    """
    from moo_dispatch.experiments.comparisons import Request
    from moo_dispatch.experiments.older_runs import adopt_older
    from moo_dispatch.experiments.profiles import DEFAULT_SOLVERS
    from moo_dispatch.experiments.store import RunStore
    from moo_dispatch.files import make_writable_folder, turn_to_write
    from moo_dispatch.workers.scheduling import Resources

    resources = Resources(workers, scheduler, device)
    scenario, seeds = where.find(), range(seed, seed + repeats)
    fleets = [scenario.trucks] if trucks is None else comma_list("--trucks", trucks, int)
    default = () if published else DEFAULT_SOLVERS
    names = default if solvers is None else comma_list("--solvers", solvers, str)
    request = Request.of(names, profile, fleets, seeds, features, budget, published, scenario).on(
        device
    )
    stem = Path(where.work_list or where.scenario or "pareto").stem
    out = out or Path("results", "local", f"{stem}-{'-'.join(map(str, fleets))}-{profile}")
    make_writable_folder(out)
    store = RunStore(out / "runs")
    if reuse_older:
        request = request._replace(jobs=[adopt_older(job, store) for job in request.jobs])
    run_showing_progress(request.jobs, store, resources)

    from moo_dispatch.reporting.comparison import Comparison

    with turn_to_write(out):
        comparison = Comparison(request.record(out))
        comparison.write(out)
    print(comparison, end="")
    note(f"Tables, figures and policies are in {out}")


def head_to_head(
    *,
    trucks: str = "80,100,120",
    profile: Literal["standard", "paper"] = "standard",
    repeats: Repeats = 3,
    futures: Annotated[int, Parameter(validator=Number(gte=2, lte=512))] = 12,
    reuse_older: ReuseOlder = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    device: Device = "cpu",
    out: Path = Path("results/local/head-to-head"),
) -> None:
    """Measure the leads between solver families, and what calibration and look-ahead add.

    It takes most of an hour on two cores, and goes on where it stopped if it is repeated.

    Parameters
    ----------
    trucks
        Fleet sizes, with commas between.
    profile
        How long to train.
    repeats
        Training seeds.
    futures
        Look-ahead's effort.
    out
        Folder for the report, its tables and the runs.
    """
    from moo_dispatch.analysis.report import SOLVERS, write_report
    from moo_dispatch.experiments.comparisons import plan_comparison
    from moo_dispatch.experiments.older_runs import adopt_older
    from moo_dispatch.experiments.store import RunStore
    from moo_dispatch.workers.scheduling import Resources

    jobs = plan_comparison(SOLVERS, profile, comma_list("--trucks", trucks, int), range(repeats))
    store, resources = RunStore(out / "runs"), Resources(workers, scheduler, device)
    jobs = [job.on(device) for job in jobs]
    jobs = [adopt_older(job, store) for job in jobs] if reuse_older else jobs
    run_showing_progress(jobs, store, resources)
    note("Measuring look-ahead and calibration")
    print(write_report(jobs, out, futures, resources), end="")

"""The commands that run studies and publish their results."""

from pathlib import Path
from typing import Literal

from moo_dispatch.cli.compare import run_showing_progress
from moo_dispatch.cli.options import Device, ReuseOlder, Scheduler, Workers, note
from moo_dispatch.errors import InputError

RECORDS = Path("results/paper")


def study(
    *names: str,
    profile: Literal["quick", "standard", "paper"] = "standard",
    reuse_older: ReuseOlder = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    device: Device = "cpu",
    out: Path | None = None,
) -> None:
    """Carry out studies, and write their tables and figures. Without a name, list them.

    Studies that share a folder share their runs. If it is interrupted, the same command goes on.

    Parameters
    ----------
    names
        Built-in studies, the tables or figures that they make (table-5-1), study files, or all.
    profile
        How long to train.
    out
        Folder for tables, figures and runs; results/local/studies-PROFILE by default.
    """
    from moo_dispatch.analysis.follow_ups import carry_out
    from moo_dispatch.experiments.store import RunStore
    from moo_dispatch.files import turn_to_write
    from moo_dispatch.studies.files import built_in_studies, find_studies
    from moo_dispatch.studies.measuring import follow_ups
    from moo_dispatch.studies.plan import Plan
    from moo_dispatch.workers.scheduling import Resources

    if not names:
        for name, each in built_in_studies().items():
            print(f"{name:<20} {', '.join(output.file for output in each.outputs)}")
        return
    resources = Resources(workers, scheduler, device)
    out = out or Path("results", "local", f"studies-{profile}")
    store, studies = RunStore(out / "runs"), [s for name in names for s in find_studies(name)]
    plans = [Plan.of(each, profile, store, reuse_older, device) for each in studies]
    run_showing_progress([job for plan in plans for job in plan.all_jobs], store, resources)
    if needed := [each for plan in plans for each in follow_ups(plan)]:
        note("Making the measurements that follow from the runs")
        carry_out(needed, store, resources)

    from moo_dispatch.studies.outputs import write_outputs

    with turn_to_write(out):
        page = write_outputs(plans, out)
    print(page, end="")
    note(f"Tables, figures and policies are in {out}")


def figures(
    *,
    records: Path = RECORDS,
    profile: Literal["quick", "standard", "paper"] = "paper",
    out: Path = Path("paper_figures"),
) -> None:
    """Rebuild every built-in study's tables and figures from finished runs, training nothing.

    Parameters
    ----------
    records
        A folder that `study all` has written into.
    profile
        The one that it ran in.
    out
        Folder for the tables, the figures and their index page.
    """
    from moo_dispatch.files import make_writable_folder, write_output
    from moo_dispatch.studies.outputs import write_outputs
    from moo_dispatch.studies.publishing import finished_plans

    plans = finished_plans(records, profile)
    make_writable_folder(out)
    heading = "# Tables and figures\n\nWritten by `python -m benchmarks.figures`.\n\n"
    index = out / "index.md"
    write_output(index, heading + write_outputs(plans, out))
    note(f"Tables and figures are in {out}; {index} shows them all")


def ship(*, records: Path = RECORDS) -> None:
    """For maintainers: copy the published runs into the package, and pick its named policies.

    Parameters
    ----------
    records
        A folder that `study all --profile paper` has written into.
    """
    from moo_dispatch.experiments.published import FOLDER
    from moo_dispatch.studies.publishing import finished_plans, ship_runs

    if not (FOLDER.parent.parent / "pyproject.toml").exists():
        raise InputError("ship rewrites part of the package, so it only runs in a clone")
    for name, key in ship_runs(finished_plans(records, "paper"), FOLDER).items():
        print(f"{name:<20} {key}")

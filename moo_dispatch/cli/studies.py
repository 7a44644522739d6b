"""The commands that run study files."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from cyclopts.validators import Number

from moo_dispatch.cli.options import (
    Device,
    ProfileOption,
    Repeats,
    ReuseOlder,
    Scheduler,
    Workers,
    comma_list,
    note,
)
from moo_dispatch.files import claim, write_output
lazy from moo_dispatch.cli.progress import train_showing_progress as train
lazy from moo_dispatch.studies.comparing import with_own_solvers
lazy from moo_dispatch.studies.running import run_studies
lazy from moo_dispatch.studies.study import built_in_studies, find_studies, unpublished_study
lazy from moo_dispatch.workers.scheduling import Resources


def study(
    *names: str,
    profile: ProfileOption = "standard",
    solvers: str | None = None,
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
    solvers
        Your own solvers or policies that the studies' runs name, as module:object or a file.
    out
        Folder for tables, figures and runs; results/local/studies-PROFILE by default.
    """
    if not names:
        for name, each in built_in_studies().items():
            print(f"{name:<20} {', '.join(output.file for output in each.outputs)}")
        return
    resources = Resources(workers, scheduler, device)
    out = out or Path("results", "local", f"studies-{profile}")
    own = comma_list("--solvers", solvers, str) if solvers else []
    found = {key: each for name in names for key, each in find_studies(name).items()}
    studies = [with_own_solvers(each, own, profile) for each in found.values()]
    _, page = run_studies(studies, profile, out, resources, reuse_older, train, names)
    print(page, end="")
    note(f"Tables, figures and policies are in {out}")


def head_to_head(
    *,
    trucks: str = "80,100,120",
    profile: ProfileOption = "standard",
    repeats: Repeats = 3,
    futures: Annotated[int, Parameter(validator=Number(gte=2, lte=512))] = 12,
    reuse_older: ReuseOlder = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    device: Device = "cpu",
    out: Path = Path("results/local/head-to-head"),
) -> None:
    """Measure the leads between solver families, and what calibration and look-ahead add.

    It takes an hour or more on two cores, and goes on where it stopped if it is repeated.

    Parameters
    ----------
    trucks
        Fleet sizes, with commas between. Look-ahead is measured at the largest.
    profile
        How long to train.
    repeats
        Training seeds.
    futures
        Look-ahead's effort.
    out
        Folder for the report, its tables and the runs.
    """
    fleets = sorted(comma_list("--trucks", trucks, int), reverse=True)
    changes = {"trucks": fleets, "seeds": repeats, "futures": futures}
    chosen = unpublished_study("head-to-head").model_copy(update=changes)
    resources = Resources(workers, scheduler, device)
    claim(out, ["report.md"])
    _, page = run_studies([chosen], profile, out, resources, reuse_older, train)
    write_output(out / "report.md", page)
    print(page, end="")

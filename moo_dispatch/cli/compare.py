"""The command that trains solvers and compares them."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from cyclopts.validators import Number

from moo_dispatch.cli.options import (
    Device,
    ObjectivesOption,
    ProfileOption,
    Repeats,
    ReuseOlder,
    Scheduler,
    Seed,
    Settings,
    Workers,
    comma_list,
    note,
)
from moo_dispatch.cli.terminals import Where
lazy from moo_dispatch.cli.progress import train_showing_progress as train
lazy from moo_dispatch.experiments.profiles import DEFAULT_SOLVERS
lazy from moo_dispatch.studies.comparing import comparison_study, parse_settings
lazy from moo_dispatch.studies.outputs.comparison import ComparisonFiles
lazy from moo_dispatch.studies.running import run_studies
lazy from moo_dispatch.workers.scheduling import Resources


def pareto(
    *,
    trucks: str | None = None,
    cranes: int | None = None,
    tasks: int | None = None,
    where: Where = Where(),
    objectives: ObjectivesOption = None,
    profile: ProfileOption = "standard",
    solvers: str | None = None,
    settings: Settings = (),
    seed: Seed = 0,
    features: str | None = None,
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
    cranes
        Quay cranes, in place of the scenario's.
    tasks
        Tasks in all, in place of the scenario's.
    profile
        How long to train. On two cores, quick takes under a minute and standard about four; paper
        gives most solvers several times standard's episodes.
    solvers
        Some of rule-sweep, tuned-rule, assignment, gp-nsga2, gp-moead, outer-loop, pamoo,
        pamoo-calibrated and pamoo-es (together the default), or any other in docs/solvers.md, with
        commas between. Add your own solver or policy as module:object, a rule, or a policy file.
    seed
        Training seed. The test instances are the same for every seed.
    features
        What policies may read: priced (the default), extended, thesis, or all.
    repeats
        Train with this many consecutive seeds, and show means with intervals.
    budget
        Episodes for every solver alike, in place of the profile's.
    published
        Put the published runs in the comparison, and train only what --solvers names.
    out
        Folder for tables, figures and runs; results/local/pareto-TRUCKS-PROFILE by default,
        with any other size, objectives and "published" after it.
    """
    resources = Resources(workers, scheduler, device)
    scenario = where.find().resized(None, cranes, tasks)
    fleets = [scenario.trucks] if trucks is None else comma_list("--trucks", trucks, int)
    default = () if published else DEFAULT_SOLVERS
    names = default if solvers is None else comma_list("--solvers", solvers, str)
    chosen = None if objectives is None else comma_list("--objectives", objectives.lower(), str)
    study = comparison_study(
        names, profile, budget, published, scenario, fleets, chosen, features, seed, repeats
    ).model_copy(update={"solver_settings": parse_settings(settings, names)})
    sizes = [f"{size}{name}" for name, size in (("cranes", cranes), ("tasks", tasks)) if size]
    stem = Path(where.work_list or where.scenario or "pareto").stem
    words = [stem, *fleets, profile, *sizes, *(chosen or ()), *["published"] * published]
    out = out or Path("results", "local", "-".join(map(str, words)))
    inputs = (where.scenario, where.work_list, *names)
    (plan,), _ = run_studies([study], profile, out, resources, reuse_older, train, inputs)
    print(ComparisonFiles(published=published).comparison(plan), end="")
    note(f"Tables, figures and policies are in {out}")

"""Carrying out studies: the one way from a description of an experiment to its files."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from moo_dispatch.analysis.measurements import make_measurements
from moo_dispatch.errors import InputError
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.profiles import ProfileName
from moo_dispatch.experiments.runner import run_jobs
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.files import claim, turn_to_write
from moo_dispatch.reporting.tables import markdown_text
from moo_dispatch.studies.plan import Plan
from moo_dispatch.studies.study import Study
from moo_dispatch.workers.scheduling import Resources

Trainer = Callable[[Sequence[Job], RunStore, Resources], Iterable[object]]  # like `run_jobs`


class Planned(NamedTuple):
    study: Study
    plan: Plan


def claim_outputs(
    planned: Sequence[Planned], folder: Path, inputs: Iterable[Path | str | None] = ()
) -> None:
    names = [name for study, plan in planned for each in study.outputs for name in each.files(plan)]
    for name, count in Counter(map(str.lower, names)).items():
        if count > 1:
            raise InputError(f"two outputs would write {name}; give one of them another file")
    lists = [scope.work_list for _, plan in planned for scope in plan.scopes.values()]
    claim(folder, names, [*inputs, *lists])
    with turn_to_write(folder):
        pass  # a folder that can't be locked is refused now, and not after the training


def write_outputs(planned: Sequence[Planned], folder: Path) -> str:
    """Returns a Markdown page of them all, whose links lead into `folder`."""
    sections = []
    with turn_to_write(folder):
        for study, plan in planned:
            sections.append(f"## {markdown_text(study.title)}\n")
            sections += [output.write(plan, folder) for output in study.outputs]
    return "\n".join(sections)


def finish(
    planned: Sequence[Planned], store: RunStore, resources: Resources, train: Trainer = run_jobs
) -> None:
    """Make the runs and the measurements that the store doesn't have yet."""
    list(train([job for _, plan in planned for job in plan.all_jobs], store, resources))
    needed = [
        measurement
        for study, plan in planned
        for output in study.outputs
        for measurement in output.measurements(plan)
    ]
    make_measurements(needed, store, resources)


def run_studies(
    studies: Iterable[Study],
    profile: ProfileName,
    folder: Path,
    resources: Resources,
    reuse_older: bool = False,
    train: Trainer = run_jobs,
    inputs: Iterable[Path | str | None] = (),
    write: bool = True,
) -> tuple[list[Plan], str]:
    """Returns each study's plan, now finished, and the page of their outputs."""
    store = RunStore(folder / "runs")
    planned = [Planned(s, s.plan(profile, store, reuse_older, resources.device)) for s in studies]
    claim_outputs(planned, folder, inputs)
    finish(planned, store, resources, train)
    return [plan for _, plan in planned], write_outputs(planned, folder) if write else ""

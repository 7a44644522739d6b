"""From finished studies to what the package ships."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.profiles import ProfileName
from moo_dispatch.experiments.published import INDEX, Index
from moo_dispatch.experiments.runner import with_bases
from moo_dispatch.experiments.scoring import decision_us
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.files import claim, write_output, write_whole
from moo_dispatch.studies.gate import replayed_hypervolume
from moo_dispatch.studies.running import Planned, claim_outputs, write_outputs
from moo_dispatch.studies.study import built_in_studies
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.model import SCENARIOS
from moo_dispatch.terminal.seeds import Stream

CHOOSING = range(128, 160)  # validation instances that no solver has chosen its front on
PAGE = "index.md"


def plan_built_in(store: RunStore, profile: ProfileName = "paper") -> dict[str, Planned]:
    studies = built_in_studies()
    return {name: Planned(s, s.plan(profile, store, True)) for name, s in studies.items()}


def missing(planned: Planned) -> list[Job]:
    return [job for job in planned.plan.all_jobs if job.key not in planned.plan.store]


def write_figures(planned: Sequence[Planned], folder: Path) -> None:
    claim(folder, [PAGE])
    claim_outputs(planned, folder)
    heading = "# Tables and figures\n\nWritten by `python -m benchmarks.figures`.\n\n"
    write_output(folder / PAGE, heading + write_outputs(planned, folder))


def copy_runs(planned: Planned, to: RunStore) -> None:
    """Those that are finished where they were planned, and that `to` lacks."""
    source = planned.plan.store
    for key, job in with_bases(planned.plan.all_jobs).items():
        if key in source and job.on("cpu").found_in(to).key not in to:
            source.artefact(key).members()  # refuses a damaged policy
            source.copy(key, to)


def _best(jobs: Sequence[Job], store: RunStore) -> Job:
    """The seed that validates best, at the scenario's own fleet if that is among theirs."""
    usual = [job for job in jobs if job.scenario in SCENARIOS.values()] or jobs

    def validated(job: Job) -> float:
        sets = [draw_instances(s, Stream.VALIDATION, CHOOSING) for s in job.problem().scenarios]
        return float(np.mean([replayed_hypervolume(store.artefact(job.key), s) for s in sets]))

    return max(usual, key=validated) if usual[1:] else usual[0]


def _listed(planned: Planned) -> Iterator[str]:
    study, plan = planned
    for name, spec in study.runs.items():
        standard = not spec.settings and plan.scopes[name].budget is None
        if standard if spec.listed is None else spec.listed:
            for job in plan.jobs[name]:
                yield (job if job.sizes.front_size == plan.sizes.front_size else job.bases[0]).key


def time_decisions(planned: Planned) -> None:
    """Fill in the time per decision of any run that is too old to have it."""
    store = planned.plan.store
    for job in planned.plan.all_jobs:
        if (run := store.get(job.key)).decision_us is None:
            members, first = store.members(run), draw_instances(job.scenario, Stream.TEST, [0])
            run.decision_us = min(decision_us(members, first) for _ in ("may compile", "timed"))
            write_whole(store.record_path(job.key), run.model_dump_json(by_alias=True).encode())


def update_index(planned: dict[str, Planned], store: RunStore) -> Index:
    """With these studies, which are finished. What it says of the others stays."""
    path = store.folder / INDEX
    index = Index.model_validate_json(path.read_bytes()) if path.exists() else Index()
    names = [s.ships_as for study, _ in planned.values() for s in study.runs.values() if s.ships_as]
    for name in {name for name in names if names.count(name) > 1}:
        raise InputError(f"two runs ship as {name!r}")
    for study_name, (study, plan) in planned.items():
        for key in with_bases(plan.all_jobs):
            store.artefact(key).members()  # refuses a damaged policy
        index.listed[study_name] = sorted(set(_listed(Planned(study, plan))))
        for name, spec in study.runs.items():
            if spec.ships_as:
                index.policies[spec.ships_as] = _best(plan.jobs[name], store).key
    index.policies = dict(sorted(index.policies.items()))
    write_whole(path, f"{index.model_dump_json(indent=2)}\n".encode())
    return index

"""From finished studies to what the package ships."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.profiles import PROFILES, ProfileName
from moo_dispatch.experiments.published import INDEX, Index
from moo_dispatch.experiments.regression import volume
from moo_dispatch.experiments.runner import with_bases
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.policies.playing import play_members
from moo_dispatch.solvers.pamoo import PolicyFusion
from moo_dispatch.studies.files import built_in_studies
from moo_dispatch.studies.plan import Plan
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.model import SCENARIOS
from moo_dispatch.terminal.seeds import Stream

CHOOSING = range(128, 160)  # validation instances that no solver has chosen its front on
EXPERTS = PolicyFusion().builds_on  # its policy file holds them already


def finished_plans(records: Path, profile: ProfileName) -> list[Plan]:
    store = RunStore(records / "runs")
    plans = [Plan.of(each, profile, store, True) for each in built_in_studies().values()]
    for job in (job for plan in plans for job in plan.all_jobs):
        if not (store.folder / job.key).exists():
            raise InputError(
                f"{store.folder} has no run {job.prefix}* with today's settings; make it with "
                f"study all --profile {profile} --reuse-older --out {records}"
            )
    return plans


def _is_standard(job: Job) -> bool:
    """Whether it has the `paper` profile's settings and budget, and its usual scenarios."""
    sizes, entries = PROFILES["paper"]
    if (
        job.name not in entries
        or job.name in EXPERTS
        or not (job.mix or job.scenario.name == "pareto")
    ):
        return False
    return job.sizes == sizes and (job.solver, job.budget) == entries[job.name][:2]


def ship_runs(plans: Sequence[Plan], folder: Path) -> dict[str, str]:
    """Each solver's named policy is its run that validates best, at the scenario's own fleet.

    The solvers for idle time alone ship their runs on the six configurations.
    """
    store, scenario = plans[0].store, SCENARIOS["pareto"]
    every = with_bases(job for plan in plans for job in plan.all_jobs).values()
    jobs = [job for job in every if _is_standard(job)]

    def validated(job: Job) -> float:
        run = store.get(job.key)
        sets = (draw_instances(s, Stream.VALIDATION, CHOOSING) for s in job.problem().scenarios)
        played = (play_members(store.members(run), each).mean_objectives for each in sets)
        return volume(run, np.mean(list(played), axis=0))

    rivals: dict[str, list[Job]] = {}
    for job in sorted(jobs, key=lambda job: job.key):
        if job.mix or job.scenario == scenario:
            rivals.setdefault(job.name, []).append(job)
    best = {
        name: (max(runs, key=validated) if runs[1:] else runs[0]).key
        for name, runs in rivals.items()
    }
    shutil.rmtree(folder, ignore_errors=True)
    for job in jobs:
        store.copy(job.key, RunStore(folder))
    (folder / INDEX).write_text(Index(policies=best).model_dump_json(indent=2) + "\n")
    return best

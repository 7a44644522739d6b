"""From finished studies to what the package ships."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.profiles import PROFILES, ProfileName
from moo_dispatch.experiments.published import INDEX, Index
from moo_dispatch.experiments.runner import with_bases
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.policies.playing import play_members
from moo_dispatch.studies.files import built_in_studies
from moo_dispatch.studies.plan import Plan
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.model import SCENARIOS
from moo_dispatch.terminal.seeds import Stream

CHOOSING = range(128, 160)  # validation instances that no solver has chosen its front on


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
    """Whether `pareto --profile paper` would run the same."""
    sizes, entries = PROFILES["paper"]
    return job.sizes == sizes and (job.solver, job.budget) == entries[job.name][:2]


def ship_runs(plans: Sequence[Plan], folder: Path) -> dict[str, str]:
    """Each solver's named policy is its run that validates best, at the scenario's own fleet."""
    store, scenario = plans[0].store, SCENARIOS["pareto"]
    every = with_bases(job for plan in plans for job in plan.all_jobs).values()
    jobs = [job for job in every if _is_standard(job)]
    instances = draw_instances(scenario, Stream.VALIDATION, CHOOSING)

    def validated(job: Job) -> float:
        run = store.get(job.key)
        front = play_members(store.members(run), instances).mean_objectives
        return hypervolume(run.box.normalise(front))

    rivals: dict[str, list[Job]] = {}
    for job in sorted(jobs, key=lambda job: job.key):
        if job.scenario == scenario:
            rivals.setdefault(job.name, []).append(job)
    best = {
        name: (max(runs, key=validated) if runs[1:] else runs[0]).key
        for name, runs in rivals.items()
    }
    shutil.rmtree(folder, ignore_errors=True)
    for job in jobs:
        follow_ups = shutil.ignore_patterns("lookahead-*", "transfer-*")
        shutil.copytree(store.folder / job.key, folder / job.key, ignore=follow_ups)
    (folder / INDEX).write_text(Index(policies=best).model_dump_json(indent=2) + "\n")
    return best

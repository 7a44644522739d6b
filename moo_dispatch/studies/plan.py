"""A study in one profile: its jobs, and the fronts that its rows stand for."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError

from moo_dispatch.analysis.follow_ups import FollowUp
from moo_dispatch.analysis.lookahead import lookahead_follow_ups
from moo_dispatch.analysis.transfer import transfer
from moo_dispatch.errors import InputError, one_line
from moo_dispatch.experiments.jobs import Job, plan_job
from moo_dispatch.experiments.older_runs import adopt_older
from moo_dispatch.experiments.profiles import PROFILES, ProfileName
from moo_dispatch.experiments.store import Run, RunStore
from moo_dispatch.metrics.fronts import Points
from moo_dispatch.solvers.base import Solver
from moo_dispatch.solvers.spread import Spread
from moo_dispatch.studies.files import Output, Row, RunSpec, Study
from moo_dispatch.terminal.model import get_scenario


def _merged(base: Any, changes: Any) -> Any:
    if isinstance(base, dict) and isinstance(changes, dict):
        return base | {key: _merged(base.get(key), value) for key, value in changes.items()}
    return changes


def _with_settings(solver: Solver, changes: dict[str, Any]) -> Solver:
    if not changes:
        return solver
    fields = _merged(asdict(solver), changes)  # type: ignore[call-overload]
    return TypeAdapter(type(solver)).validate_python(fields)


def _adapt(job: Job, spec: RunSpec, budget: int | None) -> Job:
    solver = _with_settings(job.solver, spec.settings)
    if solver.builds_on != job.solver.builds_on:
        raise InputError("settings can't change the run that a solver builds on")
    budget = job.budget if budget is None else budget
    job = replace(job, solver=solver, budget=budget, read_at=spec.read_at)
    if spec.preferences in (None, job.sizes.front_size):
        return job
    sizes = replace(job.sizes, front_size=spec.preferences or 0, curve_episodes=0)
    if isinstance(solver, Spread):
        return replace(job, sizes=sizes)
    # The training itself stays a job of its own, which other studies share.
    return replace(job, solver=Spread(job.name), budget=0, sizes=sizes, bases=(job,), read_at=())


def _jobs(study: Study, name: str, profile: ProfileName) -> Iterator[Job]:
    spec, scope = study.runs[name], study.scope(name, profile)
    scenario, solver, chosen = get_scenario(scope.scenario), spec.solver or name, PROFILES[profile]
    for trucks in dict.fromkeys(scope.trucks or [scenario.trucks]):
        for seed in range(scope.seeds):
            fleet = scenario.resized(trucks)
            job = plan_job(solver, chosen, fleet, scope.features, seed)
            yield _adapt(job, spec, scope.budget)


def _chosen(row: Row, job: Job) -> NDArray[np.bool_] | slice:
    """Which of the job's points the row keeps."""
    count, size = row.preferences or row.without, job.sizes.front_size
    if count is None:
        return slice(None)
    if not isinstance(job.solver, Spread) or (size - 1) % (count - 1):
        raise InputError(f"the preferences of the run {row.run!r} don't include {count} even ones")
    return np.asarray((np.arange(size) % ((size - 1) // (count - 1)) == 0) != bool(row.without))


class Front(NamedTuple):
    """What a row stands for, at one fleet and seed."""

    row: Row
    run: Run
    points: Points
    preferences: list[float | None]
    episodes: int
    seconds: float

    @property
    def label(self) -> str:
        return self.row.label or self.row.run


@dataclass(frozen=True)
class Plan:
    study: Study
    profile: ProfileName
    store: RunStore
    jobs: dict[str, list[Job]]

    @classmethod
    def of(cls, study: Study, profile: ProfileName, store: RunStore, reuse_older: bool) -> "Plan":
        jobs = {}
        for name in study.runs:
            try:
                planned = list(_jobs(study, name, profile))
            except (InputError, ValidationError) as error:
                raise InputError(f"the run {name!r}: {one_line(error)}") from error
            jobs[name] = [adopt_older(job, store) for job in planned] if reuse_older else planned
        for output in study.outputs:
            for row in output.rows:
                _chosen(row, jobs[row.run][0])
            if len({jobs[row.run][0].scenario.name for row in output.rows}) > 1:
                raise InputError(f"the rows of {output.file} must share one scenario")
        return cls(study, profile, store, jobs)

    @property
    def all_jobs(self) -> list[Job]:
        return [job for jobs in self.jobs.values() for job in jobs]

    def follow_ups(self, output: Output) -> list[FollowUp]:
        """Look-ahead is dear, so it plays each row's first job on a sixteenth of the instances."""
        if output.kind == "transfer":
            job = self.jobs[output.rows[0].run][0]
            return [FollowUp(transfer, job, (max(2, job.sizes.test_episodes // 4),))]
        follow_ups = []
        for row in output.rows if output.kind == "lookahead" else []:
            job, futures = self.jobs[row.run][0], self.study.scope(row.run, self.profile).futures
            follow_ups += lookahead_follow_ups(job, max(2, job.sizes.test_episodes // 16), futures)
        return follow_ups

    def fronts(self, row: Row) -> Iterator[Front]:
        for job in self.jobs[row.run]:
            run = self.store.get(job.key)
            if row.at is None:
                kept = _chosen(row, job)
                weights = np.array([point.preference for point in run.points])[kept].tolist()
                yield Front(row, run, run.front[kept], weights, run.episodes, run.seconds)
                continue
            stage = next((stage for stage in run.curve if stage.share == row.at), None)
            if not (stage and stage.front):
                raise InputError(f"{run.key} has no checkpoint at {row.at} of its training")
            weights = [None] * len(stage.front)
            yield Front(row, run, np.array(stage.front), weights, stage.episodes, stage.seconds)

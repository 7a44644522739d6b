"""A study in one profile: its jobs, and the fronts that its rows stand for."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.experiments.comparisons import MAX_TASKS
from moo_dispatch.experiments.jobs import Job, plan_job
from moo_dispatch.experiments.older_runs import adopt_older
from moo_dispatch.experiments.profiles import PROFILES, RULE_ENTRIES, Profile, ProfileName
from moo_dispatch.experiments.records import Run
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.metrics.fronts import Points
from moo_dispatch.solvers.base import Solver
from moo_dispatch.solvers.spread import Spread
from moo_dispatch.studies.files import Output, Row, RunSpec, Study
from moo_dispatch.terminal.cases import Case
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
    scenario, mix = get_scenario(scope.scenario), tuple(map(get_scenario, scope.mix))
    if mix and scope.trucks:
        raise InputError("the scenarios of a mix keep their own fleets, so it can't have trucks")
    sizes, entries = PROFILES[profile]
    solver, chosen = spec.solver or name, Profile(sizes, entries | RULE_ENTRIES)
    for trucks in dict.fromkeys(scope.trucks or [scenario.trucks]):
        for seed in range(scope.seeds):
            fleet = scenario.resized(trucks)
            job = plan_job(solver, chosen, fleet, scope.features, seed, mix)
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
        return self.row.name


@dataclass(frozen=True)
class Plan:
    study: Study
    profile: ProfileName
    store: RunStore
    jobs: dict[str, list[Job]]

    @classmethod
    def of(
        cls,
        study: Study,
        profile: ProfileName,
        store: RunStore,
        reuse_older: bool,
        device: str = "cpu",
    ) -> "Plan":
        jobs = {}
        for name in study.runs:
            try:
                planned = [job.on(device) for job in _jobs(study, name, profile)]
            except (InputError, ValidationError) as error:
                raise InputError(f"the run {name!r}: {one_line(error)}") from error
            jobs[name] = [adopt_older(job, store) for job in planned] if reuse_older else planned
        plan = cls(study, profile, store, jobs)
        for output in study.outputs:
            plan._check(output)
        return plan

    def _check(self, output: Output) -> None:
        for row in output.rows:
            _chosen(row, self.jobs[row.run][0])
        if len({self.jobs[row.run][0].scenario.name for row in output.rows}) > 1:
            raise InputError(f"the rows of {output.file} must share one scenario")
        cases = self.cases(output)
        if max(case.build().tasks for case in cases) > MAX_TASKS:
            raise InputError(f"the cases of {output.file} are limited to {MAX_TASKS:,} tasks")
        if output.split == "training" and (
            output.cases or self.first_job(output.rows[0]).name != "imitation"
        ):
            raise InputError(
                f"{output.file} can replay the training of imitation alone, on its own cases"
            )
        if any(len(column) != len(cases) for column in output.thesis.values()):
            raise InputError(f"a thesis column of {output.file} needs a value for each case")

    @property
    def all_jobs(self) -> list[Job]:
        return [job for jobs in self.jobs.values() for job in jobs]

    def first_job(self, row: Row) -> Job:
        return self.jobs[row.run][0]

    def seeds(self, row: Row) -> list[Job]:
        """The row's job for each training seed, at its first fleet."""
        return [job for job in self.jobs[row.run] if job.scenario == self.first_job(row).scenario]

    def cases(self, output: Output) -> list[Case]:
        job = self.first_job(output.rows[0])
        own = [Case(each.name) for each in job.mix]
        return output.cases or own or [Case(job.scenario.name, job.scenario.trucks)]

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

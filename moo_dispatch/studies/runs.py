"""What a study says of its runs, and the jobs that follow from it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, InstanceOf, NonNegativeInt, PositiveInt

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.jobs import Job, plan_job
from moo_dispatch.experiments.profiles import Entry, Profile, ProfileName, Sizes
from moo_dispatch.problems.registry import (
    BUDGET_TASKS,
    PROBLEMS,
    TRACK_OF,
    TRACKS,
    TRAINING_TASKS,
    ProblemDefinition,
    label_of,
    problem_of,
    suite_problems,
)
from moo_dispatch.reading.scenarios import find_scenario
from moo_dispatch.solvers.spread import Spread
from moo_dispatch.terminal.model import get_scenario
from moo_dispatch.terminal.scenario import Scenario

Preferences = Annotated[int, Field(ge=2, le=1001)]
Track = Annotated[str, Field(pattern=f"^({'|'.join(TRACKS)})$")]
Reading = Literal[0.25, 0.5]  # type: ignore[valid-type]
LEAST_BUDGET = 200  # episodes; a warm start or a calibration needs some, however long they are


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Scope(Strict):
    """What a study says for all its runs, and a run may say for itself."""

    scenario: str | InstanceOf[Scenario] = "pareto"
    tracks: list[str] = []  # or single problems of them, in place of `scenario`
    work_list: str | None = None
    cranes: int | None = None
    tasks: int | None = None
    trucks: list[int] = Field(default=[], max_length=100)  # none means the scenario's own fleet
    objectives: list[str] | None = None  # the problem's own by default
    mix: list[str] = Field(default=[], max_length=100)  # to train on, in place of `scenario`
    seeds: int = Field(default=1, ge=1, le=1000)
    seeds_on: dict[str, Annotated[int, Field(ge=1, le=1000)]] = {}  # some problems of the suite
    first_seed: NonNegativeInt = 0
    features: str = "extended"  # part of the format, so that a stored study keeps its meaning
    budget: NonNegativeInt | None = None  # in place of the profile's
    budget_on: dict[Track, NonNegativeInt] = {}  # some tracks
    curve_episodes: int | None = Field(default=None, ge=0, le=128)  # likewise
    accept_version: PositiveInt | None = None  # an earlier one of the solver, whose run will do
    futures: int = Field(default=12, ge=2, le=512)  # for look-ahead on the run's policies
    swaps: int = Field(default=10_000, ge=1, le=10**9)  # of an offline search, from each start

    def problems(self) -> list[ProblemDefinition]:
        """One for each fleet, or those of the tracks."""
        if self.tracks:
            for key in ("work_list", "cranes", "tasks", "trucks", "objectives", "mix"):
                if getattr(self, key):
                    raise InputError(f"the problems of a track are fixed, so it can't have {key}")
            return list(suite_problems(self.tracks).values())
        if self.mix and self.trucks:
            raise InputError(
                "the scenarios of a mix keep their own fleets, so it can't have trucks"
            )
        given = self.scenario
        scenario = given if isinstance(given, Scenario) else find_scenario(given, self.work_list)
        problem = problem_of(scenario, self.objectives)
        mix = tuple(map(get_scenario, self.mix)) or problem.mix
        return [
            replace(problem, scenario=scenario.resized(trucks, self.cranes, self.tasks), mix=mix)
            for trucks in dict.fromkeys(self.trucks or [scenario.trucks])
        ]

    def seeds_of(self, problem: ProblemDefinition) -> range:
        count = self.seeds_on.get(label_of(problem.scenario) or "", self.seeds)
        return range(self.first_seed, self.first_seed + count)


def _in_proportion(problem: ProblemDefinition, sizes: Sizes) -> ProblemDefinition:
    """A profile with fewer test instances takes the same part of every problem's."""
    count = problem.test_episodes
    return replace(
        problem, test_episodes=count and count * sizes.test_episodes // Sizes().test_episodes
    )


def _on_suite(job: Job) -> Job:
    """Its budget, and those of its bases, count tasks; and long lists are thinned for training."""
    job, tasks = replace(job, bases=tuple(map(_on_suite, job.bases))), job.scenario.tasks
    if job.solver.caps_own_tasks:
        return job
    budget = max(job.budget * BUDGET_TASKS // tasks, min(job.budget, LEAST_BUDGET))
    thinning = max(1, round(tasks / TRAINING_TASKS))
    return replace(job, budget=budget, sizes=replace(job.sizes, thinning=thinning))


def _without_curves(job: Job) -> Job:
    bases = tuple(map(_without_curves, job.bases))
    return replace(job, bases=bases, sizes=replace(job.sizes, curve_episodes=0))


class RunSpec(Scope):
    solver: str | InstanceOf[Entry] | None = None  # the run's own name by default
    settings: dict[str, Any] = {}  # in place of the profile's
    preferences: Preferences | None = None  # score a conditioned policy at this many
    read_at: tuple[Reading, ...] = ()
    profiles: dict[ProfileName, Scope] = {}
    ships_as: str | None = None  # the name of a shipped policy, which is then this run's
    listed: bool | None = None  # under `--published`; by default, if it is the profile's own

    def jobs(self, name: str, scope: Scope, profile: Profile) -> Iterator[Job]:
        solver = self.solver if isinstance(self.solver, str) else name

        def planned(problem: ProblemDefinition, seed: int) -> Job:
            return self._adapted(plan_job(solver, profile, problem, scope.features, seed), scope)

        for problem in scope.problems():
            problem = _in_proportion(problem, profile.sizes) if scope.tracks else problem
            for seed in scope.seeds_of(problem):
                job = planned(problem, seed)
                if scope.tracks and job.solver.trained_on:  # it trains once, for all problems
                    base = planned(PROBLEMS["pareto"], seed)
                    yield replace(job, solver=Spread(solver), budget=0, bases=(base,))
                else:
                    yield _on_suite(job) if scope.tracks else job

    def _adapted(self, job: Job, scope: Scope) -> Job:
        budget = job.budget if scope.budget is None else scope.budget
        budget = scope.budget_on.get(TRACK_OF.get(label_of(job.scenario) or "", ""), budget)
        job = replace(job.with_settings(self.settings), budget=budget, read_at=self.read_at)
        if scope.curve_episodes == 0:
            job = _without_curves(job)
        elif scope.curve_episodes:
            job = replace(job, sizes=replace(job.sizes, curve_episodes=scope.curve_episodes))
        if not self.preferences or self.preferences == job.sizes.front_size:
            return job
        sizes = replace(job.sizes, front_size=self.preferences, curve_episodes=0)
        if job.solver.any_front_size:
            return replace(job, sizes=sizes)
        # The training itself stays a job of its own, which other studies share.
        return replace(
            job, solver=Spread(job.name), budget=0, sizes=sizes, bases=(job,), read_at=()
        )

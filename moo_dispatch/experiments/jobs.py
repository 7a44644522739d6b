"""A job: everything that decides the numbers of one solver run."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any
from uuid import uuid4

from moo_dispatch.errors import InputError, look_up
from moo_dispatch.experiments.profiles import Profile, Sizes
from moo_dispatch.experiments.records import JobRecord
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.objectives import DEFAULT_OBJECTIVES, Objectives
from moo_dispatch.problems.registry import ProblemDefinition
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.solvers.base import BaseSolver, Checkpoint, Problem
from moo_dispatch.sources import fingerprint, library_versions
from moo_dispatch.terminal.model import MODEL_VERSION
from moo_dispatch.terminal.scenario import Scenario

MAX_TASKS = 20_000  # training and scoring hold a whole batch of instances at once
# With the solver's settings and version, and the sizes, these are what a run is.
_IDENTITY = (
    *("solver", "budget", "features", "seed", "read_at", "builds_on"),
    *("scenario", "mix", "objectives", "problem_version", "model_version"),
)


@dataclass(frozen=True)
class Job:
    name: str
    solver: BaseSolver
    budget: int
    scenario: Scenario
    features: str
    seed: int
    sizes: Sizes
    bases: tuple[Job, ...] = ()
    read_at: tuple[float, ...] = ()  # stages of the curve that are scored as fully as the result
    mix: tuple[Scenario, ...] = ()  # to train on, where that is more than `scenario`
    objectives: Objectives = DEFAULT_OBJECTIVES
    problem_version: int = 1
    device: str = "cpu"
    stored_as: str | None = None  # the key of a run by other code, which stands in for its own

    @cached_property
    def record(self) -> JobRecord:
        return JobRecord(
            solver=self.name,
            solver_version=self.solver.version,
            **self.solver.description(),
            budget=self.budget,
            scenario=self.scenario,
            mix=[scenario.name for scenario in self.mix],
            objectives=list(self.objectives),
            problem_version=self.problem_version,
            features=self.features,
            seed=self.seed,
            sizes=asdict(self.sizes),
            read_at=list(self.read_at),
            builds_on=[base.key for base in self.bases],
            model_version=MODEL_VERSION,
            # Nothing tells what users' code and data depend on, so their runs are always new.
            source=uuid4().hex if self.solver.version is None else fingerprint()["source"],
            libraries=library_versions(),
            device=self.device,
        )

    @property
    def prefix(self) -> str:
        name = re.sub(r"[^\w.-]", "_", self.name, flags=re.ASCII).lstrip(".")[-80:]
        return f"{name}-trucks{self.scenario.trucks}-seed{self.seed}-"

    @cached_property
    def key(self) -> str:
        """Names the run's folder. Any change to the record, or so to the source, gives another."""
        digest = hashlib.sha256(self.record.model_dump_json().encode()).hexdigest()
        return self.stored_as or self.prefix + digest[:12]

    def is_done_by(self, stored: JobRecord, version: int | None) -> bool:
        """Whether that is a run of this job, by that version of the solver in any release."""
        return (
            all(getattr(stored, name) == getattr(self.record, name) for name in _IDENTITY)
            and version in (None, stored.solver_version)
            and self._is_sized_as(Sizes(**stored.sizes))
            and self.solver.matches(stored.settings)
        )

    def _is_sized_as(self, stored: Sizes) -> bool:
        """A curve changes no result, so one that wasn't asked for does no harm."""
        return self.sizes in (stored, replace(stored, curve_episodes=0))

    def found_in(self, store: RunStore, or_version: int | None = None) -> Job:
        """This job, standing for such a run if the store has one and none by today's source."""
        job = replace(self, bases=tuple(base.found_in(store, or_version) for base in self.bases))
        if job.key in store:
            return job
        stored = {key: store.get(key).job for key in reversed(store.keys(job.prefix))}
        stored = dict(sorted(stored.items(), key=lambda pair: Sizes(**pair[1].sizes) != job.sizes))
        found = (
            key
            for version in (job.solver.version, or_version or job.solver.version)
            for key, record in stored.items()
            if job.is_done_by(record, version)
        )
        key = next(found, None)
        return replace(job, stored_as=key) if key else job

    def with_settings(self, changes: dict[str, Any]) -> Job:
        solver = self.solver.with_settings(changes)
        if solver.builds_on != self.solver.builds_on:
            raise InputError("settings can't change the run that a solver builds on")
        return replace(self, solver=solver)

    def on(self, device: str) -> Job:
        """A job with no network stays as it is, so that its run is reused on any device."""
        bases = tuple(base.on(device) for base in self.bases)
        moves = self.solver.uses_device or any(base.device == device for base in bases)
        return replace(self, bases=bases, device=device if moves else "cpu")

    def problem(self, bases: Mapping[str, Checkpoint] | None = None) -> Problem:
        return Problem(
            self.scenario,
            FEATURE_SETS[self.features],
            self.seed,
            self.sizes.front_size,
            self.sizes.validation_episodes,
            bases or {},
            mix=self.mix,
            device=self.device,
            objectives=self.objectives,
            thinning=self.sizes.thinning,
        )

    @property
    def is_general(self) -> bool:
        return self.solver.is_general or any(base.solver.trained_on for base in self.bases)

    @property
    def label(self) -> str:
        size = self.sizes.front_size
        points = "" if size == Sizes().front_size else f" at {size} preferences"
        where = f"{len(self.mix)} scenarios" if self.mix else f"{self.scenario.trucks} trucks"
        where = f"{self.scenario.name}, {where}" if self.scenario.operations.calls else where
        return f"{self.name}{points}, {where}, {self.features} features, seed {self.seed}"


def sizes_for(problem: ProblemDefinition, sizes: Sizes) -> Sizes:
    test = min(sizes.test_episodes, problem.test_episodes or sizes.test_episodes)
    validation = problem.validation_episodes or sizes.validation_episodes
    return replace(
        sizes,
        test_episodes=test,
        validation_episodes=min(sizes.validation_episodes, validation),
        curve_episodes=min(sizes.curve_episodes, max(1, test // 4)),
    )


def plan_job(
    name: str, profile: Profile, problem: ProblemDefinition, features: str, seed: int
) -> Job:
    if problem.scenario.tasks > MAX_TASKS:
        raise InputError(f"a run is limited to {MAX_TASKS:,} tasks, not {problem.scenario.tasks:,}")
    look_up("feature set", features, FEATURE_SETS)
    entry = look_up("solver", name, profile.entries)
    features = entry.features or features
    return Job(
        name,
        entry.solver,
        entry.budget,
        problem.scenario,
        features,
        seed,
        sizes_for(problem, profile.sizes),
        tuple(plan_job(base, profile, problem, features, seed) for base in entry.solver.builds_on),
        mix=problem.mix,
        objectives=problem.objectives,
        problem_version=problem.version,
    )

"""The regression gate: re-score the shipped policies, and train each solver family briefly."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt

from moo_dispatch.errors import InputError, look_up, one_line
from moo_dispatch.experiments.comparisons import plan_comparison
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.published import STORE, shipped
from moo_dispatch.experiments.records import Run
from moo_dispatch.metrics.fronts import Points
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.policies.base import CompiledPolicy
from moo_dispatch.policies.playing import play_members
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.model import MODEL_VERSION, SCENARIOS
from moo_dispatch.terminal.seeds import Stream

# Episodes: enough for each to get clear of its start. The rest is as in the `quick` profile.
BUDGETS = {
    "rule-sweep": 0,
    "gp-nsga2": 6_000,
    "gp-moead": 6_000,
    "pamoo-es": 2_500,
    "pamoo": 600,
    "outer-loop": 600,
    "gp": 3_000,
    "drl-hh": 500,
    "imitation": 60,
    "ppo": 200,
}
IDLE_ALONE = ("gp", "drl-hh", "imitation", "ppo")  # these train on config-2
SEEDS_FOR_BASELINE = 5
# Training doesn't repeat exactly on another processor, where it acts like another seed.
DEVIATIONS = 4.0
RESCORED_EPISODES = 8
# Another processor's rounding can tip a network's near tie, and so change one episode.
EXACT, NETWORK_TOLERANCE = 1e-6, 3e-3


class Expected(BaseModel):
    hypervolume: FiniteFloat
    tolerance: FiniteFloat
    budget: NonNegativeInt | None = None  # of a training; the `quick` profile's by default


class Baseline(BaseModel):
    format_version: Literal[1] = 1
    model_version: int = MODEL_VERSION
    policies: dict[str, Expected] = {}
    solvers: dict[str, Expected] = Field(min_length=1)


class Verdict(NamedTuple):
    """A shipped policy must score the same. A solver may also do better."""

    part: Literal["shipped", "trained"]
    name: str
    expected: Expected
    now: float

    @property
    def outcome(self) -> Literal["ok", "FELL", "ROSE"]:
        change = self.now - self.expected.hypervolume
        if not change >= -self.expected.tolerance:
            return "FELL"
        return "ROSE" if self.part == "shipped" and change > self.expected.tolerance else "ok"


def volume(run: Run, front: Points) -> float:
    """In the run's box. Runs off `pareto` are for idle time alone: only that axis counts."""
    points = run.box.normalise(front)
    on_pareto = run.job["scenario"]["name"] == "pareto"
    return hypervolume(points) if on_pareto else float(1 - points[:, 0].min())


def read_baseline(path: Path) -> Baseline:
    try:
        return Baseline.model_validate_json(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"can't read the baseline {path}: {one_line(error)}") from error


def training_jobs(budgets: Mapping[str, int | None], seeds: int = 1) -> list[Job]:
    jobs = plan_comparison(list(budgets), "quick", [SCENARIOS["pareto"].trucks], range(seeds))
    elsewhere = dict.fromkeys(IDLE_ALONE, SCENARIOS["config-2"])
    return [
        replace(
            job,
            budget=budgets[job.name] or job.budget,
            scenario=elsewhere.get(job.name, job.scenario),
        )
        for job in jobs
    ]


def rescore(name: str) -> Expected:
    """A shipped front's hypervolume on the first few test instances."""
    run = STORE.get(look_up("shipped policy", name, shipped()))
    members = STORE.members(run)
    instances = draw_instances(
        SCENARIOS[run.job["scenario"]["name"]], Stream.TEST, range(RESCORED_EPISODES)
    )
    front = play_members(members, instances).mean_objectives
    tolerance = EXACT if isinstance(members[0].policy, CompiledPolicy) else NETWORK_TOLERANCE
    return Expected(hypervolume=volume(run, front), tolerance=tolerance)


def new_baseline(runs: Iterable[Run]) -> Baseline:
    volumes: dict[str, list[float]] = {}
    for run in sorted(runs, key=lambda run: run.key):
        volumes.setdefault(run.solver, []).append(volume(run, run.front))
    solvers = {
        name: Expected(
            hypervolume=float(np.mean(values)),
            tolerance=max(DEVIATIONS * float(np.std(values, ddof=1)), EXACT),
            budget=BUDGETS[name],
        )
        for name, values in volumes.items()
    }
    return Baseline(policies={name: rescore(name) for name in shipped()}, solvers=solvers)


def judge_shipped(baseline: Baseline) -> list[Verdict]:
    return [
        Verdict("shipped", name, expected, rescore(name).hypervolume)
        for name, expected in baseline.policies.items()
    ]


def judge_trained(baseline: Baseline, runs: Iterable[Run]) -> list[Verdict]:
    return [
        Verdict("trained", run.solver, baseline.solvers[run.solver], volume(run, run.front))
        for run in runs
    ]

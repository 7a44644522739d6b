"""The regression gate: train every solver briefly, and compare hypervolumes with a baseline."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.experiments.jobs import Job, plan_comparison
from moo_dispatch.experiments.profiles import DEFAULT_SOLVERS
from moo_dispatch.experiments.store import Run
from moo_dispatch.terminal.model import MODEL_VERSION

SEEDS_FOR_BASELINE = 5
# Training doesn't repeat exactly on another processor, where it acts like another seed.
DEVIATIONS, LEAST_TOLERANCE = 4.0, 1e-6


class Expected(BaseModel):
    hypervolume: FiniteFloat
    tolerance: FiniteFloat


class Baseline(BaseModel):
    format_version: Literal[1] = 1
    model_version: int = MODEL_VERSION
    solvers: dict[str, Expected] = Field(min_length=1)


class Verdict(NamedTuple):
    solver: str
    baseline: float
    tolerance: float
    now: float

    @property
    def passed(self) -> bool:
        return self.now >= self.baseline - self.tolerance


def regression_jobs(solvers: Iterable[str] = DEFAULT_SOLVERS, seeds: int = 1) -> list[Job]:
    return plan_comparison(solvers, "quick", [120], range(seeds))


def read_baseline(path: Path) -> Baseline:
    try:
        baseline = Baseline.model_validate_json(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"can't read the baseline {path}: {one_line(error)}") from error
    if baseline.model_version != MODEL_VERSION:
        raise InputError(
            f"{path} is for model version {baseline.model_version}; renew it with --accept"
        )
    return baseline


def new_baseline(runs: Iterable[Run]) -> Baseline:
    volumes: dict[str, list[float]] = {}
    for run in sorted(runs, key=lambda run: run.key):
        volumes.setdefault(run.solver, []).append(run.hypervolume)
    return Baseline(
        solvers={
            name: Expected(
                hypervolume=float(np.mean(values)),
                tolerance=max(DEVIATIONS * float(np.std(values, ddof=1)), LEAST_TOLERANCE),
            )
            for name, values in volumes.items()
        }
    )


def judge(baseline: Baseline, runs: Iterable[Run]) -> list[Verdict]:
    now = {run.solver: run.hypervolume for run in runs}
    return [
        Verdict(name, expected.hypervolume, expected.tolerance, now[name])
        for name, expected in baseline.solvers.items()
    ]

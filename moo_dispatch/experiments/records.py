"""What is recorded of a finished run."""

from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, model_validator

from moo_dispatch.metrics.fronts import Box, Points
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.objectives import DEFAULT_OBJECTIVES, Objectives, Weights
from moo_dispatch.policies.declared import Cost
from moo_dispatch.terminal.scenario import Scenario

FORMAT_VERSION = 2  # version 1 is the same, but for what has a default here


class JobRecord(BaseModel):
    """A field that is newer than a run has its default there, in the scenario too."""

    model_config = ConfigDict(populate_by_name=True, protected_namespaces=())

    solver: str
    solver_class: str = Field(alias="class")
    solver_version: int | None = 1  # None for users' code
    settings: dict[str, Any]
    budget: int
    scenario: Scenario
    mix: list[str] = []
    objectives: list[str] = list(DEFAULT_OBJECTIVES)
    problem_version: int = 1
    features: str
    seed: int
    sizes: dict[str, int]
    read_at: list[float] = []
    builds_on: list[str]
    model_version: int
    # These may change the numbers too, but a published run is found without them.
    source: str
    libraries: dict[str, str]
    device: str = "cpu"


class Point(BaseModel):
    """One member of a front. Each objective's column is a field, with a value per test instance."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, list[FiniteFloat]] = Field(init=False)

    policy: str  # its file, or nothing for Python code, which is never stored
    preference: Weights | None


class Stage(BaseModel):
    """A point of the anytime curve."""

    episodes: int
    seconds: float
    hypervolume: float
    share: float | None = None  # of the training, that this stage stands for
    front: list[list[float]] | None = None  # means over all the test instances
    idle_total_s: float | None = None  # of a lone policy: its mean over the scenarios trained on


class Run(BaseModel):
    """`episodes` and `seconds` are the cost of training, that of the runs built on included."""

    format_version: int = FORMAT_VERSION
    key: str
    job: JobRecord
    box: Box
    episodes: int
    seconds: float
    curve: list[Stage]
    points: list[Point] = Field(min_length=1)
    declared: Cost | None = None  # of training elsewhere, which comes on top
    general: bool | None = None  # one policy for all problems, trained on none of them
    decision_us: float | None = None  # in one episode, with the simulator's own work
    shown_as: str | None = Field(default=None, exclude=True)

    @model_validator(mode="after")
    def _has_every_objective(self) -> Self:
        if any(set(point.__pydantic_extra__) != set(self.columns) for point in self.points):
            raise ValueError(f"each point needs {', '.join(self.columns)}")
        return self

    @property
    def label(self) -> str:
        return self.shown_as or self.solver

    @property
    def solver(self) -> str:
        return self.job.solver

    @property
    def is_general(self) -> bool:
        return not self.episodes if self.general is None else self.general

    @property
    def cost(self) -> tuple[float, float]:
        """Episodes and seconds, those declared included. Either is NaN if it is unknown."""
        uncounted = self.job.solver_version is None and not self.episodes
        more = self.declared or (Cost() if uncounted else Cost(0, 0))
        episodes, seconds = np.array([more.episodes, more.seconds], float).tolist()
        return self.episodes + episodes, self.seconds + seconds

    @property
    def trucks(self) -> int:
        return self.job.scenario.trucks

    @property
    def seed(self) -> int:
        return self.job.seed

    @property
    def minimised(self) -> Objectives:
        return Objectives(self.job.objectives)

    @property
    def columns(self) -> list[str]:
        return self.minimised.columns

    @property
    def objectives(self) -> Points:
        """Shape (points, instances, objectives)."""
        return np.array([self.minimised.of(point) for point in self.points])

    @property
    def front(self) -> Points:
        return np.asarray(self.objectives.mean(axis=1))

    @property
    def hypervolume(self) -> float:
        return hypervolume(self.box.normalise(self.front))

    def on_first(self, instances: int) -> Run:
        """As if it had been scored on fewer test instances."""
        points = [
            point.model_copy(update={c: getattr(point, c)[:instances] for c in self.columns})
            for point in self.points
        ]
        return self.model_copy(update={"points": points})

"""What is recorded of a finished run."""

from typing import Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from moo_dispatch.metrics.fronts import OBJECTIVES, Box, Points
from moo_dispatch.metrics.indicators import hypervolume

FORMAT_VERSION = 1


class Point(BaseModel):
    """One member of a front, with its objectives on each test instance."""

    policy: str  # its file, or nothing for Python code, which is never stored
    preference: float | None
    idle_min_per_qc: list[FiniteFloat]
    empty_m_per_task: list[FiniteFloat]


class Stage(BaseModel):
    """A point of the anytime curve."""

    episodes: int
    seconds: float
    hypervolume: float
    share: float | None = None  # of the training, that this stage stands for
    front: list[tuple[float, float]] | None = None  # means over all the test instances
    idle_total_s: float | None = None  # of a lone policy: its mean over the scenarios trained on


class Run(BaseModel):
    """`episodes` and `seconds` are the cost of training, that of the runs built on included."""

    format_version: int = FORMAT_VERSION
    key: str
    job: dict[str, Any]
    box: Box
    episodes: int
    seconds: float
    curve: list[Stage]
    points: list[Point]
    shown_as: str | None = Field(default=None, exclude=True)

    @property
    def label(self) -> str:
        return self.shown_as or self.solver

    @property
    def solver(self) -> str:
        return str(self.job["solver"])

    @property
    def trucks(self) -> int:
        return int(self.job["scenario"]["trucks"])

    @property
    def seed(self) -> int:
        return int(self.job["seed"])

    @property
    def hypervolume(self) -> float:
        return hypervolume(self.box.normalise(self.front))

    @property
    def objectives(self) -> Points:
        """Shape (points, instances, objectives)."""
        return np.array([[p.idle_min_per_qc, p.empty_m_per_task] for p in self.points]).swapaxes(
            1, 2
        )

    @property
    def front(self) -> Points:
        return np.asarray(self.objectives.mean(axis=1))

    def on_first(self, instances: int) -> "Run":
        """As if it had been scored on fewer test instances."""
        points = [
            point.model_copy(update={name: getattr(point, name)[:instances] for name in OBJECTIVES})
            for point in self.points
        ]
        return self.model_copy(update={"points": points})

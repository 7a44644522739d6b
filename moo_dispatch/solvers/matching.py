"""`assignment` and `inventory`: the best fronts from grids of their settings."""

from dataclasses import replace
from itertools import product

import numpy as np
from pydantic import PositiveInt

from moo_dispatch.policies.assignment import Assignment
from moo_dispatch.policies.inventory import Inventory
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import Problem
from moo_dispatch.solvers.presets import presets
from moo_dispatch.solvers.racing import Raced

STEPS = 6
LEAST_TASKS = 28  # in a matching, where there are that many

# Each style goes in `STEPS` from the first of a setting's values, for time, to the second, for
# distance. They were chosen on training instances.
_FOR_TURNAROUND = {
    "m_per_s": (20, 0.4),
    "discharge_distance": (1.1, 1.8),
    "lateness": (0.8, 0.3),
    "yard_queue": (0.25, 0.3),
    "load_s": (80, 80),
    "trucks_per_task": (0.28, 0.7),
}
STYLES: tuple[tuple[int, dict[str, tuple[float, float]]], ...] = (
    (
        2,
        {
            "m_per_s": (18, 3),
            "discharge_distance": (1.3, 4),
            "lateness": (1, 0.15),
            "yard_queue": (0.2, 0.2),
            "load_s": (30, 320),
            "excess_s": (22, 60),
            "trucks_per_task": (0.85, 0.85),
        },
    ),
    (
        2,
        _FOR_TURNAROUND
        | {"m_per_s": (20, 0.2), "trucks_per_task": (0.5, 0.8), "short_call_s": (100, 100)},
    ),
    (3, _FOR_TURNAROUND | {"longest_s": (700, 1200), "short_call_s": (120, 250)}),
    (3, _FOR_TURNAROUND | {"longest_s": (2000, 3500), "short_call_s": (700, 1200)}),
)


@settings
class _Matched(Raced):
    most_tasks: PositiveInt = 330_000
    points: PositiveInt = 6  # of the front; each is dear to score, and more add little
    version = 1

    def front_size(self, problem: Problem) -> int:
        return min(self.points, problem.front_size)


@settings
class TunedAssignment(_Matched):
    def candidates(self, problem: Problem) -> list[Assignment]:
        most_tasks = max(LEAST_TASKS, problem.scenario.working_cranes + 2)
        return [
            replace(
                Assignment(depth=depth, most_tasks=most_tasks),
                **{name: _steps(*values)[step] for name, values in ends.items()},  # type: ignore[arg-type]
            )
            for depth, ends in STYLES
            for step in range(STEPS)
        ]


def _steps(first: float, last: float) -> list[float]:
    return [float(f"{value:.3g}") for value in np.geomspace(first, last, STEPS)]


@settings
class TunedInventory(_Matched):
    def candidates(self, problem: Problem) -> list[Inventory]:  # noqa: ARG002
        grid = product((300, 150, 550), (1.6, 2.5), (3, 0.1), (2, 0, 8))
        return [Inventory(*values) for values in grid]


PRESETS = {
    name: presets(
        kind(),
        (32, 300, 3000),
        quick=kind(points=3),
        paper=kind(most_tasks=2_500_000),
        features="extended",
    )
    for name, kind in (("inventory", TunedInventory), ("assignment", TunedAssignment))
}

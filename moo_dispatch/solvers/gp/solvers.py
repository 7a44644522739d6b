"""The GP solvers and their settings. pymoo and DEAP load only when one of them runs."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, PositiveInt

from moo_dispatch.metrics.fronts import Points
from moo_dispatch.settings import Share, settings
from moo_dispatch.simulator.program import Program
from moo_dispatch.solvers.base import Checkpoint, Problem


@settings
class Gp(ABC):
    population: Annotated[int, Field(ge=4)] = 32
    generations: PositiveInt | None = None  # None goes on until the budget is spent
    first_instances: PositiveInt = 2  # per generation and scenario, at the start
    last_instances: PositiveInt = 6  # and at the end
    finalists: PositiveInt = 32  # handed over, for a front to be chosen on validation instances
    crossover_chance: Share = 0.5
    mutation_chance: Share = 0.5
    attempts: PositiveInt = 10  # at a child that differs from its parents
    max_depth: Annotated[int, Field(ge=3)] = 8
    max_nodes: Annotated[int, Field(ge=11)] = 80
    warm_start: bool = True
    builds_on = ()
    objectives: ClassVar[int] = 2

    @abstractmethod
    def algorithm(self, operators: dict[str, Any]) -> Any:
        """The pymoo algorithm that selects, built with `operators`."""

    def measure(self, problem: Problem, programs: Sequence[Program], instances: int) -> Points:
        """Mean objectives on new instances of each scenario."""
        results = [
            problem.play_programs(programs, problem.training(instances)) for _ in problem.scenarios
        ]
        return np.asarray(np.mean(results, axis=0)[:, : self.objectives])

    def selection_episodes(self, problem: Problem) -> int:
        return problem.selection_episodes(self.finalists)

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        from moo_dispatch.solvers.gp.evolution import evolve

        return evolve(self, problem, budget, seed)


@settings
class GpNsga2(Gp):
    def algorithm(self, operators: dict[str, Any]) -> Any:
        from pymoo.algorithms.moo.nsga2 import NSGA2

        return NSGA2(self.population, eliminate_duplicates=False, **operators)


@settings
class GpMoead(Gp):
    neighbours: Annotated[int, Field(ge=2)] = 8
    replacements: PositiveInt = 2

    def algorithm(self, operators: dict[str, Any]) -> Any:
        from moo_dispatch.solvers.gp.moead import NoisyMoead

        return NoisyMoead(self.population, self.neighbours, self.replacements, **operators)


@settings
class GpIdle(Gp):
    """Least idle time alone. Its one policy is the finalist that validates best."""

    first_instances: PositiveInt = 1
    last_instances: PositiveInt = 2
    finalists: PositiveInt = 12
    objectives: ClassVar[int] = 1

    def algorithm(self, operators: dict[str, Any]) -> Any:
        from pymoo.algorithms.soo.nonconvex.ga import GA

        return GA(self.population, eliminate_duplicates=False, **operators)

    def selection_episodes(self, problem: Problem) -> int:
        return self.finalists * problem.validation_episodes * len(problem.scenarios)

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        for last in super().solve(problem, budget, seed):
            yield replace(last, members=last.members[:1])
        sets = [problem.validation(scenario=scenario) for scenario in problem.scenarios]
        finalists = last.members[: self.finalists]
        idle = sum(problem.play(finalists, instances)[:, 0] for instances in sets)
        yield Checkpoint([finalists[int(np.argmin(idle))]])

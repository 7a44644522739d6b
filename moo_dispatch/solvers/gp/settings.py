"""The settings that every GP solver has."""

from abc import abstractmethod
from typing import Annotated, Any

from pydantic import Field, PositiveInt

from moo_dispatch.objectives import Objectives
from moo_dispatch.settings import Share, settings
from moo_dispatch.solvers.base import BaseSolver, Problem


@settings
class GpSettings(BaseSolver):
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
    version = 1

    @abstractmethod
    def algorithm(self, operators: dict[str, Any]) -> Any:
        """The pymoo algorithm that selects, built with `operators`."""

    def minimised(self, problem: Problem) -> Objectives:
        return problem.objectives

    def selection_episodes(self, problem: Problem) -> int:
        return problem.selection_episodes(self.finalists)

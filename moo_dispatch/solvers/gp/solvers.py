"""The GP solvers and their settings. pymoo and DEAP load only when one of them runs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PositiveInt
lazy from pymoo.algorithms.moo.nsga2 import NSGA2
lazy from pymoo.algorithms.soo.nonconvex.ga import GA

from moo_dispatch.objectives import Objectives
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import VALIDATION_EPISODES, Checkpoint, Problem
from moo_dispatch.solvers.driver import drive
from moo_dispatch.solvers.gp.settings import GpSettings
from moo_dispatch.solvers.presets import Entry, Presets, presets
lazy from moo_dispatch.solvers.gp.evolution import Evolution
lazy from moo_dispatch.solvers.gp.moead import NoisyMoead


@settings
class Gp(GpSettings):
    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        return drive(Evolution(self, problem, budget, seed))


@settings
class GpNsga2(Gp):
    def algorithm(self, operators: dict[str, Any]) -> Any:
        return NSGA2(self.population, eliminate_duplicates=False, **operators)


@settings
class GpMoead(Gp):
    neighbours: Annotated[int, Field(ge=2)] = 8
    replacements: PositiveInt = 2

    def algorithm(self, operators: dict[str, Any]) -> Any:
        return NoisyMoead(self.population, self.neighbours, self.replacements, **operators)


@settings
class GpIdle(Gp):
    """The main objective alone. Its one policy is the finalist that validates best."""

    first_instances: PositiveInt = 1
    last_instances: PositiveInt = 2
    finalists: PositiveInt = 12

    def algorithm(self, operators: dict[str, Any]) -> Any:
        return GA(self.population, eliminate_duplicates=False, **operators)

    def minimised(self, problem: Problem) -> Objectives:
        return Objectives(problem.objectives.main)

    def selection_episodes(self, problem: Problem) -> int:
        return self.finalists * problem.validation_episodes * len(problem.scenarios)

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        for last in super().solve(problem, budget, seed):
            yield replace(last, members=last.members[:1])
        sets = [problem.validation(scenario=scenario) for scenario in problem.scenarios]
        finalists = last.members[: self.finalists]
        main = problem.objectives.index(problem.objectives.main)
        costs = sum(problem.play(finalists, instances)[:, main] for instances in sets)
        yield Checkpoint([finalists[int(np.argmin(costs))]])


def _presets(solver: Gp, **standard: Any) -> Presets:
    return presets(
        replace(
            solver, population=200, first_instances=1, last_instances=3, finalists=48, **standard
        ),
        (4_000, 50_000, 160_000),
        quick=replace(solver, last_instances=2, finalists=24),
        paper=replace(solver, population=48, last_instances=8, finalists=48),
    )


def _thesis_presets(solver: Gp) -> Presets:
    """Section 5.7: random trees at the start, and one fresh instance a generation."""

    def sized(population: int, generations: int) -> Entry:
        plain = replace(solver, first_instances=1, last_instances=1, attempts=1, warm_start=False)
        plain = replace(
            plain, population=population, generations=generations, finalists=population // 4
        )
        return Entry(plain, population * (2 * generations + VALIDATION_EPISODES), "thesis")

    return {"quick": sized(48, 20), "standard": sized(200, 200), "paper": sized(1000, 2000)}


PRESETS = {
    "gp-nsga2": _presets(GpNsga2()),
    "gp-moead": _presets(GpMoead(), neighbours=20),
    "gp-nsga2-thesis": _thesis_presets(GpNsga2()),
    "gp-moead-thesis": _thesis_presets(GpMoead(neighbours=20)),
    "gp": presets(GpIdle(), (4_000, 50_000, 300_000)),
}

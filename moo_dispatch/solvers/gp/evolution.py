"""The generations that every GP solver shares."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
from pymoo.core.individual import Individual
from pymoo.core.population import Population
from pymoo.core.problem import Problem as PymooProblem
from pymoo.termination.max_gen import MaximumGenerationTermination

from moo_dispatch.metrics.fronts import pareto_ranks
from moo_dispatch.policies.base import Member
from moo_dispatch.solvers.base import Checkpoint, Problem, State
from moo_dispatch.solvers.driver import Training
from moo_dispatch.solvers.gp.operators import Breeding, column, pymoo_operators
from moo_dispatch.solvers.gp.settings import GpSettings
from moo_dispatch.solvers.gp.trees import Genome, Grammar, seeded_deap
from moo_dispatch.solvers.warm_start import demonstrate
from moo_dispatch.terminal.instances import Instances


def _genomes(population: Population) -> list[Genome]:
    return [individual.X[0] for individual in population]


class Evolution(Training):
    """`steps` is only the most generations that the budget could pay for."""

    def __init__(self, settings: GpSettings, problem: Problem, budget: int, seed: int) -> None:
        super().__init__(problem, seed)
        self.settings, self.budget, self.minimised = settings, budget, settings.minimised(problem)
        shown = demonstrate(problem, problem.front_size)
        spreads = dict(zip(problem.features, shown.spread.tolist(), strict=True))
        self.grammar = grammar = Grammar(spreads, settings.max_depth, settings.max_nodes)
        rules = shown.rule(shown.preferences)[: settings.population * settings.warm_start].tolist()
        first = [grammar.linear(dict(zip(problem.features, rule, strict=True))) for rule in rules]
        with seeded_deap(self.rng):
            first += [grammar.random() for _ in range(settings.population - len(first))]
        self.start = [Member(genome.expression) for genome in first[: problem.front_size]]
        if all(objective.is_time for objective in self.minimised.each):
            self.start.reverse()  # the sweep runs from distance to time

        chances = settings.crossover_chance, settings.mutation_chance
        operators = pymoo_operators(first, Breeding(grammar, chances, settings.attempts))
        # Some of pymoo's default arguments keep state, which a copy stops one run passing on.
        shared = {id(operator): operator for operator in operators.values()}
        self.algorithm = deepcopy(settings.algorithm(operators), shared)
        self.steps = settings.generations or budget
        self.algorithm.setup(
            PymooProblem(n_var=1, n_obj=len(self.minimised)),
            termination=MaximumGenerationTermination(self.steps + 1),
            seed=seed,
        )

    def _instances(self) -> int:
        """Late improvements are small, and take more instances to tell from noise."""
        first, last = self.settings.first_instances, self.settings.last_instances
        return first + round((last - first) * self.problem.episodes / max(self.budget, 1))

    def advance(self) -> bool:
        problem, size = self.problem, max(self.settings.population, self.algorithm.pop_size or 0)
        most = problem.cost(2 * size * self._instances() * len(problem.scenarios))
        affordable = self.budget - self.settings.selection_episodes(problem) - problem.episodes
        return most <= affordable and super().advance()

    def step(self, progress: float) -> None:  # noqa: ARG002
        """Everyone is scored on the same new instances, parents too: else a lucky one lives on."""
        algorithm, problem, count = self.algorithm, self.problem, self._instances()
        sets = [problem.training(count) for _ in problem.scenarios]
        if not self.settings.generations:  # RVEA, for one, paces itself by the generations left
            spent = max(problem.episodes, 1) / self.budget
            algorithm.termination.n_max_gen = (self.done + 2) / spent
        parents = algorithm.pop if algorithm.is_initialized else Population()
        with seeded_deap(self.rng):
            for _ in range(algorithm.pop_size or 1):
                children = algorithm.ask()
                self._score(Population.merge(parents, children), sets)
                algorithm.tell(infills=children)
                if not isinstance(children, Individual):  # else it breeds one at a time
                    break
                parents = Population()

    def _score(self, population: Population, sets: Sequence[Instances]) -> None:
        problem = self.problem
        expressions = [genome.expression for genome in _genomes(population)]
        programs = {expression.tokens: expression.program(0.0) for expression in expressions}
        results = np.mean([problem.play_programs([*programs.values()], each) for each in sets], 0)
        columns = [problem.objectives.index(name) for name in self.minimised]
        by_tokens = dict(zip(programs, results[:, columns], strict=True))
        population.set("F", np.array([by_tokens[expression.tokens] for expression in expressions]))

    def checkpoint(self) -> Checkpoint:
        if not self.done:
            return Checkpoint(self.start)
        progress = self.done / self.steps if self.settings.generations else None
        return replace(super().checkpoint(), progress=progress)

    def members(self, state: State) -> list[Member]:
        genomes = _genomes(self.algorithm.pop)
        order = np.argsort(pareto_ranks(state["objectives"]), kind="stable")
        distinct = {genomes[i].expression.tokens: genomes[i].expression for i in order}
        return [Member(expression) for expression in distinct.values()][: self.settings.finalists]

    def state(self) -> State:
        population = self.algorithm.pop
        return {
            "trees": [genome.spelling for genome in _genomes(population)],
            "objectives": population.get("F"),
            "standings": [
                {name: each.data[name] for name in ("rank", "crowding") if name in each.data}
                for each in population
            ],
            "selection_rng": self.algorithm.random_state.bit_generator.state,
        }

    def restore(self, state: State) -> None:
        algorithm, trees = self.algorithm, column(list(map(self.grammar.spelt, state["trees"])))
        population = Population.new(X=trees, F=state["objectives"])
        algorithm.ask()  # pymoo sets itself up on its first generation
        algorithm.tell(infills=population)
        for each, standing in zip(population, state["standings"], strict=True):
            each.data = standing
        algorithm.pop, algorithm.random_state.bit_generator.state = (
            population,
            state["selection_rng"],
        )

"""The generation loop that every GP solver shares."""

from collections.abc import Iterator
from itertools import count, islice
from typing import TYPE_CHECKING, Any

import moocore
import numpy as np
from pymoo.core.population import Population
from pymoo.core.problem import Problem as PymooProblem
from pymoo.core.termination import NoTermination

from moo_dispatch.policies.base import Member
from moo_dispatch.solvers.base import Checkpoint, Problem, State
from moo_dispatch.solvers.gp.operators import Breeding, column, pymoo_operators
from moo_dispatch.solvers.gp.trees import Genome, Grammar, seeded_deap
from moo_dispatch.solvers.warm_start import demonstrate

if TYPE_CHECKING:
    from moo_dispatch.solvers.gp.solvers import Gp


def _genomes(population: Population) -> list[Genome]:
    return [individual.X[0] for individual in population]


def _score(settings: "Gp", problem: Problem, population: Population, instances: int) -> None:
    """Score everyone on the same new instances, parents too: else a lucky one lives for ever."""
    expressions = [genome.expression for genome in _genomes(population)]
    programs = {expression.tokens: expression.program(0.0) for expression in expressions}
    results = settings.measure(problem, list(programs.values()), instances)
    by_tokens = dict(zip(programs, results, strict=True))
    population.set("F", np.array([by_tokens[expression.tokens] for expression in expressions]))


def _finalists(population: Population, most: int) -> list[Member]:
    genomes = _genomes(population)
    order = np.argsort(moocore.pareto_rank(population.get("F")[:, [0, -1]]), kind="stable")
    distinct = {genomes[i].expression.tokens: genomes[i].expression for i in order}
    return [Member(expression) for expression in distinct.values()][:most]


def _population_state(algorithm: Any) -> State:
    return {
        "trees": [genome.spelling for genome in _genomes(algorithm.pop)],
        "objectives": algorithm.pop.get("F"),
        "standings": [
            {name: each.data[name] for name in ("rank", "crowding") if name in each.data}
            for each in algorithm.pop
        ],
        "selection_rng": algorithm.random_state.bit_generator.state,
    }


def _restore_population(algorithm: Any, grammar: Grammar, saved: State) -> None:
    trees = column([grammar.spelt(tree) for tree in saved["trees"]])
    population = Population.new(X=trees, F=saved["objectives"])
    algorithm.ask()  # pymoo sets itself up on its first generation
    algorithm.tell(infills=population)
    for each, standing in zip(population, saved["standings"], strict=True):
        each.data = standing
    algorithm.pop, algorithm.random_state.bit_generator.state = population, saved["selection_rng"]


def evolve(settings: "Gp", problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
    rng, shown = np.random.default_rng(seed), demonstrate(problem, problem.front_size)
    spreads = dict(zip(problem.features, shown.spread.tolist(), strict=True))
    grammar = Grammar(spreads, settings.max_depth, settings.max_nodes)
    rules = shown.rule(shown.preferences[: settings.population * settings.warm_start]).tolist()
    first = [grammar.linear(dict(zip(problem.features, rule, strict=True))) for rule in rules]
    with seeded_deap(rng):
        first += [grammar.random() for _ in range(settings.population - len(first))]

    breeding = Breeding(
        grammar, (settings.crossover_chance, settings.mutation_chance), settings.attempts
    )
    algorithm = settings.algorithm(pymoo_operators(first, breeding))
    algorithm.setup(
        PymooProblem(n_var=1, n_obj=settings.objectives), termination=NoTermination(), seed=seed
    )
    for_training = budget - settings.selection_episodes(problem)

    def checkpoint(done: int) -> Checkpoint:
        state = _population_state(algorithm) | {"done": done, "rng": rng.bit_generator.state}
        progress = done / settings.generations if settings.generations else None
        return Checkpoint(_finalists(algorithm.pop, settings.finalists), progress, state)

    done = 0
    if saved := problem.resume():
        _restore_population(algorithm, grammar, saved)
        done, rng.bit_generator.state = saved["done"], saved["rng"]
        yield checkpoint(done)
    else:
        start = first[: problem.front_size][:: 1 if settings.objectives > 1 else -1]
        yield Checkpoint([Member(genome.expression) for genome in start])
    for generation in islice(count(1), done, settings.generations):
        # Late improvements are small, and take more instances to tell from luck.
        ramp = (settings.last_instances - settings.first_instances) * problem.episodes / budget
        instances = settings.first_instances + round(ramp)
        if (
            problem.episodes + 2 * settings.population * instances * len(problem.scenarios)
            > for_training
        ):
            return
        with seeded_deap(rng):
            children = algorithm.ask()
        parents = algorithm.pop if algorithm.is_initialized else Population()
        _score(settings, problem, Population.merge(parents, children), instances)
        algorithm.tell(infills=children)
        yield checkpoint(generation)

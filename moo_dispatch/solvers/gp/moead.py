"""MOEA/D for noisy objectives on unlike scales."""

from typing import Any

import numpy as np
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.core.population import Population
from pymoo.decomposition.tchebicheff import Tchebicheff
from scipy.spatial.distance import cdist

from moo_dispatch.arrays import Array
from moo_dispatch.metrics.fronts import Box
from moo_dispatch.simplex import GOLDEN_RATIO, from_square, towards_edges

BEYOND = 0.1  # the ideal point lies this share of the front's span past its ends
ENDS = 0.25  # crowds subproblems at the two ends, which decide most of the hypervolume


def _subproblems(size: int, objectives: int) -> tuple[Array, Array]:
    """Their directions, and places by which to find neighbours, as those at an end share one."""
    slots = np.arange(size, dtype=float)
    if objectives == 3:
        places = from_square((slots + 0.5) / size, slots * GOLDEN_RATIO % 1)
        return towards_edges(places, ENDS / (1 + 2 * ENDS)), places
    first = np.linspace(-ENDS, 1 + ENDS, size).clip(0, 1)
    directions = np.stack([first, 1 - first], axis=1) if objectives == 2 else np.ones((size, 1))
    return directions, slots[:, None]


class NoisyMoead(MOEAD):
    """Takes a generation at a time, normalises it afresh, and caps each child's replacements."""

    pop: Population

    def __init__(self, size: int, neighbours: int, replacements: int, **operators: Any) -> None:
        # The directions are set once the number of objectives is known.
        super().__init__(np.ones((size, 1)), min(neighbours, size), Tchebicheff(), **operators)
        self.replacements = replacements

    def _setup(self, problem: Any, **options: Any) -> None:
        self.ref_dirs, places = _subproblems(self.pop_size, problem.n_obj)
        super()._setup(problem, **options)
        nearest = np.argsort(cdist(places, places), axis=1, kind="stable")
        self.neighbors = nearest[:, : self.n_neighbors]

    def _infill(self) -> Population:
        problem, rng = self.problem, self.random_state
        parents = self.selection.do(
            problem, self.pop, self.pop_size, 2, neighbors=self.neighbors, random_state=rng
        )
        return self.mating.crossover.do(problem, parents, random_state=rng)

    def _advance(self, infills: Population, **_: Any) -> None:
        everyone = Population.merge(self.pop, infills)
        objectives = everyone.get("F")
        points = Box.min_max([objectives]).normalise(objectives)
        costs = self.decomposition.do(
            points,
            self.ref_dirs,
            _type="many_to_many",
            ideal_point=np.full(points.shape[1], -BEYOND),
        )
        holder = np.arange(self.pop_size)
        for slot in self.random_state.permutation(self.pop_size):
            child, near = self.pop_size + slot, self.random_state.permutation(self.neighbors[slot])
            beaten = near[costs[child, near] < costs[holder[near], near]]
            holder[beaten[: self.replacements]] = child
        self.pop = everyone[holder]

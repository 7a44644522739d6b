"""Trees as pymoo's variables: one column of objects, varied by DEAP."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pymoo.core.crossover import Crossover
from pymoo.core.mutation import Mutation

from moo_dispatch.solvers.gp.trees import Genome, Grammar


def column(genomes: Sequence[Genome]) -> NDArray[np.object_]:
    return np.array(genomes, dtype=object)[:, None]


class Breeding(Crossover):
    """Crossover and mutation, each by chance, tried again until the child is new.

    A copy of its parent would cost episodes and tell nothing.
    """

    def __init__(self, grammar: Grammar, chances: tuple[float, float], attempts: int) -> None:
        super().__init__(n_parents=2, n_offsprings=1, prob=1.0)
        self.grammar, self.chances, self.attempts = grammar, chances, attempts

    def _do(self, _problem: Any, parents: Any, *_: Any, **__: Any) -> NDArray[np.object_]:
        return column([self._child(*pair) for pair in parents[..., 0].T])[None]

    def _child(self, mother: Genome, father: Genome) -> Genome:
        child = mother
        for _ in range(self.attempts):
            if random.random() < self.chances[0]:
                child = self.grammar.cross(child, father)
            if random.random() < self.chances[1]:
                child = self.grammar.mutate(child)
            if child.nodes not in (mother.nodes, father.nodes):
                break
        return child


def pymoo_operators(first: Sequence[Genome], breeding: Breeding) -> dict[str, Any]:
    """The arguments that make any of pymoo's genetic algorithms evolve trees."""
    return {"sampling": column(first), "crossover": breeding, "mutation": Mutation(prob=0.0)}

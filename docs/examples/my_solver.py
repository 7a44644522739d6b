"""A solver is a dataclass of settings whose `solve` yields checkpoints."""

from dataclasses import dataclass

import numpy as np

from moo_dispatch import Checkpoint, Expression, nondominated

TERMS = {"need_s": 1, "waste_m": 0.8, "is_load": 100, "starve_s": 1, "list_excess": 80}


def rule(weights):
    """A weighted sum, in prefix order. Expressions run inside the compiled loop."""
    tokens = ["add"] * (len(TERMS) - 1)
    for (feature, scale), weight in zip(TERMS.items(), weights, strict=True):
        tokens += ["mul", scale * weight, feature]
    return Expression(tokens)


@dataclass(frozen=True)
class HillClimber:
    population: int = 24
    instances: int = 4

    def solve(self, problem, budget, seed):
        rng = np.random.default_rng(seed)
        kept = np.array([[1.0, 1.0, -1.0, 0.0, 0.0], [1.0, 0.2, -1.0, 0.0, 0.0]])
        # The harness cuts the last checkpoint down to a front, on the solver's budget.
        spendable = budget - problem.selection_episodes(self.population)
        while problem.episodes + self.population * self.instances <= spendable:
            parents = kept[rng.integers(len(kept), size=self.population - len(kept))]
            trials = np.vstack([kept, rng.normal(parents, 0.3)])
            results = problem.play(list(map(rule, trials)), problem.training(self.instances))
            kept = trials[np.isin(results, nondominated(results)).all(axis=1)]
            kept = kept[: self.population // 2]
            yield Checkpoint(list(map(rule, trials)))

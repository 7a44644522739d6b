"""PAMOO: one network for all preferences, trained by PPO (the thesis's Algorithm 2)."""

from collections.abc import Iterator

import numpy as np
from pydantic import PositiveInt
from pydantic.dataclasses import dataclass

from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.solvers.base import Checkpoint, Problem
from moo_dispatch.solvers.network_settings import NetworkSettings
from moo_dispatch.solvers.scalarising import stratified_preferences


@dataclass(frozen=True)
class Pamoo(NetworkSettings):
    """With one advantage per episode, each iteration takes one of `training_preferences`.

    Otherwise every episode has its own preference, from the whole range.
    """

    training_preferences: PositiveInt = 11
    builds_on = ()

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        from moo_dispatch.learning.repeatable import repeatable
        from moo_dispatch.solvers.network_training import Trainer

        def checkpoint() -> Checkpoint:
            network = trainer.snapshot()
            return Checkpoint([Member(network, w) for w in even_preferences(problem.front_size)])

        rng, size = np.random.default_rng(seed), self.ppo.episodes
        with repeatable(rng):
            trainer = Trainer(problem, self, conditioned=True)
            trainer.warm_start()
        yield checkpoint()
        iterations = (budget - problem.episodes) // size
        for iteration in range(iterations):
            if self.ppo.advantage == "episode":
                preferences = np.full(size, rng.choice(even_preferences(self.training_preferences)))
            else:
                preferences = stratified_preferences(size, rng)
            with repeatable(rng):
                trainer.iterate(preferences, iteration / iterations)
            yield checkpoint()

"""The outer-loop baseline: a network without a preference input for each preference."""

from collections.abc import Iterator

import numpy as np

from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import Checkpoint, Problem
from moo_dispatch.solvers.network_settings import NetworkSettings


@settings
class OuterLoop(NetworkSettings):
    """Trains from idle weight 1 down to 0, each policy starting from its neighbour's weights."""

    builds_on = ()

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        from moo_dispatch.learning.repeatable import repeatable
        from moo_dispatch.solvers.network_training import Trainer

        rng, finished = np.random.default_rng(seed), list[Member]()
        with repeatable(rng):
            trainer = Trainer(problem, self, conditioned=False)
            trainer.warm_start(1.0)
        yield Checkpoint([Member(trainer.snapshot(), 1.0)])
        share = (budget - problem.episodes) // (problem.front_size * self.ppo.group)
        size = max(1, min(self.ppo.groups, share))
        iterations = share // size
        for preference in reversed(even_preferences(problem.front_size)):
            for iteration in range(iterations):
                with repeatable(rng):
                    trainer.iterate(np.full(size, preference), iteration / iterations)
                yield Checkpoint([Member(trainer.snapshot(), preference), *finished])
            finished.insert(0, Member(trainer.snapshot(), preference))
        yield Checkpoint(finished)

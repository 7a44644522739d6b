"""The outer-loop baseline: a network without a preference input for each preference."""

from collections.abc import Iterator

import numpy as np

from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import Checkpoint, Problem
from moo_dispatch.solvers.network_settings import NetworkSettings


@settings
class OuterLoop(NetworkSettings):
    """Trains from idle weight 1 down to 0, sharing the budget evenly."""

    from_neighbour: bool = True  # else each policy starts afresh, from its own rule of the sweep
    builds_on = ()

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        from moo_dispatch.learning.repeatable import repeatable
        from moo_dispatch.solvers.network_training import Trainer

        rng, count, finished = np.random.default_rng(seed), problem.front_size, list[Member]()
        for_starts = self.imitation.episodes * (1 if self.from_neighbour else count)
        groups = (budget - for_starts) // self.ppo.group
        size = max(1, min(self.ppo.groups, groups // count))
        shares = map(len, np.array_split(np.arange(groups // size), count))
        for preference, iterations in zip(reversed(even_preferences(count)), shares, strict=True):
            if not (finished and self.from_neighbour):
                with repeatable(rng):
                    trainer = Trainer(problem, self, conditioned=False)
                    trainer.warm_start(preference)
                yield Checkpoint([Member(trainer.snapshot(), preference), *finished])
            for iteration in range(iterations):
                with repeatable(rng):
                    trainer.iterate(np.full(size, preference), iteration / iterations)
                yield Checkpoint([Member(trainer.snapshot(), preference), *finished])
            finished.insert(0, Member(trainer.snapshot(), preference))
        yield Checkpoint(finished)

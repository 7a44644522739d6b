"""The outer-loop baseline: a network without a preference input for each preference."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import Checkpoint, Problem, State
from moo_dispatch.solvers.network_settings import NetworkSettings

if TYPE_CHECKING:
    from moo_dispatch.learning.networks import Network


@settings
class OuterLoop(NetworkSettings):
    """Trains from idle weight 1 down to 0, sharing the budget evenly."""

    from_neighbour: bool = True  # else each policy starts afresh, from its own rule of the sweep
    builds_on = ()

    def network(self, problem: Problem) -> "Network":
        from moo_dispatch.learning.attention import Attention

        return Attention(problem.features, self.architecture)

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        from moo_dispatch.learning.repeatable import repeatable
        from moo_dispatch.solvers.network_training import Trainer

        def start(preference: float) -> Trainer:
            with repeatable(rng):
                return Trainer(problem, self, preference)

        def checkpoint(done: int) -> Checkpoint:
            state: State = trainer.state() | {"done": done, "rng": rng.bit_generator.state}
            members = [Member(state["network"], preference), *finished]
            return Checkpoint(members, state=state | {"finished": finished})

        rng, count = np.random.default_rng(seed), problem.front_size
        for_starts = self.imitation.episodes * (1 if self.from_neighbour else count)
        groups = (budget - for_starts) // self.ppo.group
        size = max(1, min(self.ppo.groups, groups // count))
        shares = map(len, np.array_split(np.arange(groups // size), count))
        plan = list(zip(reversed(even_preferences(count)), shares, strict=True))
        trainer, finished, done = start(plan[0][0]), list[Member](), 0
        if saved := problem.resume():
            trainer.restore(saved)
            finished = [Member(*member) for member in saved["finished"]]
            done, rng.bit_generator.state = saved["done"], saved["rng"]
        for turn, (preference, iterations) in enumerate(plan[len(finished) :]):
            if turn and not self.from_neighbour:
                trainer = start(preference)
            yield (last := checkpoint(done))
            for iteration in range(done, iterations):
                with repeatable(rng):
                    trainer.iterate(np.full(size, preference), iteration / iterations)
                yield (last := checkpoint(iteration + 1))
            finished, done = list(last.members), 0

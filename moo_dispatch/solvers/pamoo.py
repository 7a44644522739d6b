"""PAMOO: one network for all preferences, trained by PPO (the thesis's Algorithm 2)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import Checkpoint, Problem, State
from moo_dispatch.solvers.network_settings import NetworkSettings
from moo_dispatch.solvers.scalarising import stratified_preferences


@settings
class Pamoo(NetworkSettings):
    # Train on this many even preferences only, as the thesis does. None draws from the whole range.
    training_preferences: PositiveInt | None = None
    ends: Annotated[float, Field(ge=0, lt=0.5)] = 0.2  # share of those draws at each of 0 and 1
    builds_on = ()

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        from moo_dispatch.learning.repeatable import repeatable
        from moo_dispatch.solvers.network_training import Trainer

        def checkpoint(done: int) -> Checkpoint:
            state: State = trainer.state() | {"done": done, "rng": rng.bit_generator.state}
            members = [Member(state["network"], w) for w in even_preferences(problem.front_size)]
            return Checkpoint(members, state=state)

        rng, size, done = np.random.default_rng(seed), self.ppo.groups, 0
        with repeatable(rng):
            trainer = Trainer(problem, self, conditioned=True)
            trainer.warm_start()
        iterations = (budget - problem.episodes) // (size * self.ppo.group)
        if saved := problem.resume():
            trainer.restore(saved)
            done, rng.bit_generator.state = saved["done"], saved["rng"]
        yield checkpoint(done)
        for iteration in range(done, iterations):
            if self.training_preferences:
                preferences = rng.choice(even_preferences(self.training_preferences), size)
            else:
                preferences = stratified_preferences(size, rng, self.ends)
            with repeatable(rng):
                trainer.iterate(preferences, iteration / iterations)
            yield checkpoint(iteration + 1)

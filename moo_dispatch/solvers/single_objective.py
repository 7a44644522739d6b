"""PPO for one objective: the thesis's chapter 4, and its expert-assisted form of section 6.3."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from moo_dispatch.learning.settings import WITHOUT_PRODUCTS, Architecture, PpoSettings
from moo_dispatch.settings import Share, settings
from moo_dispatch.solvers.base import Checkpoint, Problem
from moo_dispatch.solvers.network_settings import NetworkSettings, experts_of

if TYPE_CHECKING:
    from moo_dispatch.learning.networks import Network


@settings
class LstmPpo(NetworkSettings):
    architecture: Architecture = Architecture()
    ppo: PpoSettings = WITHOUT_PRODUCTS
    preference: Share = 1.0  # the weight of idle time

    @property
    def builds_on(self) -> tuple[str, ...]:
        return ()

    def network(self, problem: Problem) -> "Network":
        from moo_dispatch.learning.recurrent import Recurrent

        return Recurrent(problem.features, self.architecture)

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        from moo_dispatch.solvers.network_training import train_one

        weight = self.preference
        return train_one(self, problem, budget, seed, [weight], lambda n, _: np.full(n, weight))


@settings
class ExpertPpo(LstmPpo):
    @property
    def builds_on(self) -> tuple[str, ...]:
        return ("imitation",)

    def network(self, problem: Problem) -> "Network":
        from moo_dispatch.learning.assisted import CrossScenario

        return CrossScenario(problem.features, self.architecture, experts=experts_of(problem))

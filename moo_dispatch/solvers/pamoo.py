"""PAMOO: one network for all preferences, trained by PPO (the thesis's Algorithm 2)."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveInt

from moo_dispatch.learning.settings import WITHOUT_PRODUCTS, Architecture, PpoSettings
from moo_dispatch.policies.base import even_preferences
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import Checkpoint, Problem
from moo_dispatch.solvers.network_settings import NetworkSettings, experts_of
from moo_dispatch.solvers.scalarising import stratified_preferences

if TYPE_CHECKING:
    from moo_dispatch.learning.networks import Network


@settings
class Pamoo(NetworkSettings):
    # Train on this many even preferences only, as the thesis does. None draws from the whole range.
    training_preferences: PositiveInt | None = None
    ends: Annotated[float, Field(ge=0, lt=0.5)] = 0.2  # share of those draws at each of 0 and 1

    @property
    def builds_on(self) -> tuple[str, ...]:
        return ()

    def network(self, problem: Problem) -> "Network":
        from moo_dispatch.learning.attention import Attention

        return Attention(problem.features, self.architecture, conditioned=True)

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        from moo_dispatch.solvers.network_training import train_one

        served = even_preferences(problem.front_size)
        return train_one(self, problem, budget, seed, served, self._draw)

    def _draw(self, count: int, rng: np.random.Generator) -> NDArray[np.float64]:
        if self.training_preferences:
            return rng.choice(even_preferences(self.training_preferences), count)
        return stratified_preferences(count, rng, self.ends)


@settings
class PolicyFusion(Pamoo):
    """Section 6.4: PAMOO on the embeddings of two frozen policies, one for each objective."""

    architecture: Architecture = Architecture()
    ppo: PpoSettings = WITHOUT_PRODUCTS

    @property
    def builds_on(self) -> tuple[str, ...]:
        return ("idle-expert", "distance-expert")

    def network(self, problem: Problem) -> "Network":
        from moo_dispatch.learning.assisted import Fusion

        return Fusion(problem.features, self.architecture, True, experts_of(problem))

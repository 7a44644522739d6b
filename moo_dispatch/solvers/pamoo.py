"""PAMOO: one network for all preferences, trained by PPO (the thesis's Algorithm 2)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from moo_dispatch.arrays import Array
from moo_dispatch.learning.settings import WITHOUT_PRODUCTS, Architecture, PpoSettings
from moo_dispatch.objectives import stacked
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import Checkpoint, Problem
from moo_dispatch.solvers.driver import drive
from moo_dispatch.solvers.network_settings import (
    QUICK,
    QUICK_WITHOUT_PRODUCTS,
    THESIS_PPO,
    NetworkSettings,
    experts_of,
    thesis_budget,
)
from moo_dispatch.solvers.presets import presets
from moo_dispatch.solvers.scalarising import stratified_weights
lazy from moo_dispatch.learning.assisted import Fusion
lazy from moo_dispatch.learning.attention import Attention
lazy from moo_dispatch.learning.networks import Network
lazy from moo_dispatch.solvers.network_training import PpoTraining


@settings
class Pamoo(NetworkSettings):
    # Train on this many even preferences only, as the thesis does. None draws from the whole range.
    training_preferences: PositiveInt | None = None
    ends: Annotated[float, Field(ge=0, lt=0.5)] = 0.2  # share of those draws at each of 0 and 1

    def network(self, problem: Problem) -> Network:
        objectives = problem.objectives
        return Attention(problem.features, self.architecture, len(objectives) > 1, (), objectives)

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        def draw(count: int, rng: np.random.Generator) -> Array:
            objectives = problem.objectives
            if self.training_preferences:
                even = stacked(objectives.even(self.training_preferences))
                return rng.choice(objectives.weights(even), count)
            return stratified_weights(len(objectives), count, rng, self.ends)

        return drive(PpoTraining(self, problem, budget, seed, problem.preferences, draw))


@settings
class PolicyFusion(Pamoo):
    """Section 6.4: PAMOO on the embeddings of two frozen policies, for time and for distance."""

    architecture: Architecture = Architecture()
    ppo: PpoSettings = WITHOUT_PRODUCTS

    @property
    def builds_on(self) -> tuple[str, ...]:
        return ("idle-expert", "distance-expert")

    def network(self, problem: Problem) -> Network:
        objectives, experts = problem.objectives, experts_of(problem)
        return Fusion(problem.features, self.architecture, len(objectives) > 1, experts, objectives)


_THESIS = Pamoo(
    architecture=Architecture(width=64, hidden=64, layer_norm=True, plain_product=True),
    ppo=replace(
        THESIS_PPO, standardised=True, epochs=1, minibatch=128, learning_rate=1.6e-4, decay=True
    ),
    training_preferences=11,
    warm_start=False,
    scalarisation="tchebycheff",
)
PRESETS = {
    "pamoo": presets(Pamoo(), (100, 32_000, 32_000), quick=Pamoo(**QUICK)),
    "pamoo-thesis": presets(
        _THESIS, (thesis_budget(2), thesis_budget(6_000), thesis_budget(6_000)), features="thesis"
    ),
    "policy-fusion": presets(
        PolicyFusion(), (50, 1_500, 3_000), quick=PolicyFusion(**QUICK_WITHOUT_PRODUCTS)
    ),
}

"""Training a network's product path along its natural gradient."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from moo_dispatch.arrays import Array
from moo_dispatch.learning.exploration import Loss, ParameterNoise, Rollout
from moo_dispatch.learning.networks import Network, pick
from moo_dispatch.learning.products import Products, programs, terms
from moo_dispatch.learning.settings import Exploration
from moo_dispatch.objectives import ManyWeights
from moo_dispatch.simulator.program import Program

MEMORY = 0.8  # what the Fisher matrix keeps of earlier iterations
DAMPING = 0.1  # of the mean variance, so that a direction that changes no choice stays bounded


class NaturalGradient(ParameterNoise):
    """Whitened noise, whose best step for the product path is known without any descent."""

    def __init__(self, exploration: Exploration, network: Network, products: Products) -> None:
        super().__init__(exploration, network, products.gates)
        self.products = products
        # The covariance of the score's terms between the cranes that compete for a truck.
        self.fisher = torch.zeros(2 * [math.prod(self.shape)])

    def draw(self, count: int) -> Tensor:
        """The noise stays as large in logits, but that is spread evenly over its directions."""
        weights = super().draw(count)
        if not self.fisher.any():
            return weights
        variances, directions = torch.linalg.eigh(self.fisher.double())
        gains = (variances + DAMPING * variances.mean()).rsqrt()
        gains *= (variances.sum() / (variances * gains**2).sum()).sqrt()
        whitening: Tensor = (directions * gains @ directions.T).float()
        return (weights.flatten(2) @ whitening).view_as(weights)

    def measure(self, inputs: Tensor, logits: Tensor) -> None:
        among, stake = self.contenders(logits)
        values = terms(pick(inputs, among), self.gates)
        centred = ((values - stake[:, None] @ values) * stake[..., None].sqrt()).flatten(0, 1)
        self.fisher = MEMORY * self.fisher + (centred.T @ centred).cpu() / len(stake)

    def _step(self, preference: Tensor, advantages: Tensor, left: float) -> None:
        groups = preference[: advantages.numel() : advantages.shape[1]]
        self.products.move(groups, self.favoured(advantages, left))

    def loss(self, network: Network, rollout: Rollout, advantages: Tensor, left: float) -> Loss:
        """The path takes its step first, and descent makes up what that leaves."""
        self.measure(rollout.inputs, rollout.logits)
        self._step(rollout.preference, advantages, left)
        return super().loss(network, rollout, advantages, left)

    def is_compiled(self, iteration: int) -> bool:
        return iteration % (1 + self.settings.compiled) > 0

    @torch.no_grad()
    def iterate_compiled(
        self, preferences: ManyWeights, judge: Callable[[list[Program]], Array], progress: float
    ) -> None:
        """An iteration for the path alone, which `judge` plays without the layers."""
        network, preference = self.network, self.network.read_preference(preferences)
        self.noise(len(preference))
        tried = self.products.weights(preference) + self.weights
        weights, *scales = (each.cpu().numpy() for each in (tried, network.centre, network.spread))
        advantages = judge(programs(weights, self.gates, network.features, *scales))
        self._step(preference, network.tensor(advantages), 1 - progress)

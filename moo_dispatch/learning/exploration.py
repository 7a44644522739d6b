"""PPO's two ways to explore, each with the loss that learns from it."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from moo_dispatch.learning.networks import Network, pick
from moo_dispatch.learning.products import quadratic, terms
from moo_dispatch.learning.settings import Exploration

Loss = Callable[[Tensor], Tensor]  # of some rows of a rollout
Noise = Callable[[Tensor], Tensor]  # on the logits of some inputs


class Rollout(NamedTuple):
    """A row per decision that was kept."""

    episode: Tensor
    inputs: Tensor
    allowed: Tensor
    preference: Tensor
    logits: Tensor
    chosen: Tensor


class Sampling:
    """The thesis's way: draw each decision from the softmax, and clip the ratio of its chances."""

    def __init__(self, clip: float) -> None:
        self.clip = clip

    def noise(self, _: int) -> Noise:
        """Gumbel noise: the highest noisy logit is then a draw from the softmax."""
        return lambda inputs: -torch.empty(inputs.shape[:2]).exponential_().log().to(inputs.device)

    def loss(self, network: Network, rollout: Rollout, advantages: Tensor, _: float) -> Loss:
        def of(rows: Tensor) -> Tensor:
            episode, inputs, allowed, preference, before, chosen = (part[rows] for part in rollout)
            change = network(inputs, allowed, preference).log_softmax(1) - before.log_softmax(1)
            ratio, advantage = change.gather(1, chosen[:, None])[:, 0].exp(), advantages.flatten()
            clipped = ratio.clamp(1 - self.clip, 1 + self.clip)
            gain: Tensor = torch.min(ratio * advantage[episode], clipped * advantage[episode])
            return -gain.mean()

        return of


class ParameterNoise:
    """A random quadratic score per episode, in mirrored pairs, that lasts the whole episode.

    Fresh noise at each of 700 decisions averages out, and an episode's result then says almost
    nothing about any of them. Lasting noise shows in the result.
    """

    def __init__(self, exploration: Exploration, network: Network, gates: list[int]) -> None:
        self.settings, self.network, self.gates = exploration, network, gates
        self.shape = (len(network.features), 1 + len(gates))

    def draw(self, count: int) -> Tensor:
        return torch.randn(count, 1, *self.shape).mul_(self.settings.size / self.shape[0] ** 0.5)

    def noise(self, episodes: int) -> Noise:
        half = self.draw(episodes // 2).to(self.network.centre.device)
        self.weights = torch.cat([half, -half], dim=1).flatten(0, 1)
        return quadratic(self.weights, self.gates)

    def favoured(self, advantages: Tensor, left: float) -> Tensor:
        """The step in the score's weights that each group asks for."""
        grouped = torch.unflatten(self.weights, 0, advantages.shape)
        return self.settings.step * left * (advantages[..., None, None] * grouped).mean(dim=1)

    def contenders(self, logits: Tensor) -> tuple[Tensor, Tensor]:
        """The likeliest cranes at each decision, and how much each counts."""
        best, among = logits.topk(min(self.settings.shortlist, logits.shape[1]))
        return among, (best / self.settings.softness).softmax(dim=1)

    def loss(self, network: Network, rollout: Rollout, advantages: Tensor, left: float) -> Loss:
        """PPO's KL-penalised objective, with the noisy logits as a Gaussian action.

        To first order its optimum is the old logits plus a multiple of advantage times noise. The
        noise is known in every state, so that product is averaged over the episode's whole group.
        """
        favoured = self.favoured(advantages, left).flatten(1)

        def of(rows: Tensor) -> Tensor:
            episode, inputs, allowed, preference, before, _ = (part[rows] for part in rollout)
            (among, stake), step = self.contenders(before), favoured[episode // advantages.shape[1]]
            pull = (terms(pick(inputs, among), self.gates) * step[:, None]).sum(dim=-1)
            error = network(inputs, allowed, preference, among) - (before.gather(1, among) + pull)
            # Adding the same to every logit changes no choice.
            error = error - (stake * error).sum(dim=1, keepdim=True)
            return torch.as_tensor((stake * error**2).sum(dim=1).mean())

        return of

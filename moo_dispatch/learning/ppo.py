"""The one PPO: collect episodes, then take a bounded step towards what the better ones did."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from moo_dispatch.arrays import Array
from moo_dispatch.learning.networks import Network, pick
from moo_dispatch.learning.optimiser import Optimiser
from moo_dispatch.learning.products import gate_columns, quadratic
from moo_dispatch.learning.settings import Exploration, PpoSettings
from moo_dispatch.objectives import ManyWeights
from moo_dispatch.simulator.episodes import Batch

Loss = Callable[[Tensor], Tensor]  # of some rows of a rollout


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

    def noise(self, inputs: Tensor) -> Tensor:
        """Gumbel noise: the highest noisy logit is then a draw from the softmax."""
        return -torch.empty(inputs.shape[:2]).exponential_().log().to(inputs.device)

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

    def __init__(self, exploration: Exploration, network: Network, episodes: int) -> None:
        features = network.features
        self.settings, self.gates = exploration, gate_columns(exploration.gates, features)
        weights = torch.randn(episodes // 2, 1, len(features), 1 + len(self.gates))
        weights *= exploration.size / len(features) ** 0.5
        self.weights = torch.cat([weights, -weights], dim=1).flatten(0, 1).to(network.centre.device)

    def noise(self, inputs: Tensor) -> Tensor:
        return quadratic(inputs, self.weights, self.gates)

    def loss(self, network: Network, rollout: Rollout, advantages: Tensor, left: float) -> Loss:
        """PPO's KL-penalised objective, with the noisy logits as a Gaussian action.

        To first order its optimum is the old logits plus a multiple of advantage times noise. The
        noise is known in every state, so that product is averaged over the episode's whole group.
        """
        grouped = torch.unflatten(self.weights, 0, advantages.shape)
        favoured = (advantages[..., None, None] * grouped).mean(dim=1)
        before, among = rollout.logits.topk(min(self.settings.shortlist, rollout.logits.shape[1]))
        candidates = pick(rollout.inputs, among)
        pull = quadratic(candidates, favoured[rollout.episode // advantages.shape[1]], self.gates)
        target = before + self.settings.step * left * pull
        stake = (before / self.settings.softness).softmax(dim=1)

        def of(rows: Tensor) -> Tensor:
            seen = rollout.inputs[rows], rollout.allowed[rows], rollout.preference[rows]
            error = network(*seen, among[rows]) - target[rows]
            # Adding the same to every logit changes no choice.
            error = error - (stake[rows] * error).sum(dim=1, keepdim=True)
            return torch.as_tensor((stake[rows] * error**2).sum(dim=1).mean())

        return of


class Ppo:
    def __init__(self, network: Network, settings: PpoSettings) -> None:
        self.network, self.settings = network, settings
        self.optimiser = Optimiser(network)

    def iterate(
        self, batch: Batch, preferences: ManyWeights, judge: Callable[[], Array], progress: float
    ) -> None:
        """Play `batch` to its end, exploring, and learn from it.

        `judge` then gives one advantage per episode, which all its decisions share (Eq. 5.5), in
        the shape (groups, episodes).
        """
        settings, explorer = self.settings, self._explorer(batch.instances.size)
        rollout, left = self._collect(batch, preferences, explorer.noise), 1 - progress
        loss = explorer.loss(self.network, rollout, self.network.tensor(judge()), left)
        rate = settings.learning_rate * (left**0.5 if settings.decay else 1)
        for _ in range(settings.epochs):
            for rows in torch.split(torch.randperm(len(rollout.episode)), settings.minibatch):
                self.optimiser.descend(loss(rows), rate)

    def _explorer(self, episodes: int) -> Sampling | ParameterNoise:
        exploration = self.settings.exploration
        if exploration:
            return ParameterNoise(exploration, self.network, episodes)
        return Sampling(self.settings.clip)

    @torch.no_grad()
    def _collect(
        self, batch: Batch, preferences: ManyWeights, noise: Callable[[Tensor], Tensor]
    ) -> Rollout:
        episode = self.network.tensor(np.arange(batch.instances.size))
        steps, kept = batch.decisions_left, []
        for keep in (torch.randperm(steps) < self.settings.kept_share * steps).tolist():
            inputs, allowed, preference = self.network.read(batch.observe(preferences))
            logits = self.network(inputs, allowed, preference)
            chosen = self.network.tensor(batch.step(-(logits + noise(inputs)).cpu().numpy()))
            if keep:
                kept.append((episode, inputs, allowed, preference, logits, chosen))
        return Rollout(*(torch.cat(column) for column in zip(*kept, strict=True)))

"""The one PPO: collect episodes, then take clipped steps towards the better ones' choices."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from moo_dispatch.learning.networks import Dispatcher
from moo_dispatch.learning.settings import Leaning, PpoSettings
from moo_dispatch.simulator.episodes import Batch

Array = NDArray[np.float64]
Noise = Callable[[Tensor], Tensor]  # from standardised inputs to what is added to the logits


class Rollout(NamedTuple):
    """A row per decision that was kept."""

    episode: Tensor
    inputs: Tensor
    allowed: Tensor
    preference: Tensor
    shortlist: Tensor  # the crane that was chosen, then its likeliest rivals
    log_chance: Tensor  # of that choice, among the shortlist


def sampling_noise(inputs: Tensor) -> Tensor:
    """Gumbel noise: the highest noisy logit is then a draw from the softmax."""
    return -torch.empty(inputs.shape[:2]).exponential_().log()


def leaning_noise(leaning: Leaning, features: tuple[str, ...], episodes: int) -> Noise:
    """A random quadratic score per episode, in mirrored pairs, that lasts the whole episode.

    Fresh noise at each of 700 decisions averages out, and an episode's result then says almost
    nothing about any of them. A lasting taste shows in the result.
    """
    gates = [features.index(name) for name in leaning.gates if name in features]
    weights = torch.randn(episodes // 2, 1, len(features), 1 + len(gates))
    weights[..., 1:] *= leaning.gate_scale
    weights = torch.cat([weights, -weights], dim=1).flatten(0, 1)
    weights *= leaning.size / len(features) ** 0.5

    def noise(inputs: Tensor) -> Tensor:
        sums = inputs @ weights
        return sums[..., 0] + (sums[..., 1:] * inputs[..., gates]).sum(dim=-1)

    return noise


class Ppo:
    def __init__(self, network: Dispatcher, settings: PpoSettings) -> None:
        self.network, self.settings = network, settings
        self.optimiser = torch.optim.Adam(network.parameters(), fused=True)

    @torch.no_grad()
    def collect(self, batch: Batch, preferences: Array) -> Rollout:
        """Play `batch` to its end, exploring, and keep a random share of its steps."""
        network, settings, steps = self.network, self.settings, batch.decisions_left
        noise: Noise = sampling_noise
        if settings.leaning:
            noise = leaning_noise(settings.leaning, network.features, len(preferences))
        episode, preference = torch.arange(len(preferences)), torch.from_numpy(preferences).float()
        shortlist = min(settings.shortlist or batch.instances.cranes, batch.instances.cranes)
        kept = []
        for keep in (torch.randperm(steps) < settings.kept_share * steps).tolist():
            observation = batch.observe(preferences)
            inputs, allowed = (
                network.standardise(observation.values),
                torch.from_numpy(observation.allowed),
            )
            logits = network(inputs, allowed, preference)
            chosen = torch.from_numpy(batch.step(-(logits + noise(inputs)).numpy()))
            if keep:
                among = logits.scatter(1, chosen[:, None], torch.inf).topk(shortlist).indices
                log_chance = logits.gather(1, among).log_softmax(dim=1)[:, 0]
                kept.append((episode, inputs, allowed, preference, among, log_chance))
        return Rollout(*(torch.cat(column) for column in zip(*kept, strict=True)))

    def update(self, rollout: Rollout, advantages: Array, progress: float) -> None:
        """`advantages` has one value per episode, which all its decisions share (Eq. 5.5)."""
        settings = self.settings
        rate = settings.learning_rate * (1 - progress if settings.decay else 1)
        self.optimiser.param_groups[0]["lr"] = rate
        advantage = torch.from_numpy(advantages).float()[rollout.episode]
        for _ in range(settings.epochs):
            for rows in torch.split(torch.randperm(len(advantage)), settings.minibatch):
                _, inputs, allowed, preference, among, before = (part[rows] for part in rollout)
                now = self.network(inputs, allowed, preference, among).log_softmax(dim=1)[:, 0]
                # A leaning can pick what the network all but ruled out; the ratio must stay finite.
                ratio = (now - before).clamp(max=5).exp()
                clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                loss = -torch.min(ratio * advantage[rows], clipped * advantage[rows]).mean()
                self.optimiser.zero_grad()
                torch.autograd.backward(loss)
                self.optimiser.step()

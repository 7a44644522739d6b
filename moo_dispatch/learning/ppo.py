"""The one PPO: collect episodes, then take a bounded step towards what the better ones did."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from moo_dispatch.arrays import Array
from moo_dispatch.learning.exploration import Noise, ParameterNoise, Rollout, Sampling
from moo_dispatch.learning.natural_gradient import NaturalGradient
from moo_dispatch.learning.networks import Network
from moo_dispatch.learning.optimiser import Optimiser
from moo_dispatch.learning.products import gate_columns
from moo_dispatch.learning.settings import PpoSettings
from moo_dispatch.objectives import ManyWeights
from moo_dispatch.simulator.episodes import Batch


def _explorer(network: Network, settings: PpoSettings) -> Sampling | ParameterNoise:
    exploration = settings.exploration
    if exploration is None:
        return Sampling(settings.clip)
    if exploration.natural and network.products:
        return NaturalGradient(exploration, network, network.products)
    return ParameterNoise(exploration, network, gate_columns(exploration.gates, network.features))


class Ppo:
    def __init__(self, network: Network, settings: PpoSettings) -> None:
        self.network, self.settings = network, settings
        self.optimiser = Optimiser(network)
        self.explorer = _explorer(network, settings)

    def iterate(
        self, batch: Batch, preferences: ManyWeights, judge: Callable[[], Array], progress: float
    ) -> None:
        """Play `batch` to its end, exploring, and learn from it.

        `judge` then gives one advantage per episode, which all its decisions share (Eq. 5.5), in
        the shape (groups, episodes).
        """
        settings, explorer = self.settings, self.explorer
        noise, left = explorer.noise(batch.instances.size), 1 - progress
        rollout = self._collect(batch, preferences, noise)
        loss = explorer.loss(self.network, rollout, self.network.tensor(judge()), left)
        rate = settings.learning_rate * (left**0.5 if settings.decay else 1)
        for _ in range(settings.epochs):
            for rows in torch.split(torch.randperm(len(rollout.episode)), settings.minibatch):
                self.optimiser.descend(loss(rows), rate)

    def state(self) -> dict[str, Any]:
        state = self.optimiser.state()
        if isinstance(self.explorer, NaturalGradient):
            state["fisher"] = self.explorer.fisher.numpy()
        return state

    def restore(self, state: dict[str, Any]) -> None:
        self.optimiser.restore(state)
        if isinstance(self.explorer, NaturalGradient):
            self.explorer.fisher = torch.tensor(state["fisher"])

    @torch.no_grad()
    def _collect(self, batch: Batch, preferences: ManyWeights, noise: Noise) -> Rollout:
        episode = self.network.tensor(np.arange(batch.instances.size))
        steps, kept = batch.decisions_left, []
        preference = self.network.read_preference(preferences)
        policy = self.network.at(preference)
        for keep in (torch.randperm(steps) < self.settings.kept_share * steps).tolist():
            inputs, allowed = self.network.read_state(*batch.shown())
            logits = policy(inputs, allowed, None)
            chosen = self.network.tensor(batch.step(-(logits + noise(inputs)).cpu().numpy()))
            if keep:
                kept.append((episode, inputs, allowed, preference, logits, chosen))
        return Rollout(*(torch.cat(column) for column in zip(*kept, strict=True)))

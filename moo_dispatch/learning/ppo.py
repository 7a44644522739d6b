"""The one PPO: collect episodes, estimate advantages, take clipped steps."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.signal import lfilter
from torch import Tensor

from moo_dispatch.learning.networks import Critic, Dispatcher
from moo_dispatch.learning.settings import PpoSettings
from moo_dispatch.simulator.episodes import Batch

Array = NDArray[np.float64]


class Rollout(NamedTuple):
    """Tensors have a row per decision, step after step; `costs` is (steps, episodes, objectives)."""

    inputs: Tensor
    allowed: Tensor
    context: Tensor  # the preference, and two measures of progress
    shortlist: Tensor  # the crane that was chosen, then its likeliest rivals
    log_chance: Tensor  # of that choice, among the shortlist
    costs: Array

    @property
    def objectives(self) -> Array:
        return np.asarray(self.costs.sum(axis=0))


@torch.no_grad()
def collect(
    network: Dispatcher, batch: Batch, preferences: Array, shortlist: int | None
) -> Rollout:
    """Play `batch` to its end, sampling from the network."""
    steps, episodes, cranes = batch.decisions_left, batch.instances.size, batch.instances.cranes
    inputs = torch.empty(steps, episodes, cranes, len(network.features))
    allowed = torch.empty(steps, episodes, cranes, dtype=torch.bool)
    logits, chosen = torch.empty(allowed.shape), np.empty((steps, episodes), np.int64)
    accrued = np.zeros((steps + 1, episodes, 2))
    preference = torch.from_numpy(preferences).float()
    # The simulator takes the lowest score, which with this noise is a draw from the softmax.
    noise = torch.rand(allowed.shape).clamp_(min=1e-12).log_().neg_().log_()
    for step in range(steps):
        observation = batch.observe(preferences)
        inputs[step] = network.standardise(observation.values)
        allowed[step] = torch.from_numpy(observation.allowed)
        logits[step] = network(inputs[step], allowed[step], preference)
        chosen[step] = batch.step((noise[step] - logits[step]).numpy())
        accrued[step + 1] = batch.outcomes.objectives
    logits = logits.flatten(0, 1)
    chosen_first = logits.scatter(1, torch.from_numpy(chosen).view(-1, 1), torch.inf)
    among = chosen_first.topk(min(shortlist or cranes, cranes)).indices
    progress = torch.linspace(0, 1, steps).repeat_interleave(episodes)
    context = torch.stack([preference.repeat(steps), progress, progress**8], dim=1) * 2 - 1
    log_chance = logits.gather(1, among).log_softmax(dim=1)[:, 0]
    costs = np.diff(accrued, axis=0)
    return Rollout(inputs.flatten(0, 1), allowed.flatten(0, 1), context, among, log_chance, costs)


def discounted(values: Array, factor: float) -> Array:
    """Each step's value plus `factor` times the next step's result."""
    return np.asarray(lfilter([1.0], [1.0, -factor], values[::-1], axis=0)[::-1])


class Ppo:
    def __init__(self, network: Dispatcher, settings: PpoSettings) -> None:
        self.network, self.settings = network, settings
        self.critic = Critic(len(network.features), settings.critic_width)
        parameters = [*network.parameters(), *self.critic.parameters()]
        self.optimiser = torch.optim.Adam(parameters, fused=True)
        self._cost_scale: Array | None = None
        self._cost_trend: Array | None = None

    def learn_from_steps(self, rollout: Rollout, weights: Array, progress: float) -> None:
        """`weights` (episodes, objectives) says what a unit of each objective costs an episode."""
        settings, costs = self.settings, rollout.costs
        first = self._cost_scale is None
        if self._cost_scale is None or self._cost_trend is None:
            # Taking out each step's usual cost leaves the critic only what states can explain.
            self._cost_trend = costs.mean(axis=1, keepdims=True)
            spread = discounted(costs - self._cost_trend, settings.discount).std(axis=(0, 1))
            self._cost_scale = np.where(spread > 0, spread, 1.0)
        costs = (costs - self._cost_trend) / self._cost_scale
        if first:
            self._fit_critic(rollout, discounted(costs, settings.discount))
        with torch.no_grad():
            parts = zip(*(part.split(1024) for part in rollout[:3]), strict=True)
            values = torch.cat([self.critic(*part) for part in parts]).numpy().reshape(costs.shape)
        surprises = costs - values
        surprises[:-1] += settings.discount * values[1:]
        regrets = discounted(surprises, settings.discount * settings.gae_lambda)
        regret = (regrets * self._cost_scale * weights).sum(axis=-1)
        regret = (regret - regret.mean(axis=0)) / (regret.std(axis=0) + 1e-12)
        returns = values + discounted(surprises, settings.discount * settings.critic_lambda)
        self._update(rollout, -regret, returns, progress)

    def learn_from_episodes(self, rollout: Rollout, scalar_costs: Array, progress: float) -> None:
        """Eq. 5.5: an episode's advantage is how much less it cost than the others."""
        advantages = np.tile(scalar_costs.mean() - scalar_costs, (len(rollout.costs), 1))
        self._update(rollout, advantages, None, progress)

    def _critic_loss(self, rollout: Rollout, rows: Tensor, targets: Tensor) -> Tensor:
        values: Tensor = self.critic(*(part[rows] for part in rollout[:3]))
        return (values - targets[rows]).square().mean()

    def _fit_critic(self, rollout: Rollout, returns: Array) -> None:
        """An untrained critic's advantages would undo the warm start."""
        targets = torch.tensor(returns.reshape(-1, 2), dtype=torch.float32)
        self.optimiser.param_groups[0]["lr"] = self.settings.learning_rate
        for rows in torch.randperm(len(targets)).repeat(3).split(self.settings.minibatch):
            self._step(self._critic_loss(rollout, rows, targets))

    def _update(
        self, rollout: Rollout, advantages: Array, returns: Array | None, progress: float
    ) -> None:
        settings = self.settings
        advantage = torch.tensor(advantages.ravel(), dtype=torch.float32)
        targets = None if returns is None else torch.tensor(returns.reshape(-1, 2)).float()
        rate = settings.learning_rate * (1 - progress if settings.decay else 1)
        self.optimiser.param_groups[0]["lr"] = rate
        preference = (rollout.context[:, 0] + 1) / 2
        for _ in range(settings.epochs):
            for rows in torch.randperm(len(advantage)).split(settings.minibatch):
                seen = rollout.inputs[rows], rollout.allowed[rows], preference[rows]
                log_chances = self.network(*seen, rollout.shortlist[rows]).log_softmax(dim=1)
                ratio = (log_chances[:, 0] - rollout.log_chance[rows]).exp()
                clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                loss = -torch.min(ratio * advantage[rows], clipped * advantage[rows]).mean()
                if settings.entropy_bonus:
                    loss += settings.entropy_bonus * (log_chances.exp() * log_chances).sum(1).mean()
                if targets is not None:
                    loss += self._critic_loss(rollout, rows, targets)
                self._step(loss)

    def _step(self, loss: Tensor) -> None:
        self.optimiser.zero_grad()
        torch.autograd.backward(loss)
        self.optimiser.step()

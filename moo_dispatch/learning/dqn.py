"""A hyper-heuristic: double DQN chooses which of ten rules makes the decision."""

from copy import deepcopy
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from moo_dispatch.learning.networks import Logits, Network
from moo_dispatch.learning.optimiser import Optimiser
from moo_dispatch.learning.settings import DqnSettings
from moo_dispatch.simulator.episodes import Batch

RULES = 10


class HyperHeuristic(Network):
    """It sees each feature's mean and spread over the cranes, so any number of them will do."""

    rules: Tensor  # (rules, features): weights of the unstandardised features

    def build(self) -> None:
        hidden = self.architecture.hidden
        self.register_buffer("rules", torch.zeros(RULES, len(self.features)))
        self.layers = nn.Sequential(
            nn.Linear(2 * len(self.features) + 1, hidden),
            nn.ReLU(inplace=True),
            nn.Linear(hidden, hidden),
            nn.ReLU(inplace=True),
            nn.Linear(hidden, 1 + RULES),
        )

    def summarise(self, inputs: Tensor, allowed: Tensor) -> Tensor:
        count = allowed.sum(dim=1, keepdim=True).clamp(min=1)
        shares = (allowed / count)[:, None]
        mean, square = (shares @ inputs)[:, 0], (shares @ inputs**2)[:, 0]
        return torch.cat([mean, (square - mean**2).clamp(min=0).sqrt(), count / 8 - 2], dim=1)

    def values(self, summary: Tensor) -> Tensor:
        """Each rule's Q, as the state's value plus a small lead: the rules differ little."""
        outputs: Tensor = self.layers(summary)
        return outputs[:, :1] + 0.1 * (outputs[:, 1:] - outputs[:, 1:].mean(dim=1, keepdim=True))

    def layers_at(self, _: Tensor) -> Logits:
        return self._logits

    def _logits(self, inputs: Tensor, allowed: Tensor, _: Tensor | None) -> Tensor:
        weights = self.rules[self.values(self.summarise(inputs, allowed)).argmax(dim=1)]
        return -(inputs @ (weights * self.spread)[..., None])[..., 0]


class DoubleDqn:
    """Its reward is minus the growth of the outcome `cost`, in units of `cost_unit`."""

    def __init__(
        self, network: HyperHeuristic, settings: DqnSettings, cost: str, cost_unit: float
    ) -> None:
        self.network, self.settings, self.cost, self.cost_unit = network, settings, cost, cost_unit
        self.optimiser = Optimiser(network)
        # A row per transition: summary, rule, reward, whether the episode goes on, next summary.
        self.memory = network.centre.new_zeros((0, 4 * len(network.features) + 5))

    def iterate(self, batch: Batch, progress: float) -> None:
        settings = self.settings
        chance = max(settings.least_exploration, 1 - progress / settings.exploring_until)
        self.memory = torch.cat([self.memory, self._collect(batch, chance)])[-settings.memory :]
        frozen, width = deepcopy(self.network), (self.memory.shape[1] - 3) // 2
        for _ in range(settings.updates):
            rows = self.memory[torch.randint(len(self.memory), (settings.minibatch,))]
            before, rule, reward, going_on, after = torch.split(rows, [width, 1, 1, 1, width], 1)
            with torch.no_grad():
                best = self.network.values(after).argmax(dim=1, keepdim=True)
                future = settings.discount * going_on * frozen.values(after).gather(1, best)
            value = self.network.values(before).gather(1, rule.long())
            loss = functional.smooth_l1_loss(value, reward + future)
            self.optimiser.descend(loss, settings.learning_rate * (1 - progress))

    @torch.no_grad()
    def _collect(self, batch: Batch, chance: float) -> Tensor:
        network, size = self.network, batch.instances.size
        rules, transitions = network.rules.cpu().numpy().astype(float), []

        def summary() -> Tensor:
            return network.summarise(*network.read_state(*batch.shown()))

        after = summary()
        while batch.decisions_left:
            before, cost = after, getattr(batch.outcomes, self.cost)
            greedy = network.values(before).argmax(dim=1).cpu()
            rule = torch.where(torch.rand(size) < chance, torch.randint(RULES, (size,)), greedy)
            weights: NDArray[np.float64] = rules[rule.numpy(), :, None]
            for _ in range(min(self.settings.hold, batch.decisions_left)):
                batch.step((batch.observe().values @ weights)[..., 0])
            after = summary()
            reward = (cost - getattr(batch.outcomes, self.cost)) / self.cost_unit
            facts = np.stack([rule.numpy(), reward, np.full(size, batch.decisions_left > 0)], 1)
            transitions.append(torch.cat([before, network.tensor(facts), after], dim=1))
        return torch.cat(transitions)

    def state(self) -> dict[str, Any]:
        return self.optimiser.state() | {"memory": self.memory.cpu().numpy()}

    def restore(self, state: dict[str, Any]) -> None:
        self.optimiser.restore(state)
        self.memory = self.network.tensor(state["memory"].copy())

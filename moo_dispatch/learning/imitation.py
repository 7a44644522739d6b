"""A warm start: teach a network to rank cranes as a rule does."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from moo_dispatch.learning.networks import MASKED, Dispatcher
from moo_dispatch.learning.settings import ImitationSettings
from moo_dispatch.simulator.episodes import Observation


def imitate(
    network: Dispatcher, seen: Observation, scores: NDArray[np.float64], settings: ImitationSettings
) -> None:
    """`scores` are the teacher's on `seen`, scaled to a spread of about 1."""
    inputs, allowed = network.standardise(seen.values), torch.from_numpy(seen.allowed)
    preference = torch.from_numpy(seen.preference).float()
    targets = torch.from_numpy(np.where(seen.allowed, -scores / settings.temperature, MASKED))
    targets = targets.softmax(dim=1).float()
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    for update in range(settings.updates):
        optimiser.param_groups[0]["lr"] = settings.learning_rate * (1 - update / settings.updates)
        rows = torch.randint(len(inputs), (settings.minibatch,))
        logits = network(inputs[rows], allowed[rows], preference[rows])
        optimiser.zero_grad()
        torch.autograd.backward(functional.cross_entropy(logits, targets[rows]))
        optimiser.step()

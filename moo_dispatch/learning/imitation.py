"""Teaching a network to rank cranes as a rule does."""

from collections.abc import Iterable

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from moo_dispatch.learning.networks import MASKED
from moo_dispatch.learning.optimiser import Optimiser
from moo_dispatch.simulator.episodes import Observation


def imitate(
    optimiser: Optimiser,
    seen: Observation,
    wanted: NDArray[np.float64],
    minibatch: int,
    learning_rates: Iterable[float],
) -> None:
    """An update for each learning rate, towards the teacher's logits `wanted` (Eq. 6.1)."""
    network = optimiser.network
    arguments = network.read(seen)
    targets = (
        torch.from_numpy(np.where(arguments[1].cpu().numpy(), wanted, MASKED))
        .softmax(dim=1)
        .float()
    )
    targets = targets.to(network.centre.device)
    for rate in learning_rates:
        rows = torch.randint(len(targets), (minibatch,))
        logits = network(*(argument[rows] for argument in arguments))
        optimiser.descend(functional.cross_entropy(logits, targets[rows]), rate)

"""Adam, with a state that a checkpoint can hold."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from moo_dispatch.learning.networks import Network


class Optimiser:
    def __init__(self, network: Network, part: nn.Module | None = None) -> None:
        """It trains that `part` of the network, or all."""
        self.network = network
        learnt = [weights for weights in (part or network).parameters() if weights.requires_grad]
        self._adam = torch.optim.Adam(learnt, fused=True)

    def descend(self, loss: Tensor, learning_rate: float) -> None:
        self._adam.param_groups[0]["lr"] = learning_rate
        self._adam.zero_grad()
        torch.autograd.backward(loss)
        self._adam.step()

    def state(self) -> dict[str, Any]:
        """Under "network", it holds a copy that further training leaves alone."""
        moments = [
            [index, {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}]
            for index, tensors in self._adam.state_dict()["state"].items()
        ]
        # Moving the copy to where it is puts an LSTM's weights in one piece again, for cuDNN.
        return {
            "network": deepcopy(self.network).to(self.network.centre.device),
            "optimiser": moments,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"].state_dict())
        moments = {
            index: {name: torch.tensor(array) for name, array in arrays.items()}
            for index, arrays in state["optimiser"]
        }
        self._adam.load_state_dict(self._adam.state_dict() | {"state": moments})

"""The network for one objective (the thesis's section 4.2): an LSTM along the quay."""

import torch
from torch import Tensor, nn

from moo_dispatch.learning.networks import Network, output_weights
from moo_dispatch.learning.settings import Architecture

OUTPUT_SCALE = 4.0  # tanh bounds the embeddings, and a decisive policy needs logits far apart


class AlongTheQuay(nn.Module):
    """A stacked bidirectional LSTM over the allowed cranes alone, from west to east.

    Each direction is its own module and meets the allowed cranes first, so the others can't reach
    their states. Packed sequences do the same at up to four times the cost.
    """

    def __init__(self, inputs: int, architecture: Architecture) -> None:
        super().__init__()
        width = architecture.width
        sizes = [inputs] + [2 * width] * (architecture.layers - 1)
        self.eastward = nn.ModuleList(nn.LSTM(size, width) for size in sizes)
        self.westward = nn.ModuleList(nn.LSTM(size, width) for size in sizes)

    def forward(self, inputs: Tensor, allowed: Tensor) -> tuple[Tensor, Tensor]:
        """Each crane's state (batch, cranes, 2 x width), and both directions' last states."""
        batch, counts = len(inputs), allowed.sum(dim=1)
        rows, longest = torch.arange(batch, device=inputs.device), max(1, int(counts.max()))
        steps = torch.arange(longest, device=inputs.device)[:, None]
        turned = (torch.where(steps < counts, counts - 1 - steps, steps) * batch + rows).flatten()

        def turn(sequence: Tensor) -> Tensor:
            return sequence.flatten(0, 1).index_select(0, turned).view_as(sequence)

        states = inputs[rows, allowed.argsort(dim=1, descending=True, stable=True).T[:longest]]
        for eastward, westward in zip(self.eastward, self.westward, strict=True):
            east, west = eastward(states)[0], westward(turn(states))[0]
            states = torch.cat([east, turn(west)], dim=-1)
        last = torch.cat([east[counts - 1, rows], west[counts - 1, rows]], dim=-1)
        places = (allowed.cumsum(dim=1) - 1).clamp(min=0) * batch + rows[:, None]
        return states.flatten(0, 1).index_select(0, places.flatten()).view(*places.shape, -1), last


class Recurrent(Network):
    """The logits are Bahdanau's attention scores, with the LSTM's last states as the query."""

    def build(self) -> None:
        width, hidden = self.architecture.width, self.architecture.hidden
        self.lstm = AlongTheQuay(len(self.features), self.architecture)
        self.key = nn.Linear(2 * width, hidden, bias=False)
        self.query = nn.Linear(2 * width, hidden)
        self.output = output_weights(hidden)

    def embeddings(self, inputs: Tensor, allowed: Tensor) -> Tensor:
        """(batch, cranes, hidden): what this network knows, as other networks read it."""
        states, last = self.lstm(inputs, allowed)
        return torch.tanh(self.key(states) + self.query(last)[:, None])

    def logits(self, inputs: Tensor, allowed: Tensor, _: Tensor, among: Tensor | None) -> Tensor:
        logits = OUTPUT_SCALE * self.embeddings(inputs, allowed) @ self.output
        return logits if among is None else logits.gather(1, among)

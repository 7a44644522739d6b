"""The network for one objective (the thesis's section 4.2): an LSTM along the quay."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from moo_dispatch.learning.lstm_kernel import compiled
from moo_dispatch.learning.networks import Describe, Logits, Network, output_weights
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

    def fastest(self) -> Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]:
        """`forward`, until the weights change. torch alone gives gradients, and runs on a GPU."""
        weights = next(self.parameters())
        if not weights.is_cpu or (torch.is_grad_enabled() and weights.requires_grad):
            return self
        return compiled(zip(self.eastward, self.westward, strict=True))


class Recurrent(Network):
    """The logits are Bahdanau's attention scores, with the LSTM's last states as the query."""

    def build(self) -> None:
        width, hidden = self.architecture.width, self.architecture.hidden
        self.lstm = AlongTheQuay(len(self.features), self.architecture)
        self.key = nn.Linear(2 * width, hidden, bias=False)
        self.query = nn.Linear(2 * width, hidden)
        self.output = output_weights(hidden)

    def embedder(self) -> Describe:
        """What this network knows of each crane, as other networks read it."""
        lstm = self.lstm.fastest()

        def embeddings(inputs: Tensor, allowed: Tensor) -> Tensor:
            states, last = lstm(inputs, allowed)
            sums: Tensor = self.key(states).add_(self.query(last)[:, None])
            return sums.mul_(2).sigmoid_().mul(2).sub_(1)  # tanh, in half of torch's time

        return embeddings

    def layers_at(self, _: Tensor) -> Logits:
        embeddings, output = self.embedder(), OUTPUT_SCALE * self.output

        def logits(inputs: Tensor, allowed: Tensor, among: Tensor | None) -> Tensor:
            scores = embeddings(inputs, allowed) @ output
            return scores if among is None else scores.gather(1, among)

        return logits

"""Scores that are sums of features, and of products of two: `pamoo-es`'s form, for torch."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from moo_dispatch.policies.scorer import gates_among
from moo_dispatch.simplex import lattice

DIVISIONS = 2  # knots lie at each objective alone, and half way between any two
GATE_SCALE = 0.5  # products spread more widely than single features
PACE = 10.0  # Adam moves every weight alike, and these have further to go than a deep layer's
COUPLING = 0.15  # what each knot counts for at any preference, so that they learn from each other


def gate_columns(gates: Sequence[str], features: Sequence[str]) -> list[int]:
    return [features.index(name) for name in gates_among(gates, features)]


def quadratic(inputs: Tensor, weights: Tensor, gates: list[int]) -> Tensor:
    """Scores (batch, cranes), for `weights` of shape (batch, features, 1 + gates)."""
    sums = inputs @ weights
    return sums[..., 0] + GATE_SCALE * (sums[..., 1:] * inputs[..., gates]).sum(dim=-1)


class Products(nn.Module):
    """A path round a network. Small ReLU layers are slow to learn products, which matter here."""

    def __init__(self, features: Sequence[str], gates: Sequence[str], objectives: int) -> None:
        """`objectives` is the number of weights that it reads."""
        super().__init__()
        self.gates, self.places = gate_columns(gates, features), lattice(objectives, DIVISIONS)
        self.knots = nn.Parameter(torch.zeros(len(self.places), len(features), 1 + len(self.gates)))

    def forward(self, inputs: Tensor, preference: Tensor) -> Tensor:
        """It blends its knots as `simplex.knot_shares` does."""
        places = torch.from_numpy(self.places).to(preference.device, preference.dtype)
        offsets = preference[:, None, : places.shape[1] - 1] * DIVISIONS - places[:, :-1]
        distance = torch.cat([offsets, offsets.sum(dim=-1, keepdim=True)], dim=-1).abs().amax(-1)
        shares = PACE * ((1 - COUPLING) * (1 - distance).clamp(min=0) + COUPLING)
        return quadratic(inputs, torch.tensordot(shares, self.knots, dims=1), self.gates)

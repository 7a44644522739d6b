"""Scores that are sums of features, and of products of two: `pamoo-es`'s form, for torch."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from moo_dispatch.arrays import Array
from moo_dispatch.policies.scorer import Scorer, gates_among
from moo_dispatch.simplex import lattice
from moo_dispatch.simulator.program import Program

DIVISIONS = 2  # knots lie at each objective alone, and half way between any two
GATE_SCALE = 0.5  # products spread more widely than single features
PACE = 10.0  # Adam moves every weight alike, and these have further to go than a deep layer's
COUPLING = 0.15  # what each knot counts for at any preference, so that they learn from each other


def gate_columns(gates: Sequence[str], features: Sequence[str]) -> list[int]:
    return [features.index(name) for name in gates_among(gates, features)]


def terms(inputs: Tensor, gates: list[int]) -> Tensor:
    """What each weight of `quadratic` multiplies, as (..., features x (1 + gates))."""
    factors = functional.pad(GATE_SCALE * inputs[..., None, gates], (1, 0), value=1)
    return (inputs[..., None] * factors).flatten(-2)


def quadratic(weights: Tensor, gates: list[int]) -> Callable[[Tensor], Tensor]:
    """Inputs' scores (batch, cranes), for `weights` of shape (batch, features, 1 + gates).

    A square matrix is mostly zeros, but faster than picking the gates' columns at each decision.
    """
    identity = torch.eye(weights.shape[1], device=weights.device)
    linear, square = weights[:, None, :, 0].contiguous(), weights[..., 1:] @ identity[gates]
    ones = identity.sum(dim=0)
    return lambda inputs: (torch.baddbmm(linear, inputs, square, alpha=GATE_SCALE) * inputs) @ ones


def programs(
    weights: Array, gates: list[int], features: Sequence[str], centre: Array, spread: Array
) -> list[Program]:
    """`quadratic` for the compiled loop, which has its gates first and takes the lowest score."""
    order = list(dict.fromkeys([*gates, *range(len(features))]))
    rows = -(weights[:, order] * [1, *[GATE_SCALE] * len(gates)]).swapaxes(1, 2)
    names = tuple(features[column] for column in order)
    return Scorer(names, centre[order], spread[order], rows[:1]).programs(rows)


class Products(nn.Module):
    """A path round a network. Small ReLU layers are slow to learn products, which matter here."""

    def __init__(self, features: Sequence[str], gates: Sequence[str], objectives: int) -> None:
        """`objectives` is the number of weights that it reads."""
        super().__init__()
        self.gates, self.places = gate_columns(gates, features), lattice(objectives, DIVISIONS)
        self.knots = nn.Parameter(torch.zeros(len(self.places), len(features), 1 + len(self.gates)))

    def _shares(self, preference: Tensor) -> Tensor:
        """It blends its knots as `simplex.knot_shares` does."""
        places = torch.from_numpy(self.places).to(preference.device, preference.dtype)
        offsets = preference[:, None, : places.shape[1] - 1] * DIVISIONS - places[:, :-1]
        distance = torch.cat([offsets, offsets.sum(dim=-1, keepdim=True)], dim=-1).abs().amax(-1)
        return PACE * ((1 - COUPLING) * (1 - distance).clamp(min=0) + COUPLING)

    def weights(self, preference: Tensor) -> Tensor:
        return torch.as_tensor(torch.tensordot(self._shares(preference), self.knots, dims=1))

    def at(self, preference: Tensor) -> Callable[[Tensor], Tensor]:
        return quadratic(self.weights(preference), self.gates)

    @torch.no_grad()
    def move(self, preference: Tensor, steps: Tensor) -> None:
        """Add to each knot the steps in weight that were wanted at the preferences near it."""
        shares = self._shares(preference) * len(self.knots) / (PACE**2 * len(steps))
        self.knots.add_(torch.tensordot(shares.T, steps, dims=1))

"""A small preference-conditioned network that runs inside the compiled loop, without torch."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.errors import InputError
from moo_dispatch.policies.base import CompiledPolicy
from moo_dispatch.simulator.features import feature_bits, feature_rows
from moo_dispatch.simulator.network import MAX_HIDDEN, network_weights
from moo_dispatch.simulator.program import Program

Array = NDArray[np.float64]


class Layers(NamedTuple):
    """Weights for standardised features. The last three have a row per knot.

    Knots are evenly spaced preferences, from 0 to 1; between them, weights are interpolated.
    """

    own: Array  # (hidden, features)
    pooled: Array  # (hidden, features), for the mean over the allowed cranes
    bias: Array  # (knots, hidden)
    output: Array  # (knots, hidden)
    skip: Array  # (knots, features)

    @classmethod
    def zeros(cls, features: int, hidden: int, knots: int) -> "Layers":
        shapes = [(hidden, features)] * 2 + [(knots, hidden)] * 2 + [(knots, features)]
        return cls(*map(np.zeros, shapes))


def knot_shares(preferences: Array, knots: int) -> Array:
    """How much each knot counts at each preference."""
    return np.maximum(0, 1 - np.abs(preferences[:, None] * (knots - 1) - np.arange(knots)))


def scorer_programs(
    features: tuple[str, ...], centre: Array, spread: Array, stack: Layers, preferences: Array
) -> list[Program]:
    """Lower a stack of networks, each at its own preference, with the standardising folded in."""
    shares = knot_shares(preferences, stack.bias.shape[1])[..., None]
    bias, output, skip = ((shares * layer).sum(axis=1) for layer in stack[2:])
    bias -= ((stack.own + stack.pooled) * (centre / spread)).sum(axis=-1)
    order = np.argsort(feature_rows(features))
    own, pooled, skip = ((layer / spread)[..., order] for layer in (stack.own, stack.pooled, skip))
    wanted = feature_bits(features)
    return [
        Program(wanted, weights=row) for row in network_weights(own, pooled, bias, output, skip)
    ]


@dataclass(frozen=True, eq=False)
class Scorer(CompiledPolicy):
    features: tuple[str, ...]
    centre: Array
    spread: Array
    layers: Layers
    conditioned = True

    def __post_init__(self) -> None:
        # The compiled loop checks no bounds, and these arrays may have come from a file.
        inputs, (knots, hidden) = len(set(feature_rows(self.features))), self.layers.bias.shape
        expected = [(inputs,), (inputs,), *(a.shape for a in Layers.zeros(inputs, hidden, knots))]
        shapes = [array.shape for array in (self.centre, self.spread, *self.layers)]
        if shapes != expected or inputs != len(self.features) or min(inputs, knots, hidden) < 1:
            raise InputError("the scorer's arrays don't fit its features")
        if hidden > MAX_HIDDEN or not (self.spread > 0).all():
            raise InputError(f"a scorer needs positive spreads and at most {MAX_HIDDEN} units")

    def program(self, preference: float) -> Program:
        stack = Layers(*(layer[None] for layer in self.layers))
        at = np.array([preference])
        return scorer_programs(self.features, self.centre, self.spread, stack, at)[0]

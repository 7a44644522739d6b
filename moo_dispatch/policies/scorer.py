"""A preference-conditioned quadratic scorer that runs inside the compiled loop, without torch."""

from dataclasses import dataclass

import numpy as np

from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError
from moo_dispatch.policies.base import CompiledPolicy
from moo_dispatch.simulator.features import feature_bits, feature_rows
from moo_dispatch.simulator.program import Program
from moo_dispatch.simulator.quadratic import flat_weights

# The features that pay as gates, scaling the weights of all the others. The thesis's set has three.
GATES = ("is_load", "empty_m", "workload_s", "remaining", "rival_m")


def knot_shares(preferences: Array, knots: int) -> Array:
    """How much each of `knots` evenly spaced preferences counts, at each of `preferences`."""
    position = np.clip(preferences, 0, 1)[:, None] * (knots - 1)
    return np.asarray(np.maximum(0, 1 - np.abs(position - np.arange(knots))))


def blend(shares: Array, knots: Array) -> Array:
    return np.asarray(np.einsum("pk,k...->p...", shares, knots))


@dataclass(frozen=True, eq=False)
class Scorer(CompiledPolicy):
    """`knots` (knots, 1 + gates, features) holds weights for evenly spaced preferences.

    Between those preferences, weights are blended. The first features are the gates.
    """

    features: tuple[str, ...]
    centre: Array
    spread: Array
    knots: Array

    @property
    def conditioned(self) -> bool:  # type: ignore[override]
        return len(self.knots) > 1

    def __post_init__(self) -> None:
        # The compiled loop checks no bounds, and these arrays may have come from a file.
        inputs = len(set(feature_rows(self.features)))
        sizes = {(len(self.features),), self.centre.shape, self.spread.shape, self.knots.shape[2:]}
        if sizes != {(inputs,)} or not self.knots.size or self.knots.shape[1] > 1 + inputs:
            raise InputError("the scorer's arrays don't fit its features")
        if not (self.spread > 0).all():
            raise InputError("the scorer's spreads must be positive")

    def programs(self, weights: Array) -> list[Program]:
        """Lower other scorers that read the same inputs."""
        rows, wanted = feature_rows(self.features), feature_bits(self.features)
        flat = flat_weights(weights, rows, self.centre, self.spread)
        return [Program(wanted, weights=row) for row in flat]

    def program(self, preference: float) -> Program:
        shares = knot_shares(np.array([preference]), len(self.knots))
        return self.programs(blend(shares, self.knots))[0]

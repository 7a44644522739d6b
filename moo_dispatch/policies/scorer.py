"""A preference-conditioned quadratic scorer that runs inside the compiled loop, without torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError
from moo_dispatch.objectives import DEFAULT_OBJECTIVES, Objectives, Weights
from moo_dispatch.policies.base import CompiledPolicy
from moo_dispatch.policies.stored import Arrays, Header
from moo_dispatch.simplex import knot_shares, lattice_size, most_divisions
from moo_dispatch.simulator.features import CROWDED, feature_bits, feature_rows
from moo_dispatch.simulator.program import Program
from moo_dispatch.simulator.quadratic import flat_weights

# The features that pay as gates, scaling the weights of all the others. The thesis's set has three.
GATES = ("is_load", "empty_m", "workload_s", "remaining", "rival_m")
_PRICED_GATES = {"empty_m": "waste_m", "workload_s": "need_s", "remaining": "list_excess"}
_ARRAYS = ("centre", "spread", "knots")
CROWDED_SCORE = 1e4  # far above any other


def gates_among(gates: Sequence[str], features: Sequence[str]) -> list[str]:
    """Those that are among `features`, or have a counterpart there."""
    named = (name if name in features else _PRICED_GATES.get(name) for name in gates)
    return [name for name in dict.fromkeys(named) if name is not None and name in features]


def blend(shares: Array, knots: Array) -> Array:
    return np.asarray(np.einsum("pk,k...->p...", shares, knots))


@dataclass(frozen=True, eq=False)
class Scorer(CompiledPolicy):
    """`knots` (knots, 1 + gates, features) holds weights for `objectives.even(knots)`.

    Between those preferences, weights are blended. The first features are the gates.
    """

    features: tuple[str, ...]
    centre: Array
    spread: Array
    knots: Array
    objectives: Objectives = DEFAULT_OBJECTIVES

    @property
    def conditioned(self) -> bool:  # type: ignore[override]
        return len(self.knots) > 1

    def __post_init__(self) -> None:
        # The compiled loop checks no bounds, and these arrays may have come from a file.
        inputs = len(set(feature_rows(self.features)))
        sizes = {(len(self.features),), self.centre.shape, self.spread.shape, self.knots.shape[2:]}
        if sizes != {(inputs,)} or not self.knots.size or self.knots.shape[1] > 1 + inputs:
            raise InputError("the scorer's arrays don't fit its features")
        size = len(self.objectives)
        if len(self.knots) not in (1, lattice_size(size, most_divisions(size, len(self.knots)))):
            raise InputError("the scorer's knots don't fit its objectives")
        if not (self.spread > 0).all():
            raise InputError("the scorer's spreads must be positive")

    def programs(self, weights: Array) -> list[Program]:
        """Lower other scorers that read the same inputs."""
        rows, wanted = feature_rows(self.features), feature_bits(self.features)
        centre = self.centre
        if CROWDED in self.features:
            column, weights, centre = self.features.index(CROWDED), weights.copy(), centre.copy()
            weights[:, :, column], centre[column] = 0, 0
            weights[:, 0, column] = CROWDED_SCORE * self.spread[column]
        flat = flat_weights(weights, rows, centre, self.spread)
        return [Program(wanted, weights=row) for row in flat]

    def knot_at(self, preference: Weights) -> Array:
        """The blend of the knots for that preference, as the only one."""
        shares = knot_shares(self.objectives.weights(preference)[None], len(self.knots))
        return blend(shares, self.knots)

    def program(self, preference: Weights) -> Program:
        return self.programs(self.knot_at(preference))[0]

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        return {"objectives": self.objectives}, {name: getattr(self, name) for name in _ARRAYS}

    @classmethod
    def from_stored(cls, header: Header, arrays: Arrays) -> Self:
        if set(arrays) != set(_ARRAYS):
            raise InputError(f"a scorer has the arrays {', '.join(_ARRAYS)}")
        centre, spread, knots = (arrays[name].astype(float) for name in _ARRAYS)
        return cls(header.features, centre, spread, knots, Objectives(header.objectives))

"""A front of separate policies, as one policy that takes a preference."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from moo_dispatch.policies.base import Member, Policy
from moo_dispatch.simulator.episodes import Observation

Player = TypeVar("Player")
Weight = TypeVar("Weight")


class Portfolio:
    """`members` stand for evenly spaced idle weights from 0 to 1, and the nearest one decides."""

    conditioned = True

    def __init__(self, members: Sequence[Member]) -> None:
        self.members = members
        self.features = tuple(dict.fromkeys(n for m in members for n in m.policy.features))

    def _nearest(self, preference: ArrayLike) -> NDArray[np.int64]:
        return np.asarray(np.rint(np.clip(preference, 0, 1) * (len(self.members) - 1)), np.int64)

    def at(self, preference: float) -> Member:
        return self.members[int(self._nearest(preference))]

    def score(self, observation: Observation) -> NDArray[np.float64]:
        scores, nearest = np.empty(observation.allowed.shape), self._nearest(observation.preference)
        for index in np.unique(nearest):
            (policy, weight), rows = self.members[index], nearest == index
            own = Observation(
                policy.features,
                observation.only(policy.features).values[rows],
                observation.allowed[rows],
                np.full(rows.sum(), weight or 0.0),
            )
            scores[rows] = policy.score(own)
        return scores


def settle(policy: Player, preference: Weight) -> tuple[Player | Policy, Weight | float]:
    """A portfolio at a fixed preference is just one of its members, which is faster alone."""
    if isinstance(policy, Portfolio) and isinstance(preference, float | int):
        member = policy.at(preference)
        return member.policy, preference if member.preference is None else member.preference
    return policy, preference

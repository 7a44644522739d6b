"""A front of separate policies, as one policy that takes a preference."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.objectives import ManyWeights, Weights, time_weight
from moo_dispatch.policies.base import Member, Movable, Policy
from moo_dispatch.simulator.episodes import Observation


class Portfolio:
    """`members` stand for even weights of time from 0 to 1, and the nearest one decides."""

    conditioned = True

    def __init__(self, members: Sequence[Member]) -> None:
        self.members = members
        self.features = tuple(dict.fromkeys(n for m in members for n in m.policy.features))

    def _nearest(self, preference: ManyWeights) -> NDArray[np.int64]:
        place = np.clip(time_weight(preference), 0, 1) * (len(self.members) - 1)
        return np.asarray(np.rint(place), np.int64)

    def at(self, preference: Weights) -> Member:
        return self.members[int(self._nearest(preference))]

    def score(self, observation: Observation) -> NDArray[np.float64]:
        scores, nearest = np.empty(observation.allowed.shape), self._nearest(observation.weights)
        for index in np.unique(nearest):
            (policy, weight), rows = self.members[index], nearest == index
            scores[rows] = policy.score(observation.only(policy.features).take(rows, weight or 0.0))
        return scores

    def move_to(self, device: str) -> None:
        for policy, _ in self.members:
            if isinstance(policy, Movable):
                policy.move_to(device)


def settle[Player, Weight](
    policy: Player, preference: Weight
) -> tuple[Player | Policy, Weight | Weights]:
    """A portfolio at a fixed preference is just one of its members, which is faster alone."""
    if isinstance(policy, Portfolio) and not callable(preference):
        member = policy.at(cast("Weights", preference))
        return member.policy, preference if member.preference is None else member.preference
    return policy, preference

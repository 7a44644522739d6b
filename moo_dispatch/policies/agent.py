"""An agent of the Gymnasium environment, as a policy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError
from moo_dispatch.objectives import Objectives
from moo_dispatch.simulator.encoding import Encoding, action_scores
from moo_dispatch.simulator.episodes import Observation


@dataclass(frozen=True)
class AgentPolicy:
    """`function` maps a batch of observations, weights and action masks to actions."""

    function: Callable[[Any, Any, Any], ArrayLike]
    encoding: Encoding
    objectives: Objectives
    conditioned: bool = True

    @property
    def features(self) -> tuple[str, ...]:
        return self.encoding.features

    def score(self, observation: Observation) -> Array:
        episodes, cranes = observation.allowed.shape
        if cranes != self.encoding.cranes:
            raise InputError(f"it was made for {self.encoding.cranes} cranes, not {cranes}")
        weights = self.objectives.weights(observation.weights).astype(np.float32)
        actions = self.function(self.encoding(observation.values), weights, observation.allowed)
        return action_scores(np.asarray(actions), episodes, cranes)

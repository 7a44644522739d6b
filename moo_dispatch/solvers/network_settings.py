"""The settings of every solver that trains with PPO."""

from abc import abstractmethod
from copy import deepcopy
from dataclasses import replace
from typing import Any

from moo_dispatch.errors import InputError
from moo_dispatch.learning.settings import (
    NATURAL,
    NATURAL_GRADIENT,
    WITHOUT_PRODUCTS,
    Architecture,
    ImitationSettings,
    PpoSettings,
)
from moo_dispatch.policies.scorer import GATES
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import BaseSolver, Problem
from moo_dispatch.solvers.scalarising import Scalarisation
lazy from moo_dispatch.learning.networks import Network
lazy from moo_dispatch.learning.recurrent import Recurrent

QUICK: dict[str, Any] = {
    "ppo": replace(NATURAL_GRADIENT, groups=4, group=4, exploration=replace(NATURAL, step=1.0)),
    "imitation": ImitationSettings(episodes=11, updates=150),
}
QUICK_WITHOUT_PRODUCTS: dict[str, Any] = QUICK | {
    "ppo": replace(WITHOUT_PRODUCTS, groups=4, group=4)
}
THESIS_PPO = PpoSettings(
    groups=1,
    group=10,
    exploration=None,
    ranked=False,
    kept_share=1.0,
    epochs=2,
    minibatch=512,
    learning_rate=1e-4,
    decay=False,
    clip=0.2,
)


def thesis_budget(iterations: int) -> int:
    """The first few episodes only measure the features' means and spreads."""
    return ImitationSettings().episodes + iterations * THESIS_PPO.group


@settings
class NetworkSettings(BaseSolver):
    architecture: Architecture = Architecture(gates=GATES, shortlist=4)
    ppo: PpoSettings = NATURAL_GRADIENT
    imitation: ImitationSettings = ImitationSettings()
    warm_start: bool = True
    scalarisation: Scalarisation = "weighted-sum"
    uses_device = True

    @property
    def version(self) -> int:
        return {"weighted-sum": 1, "tchebycheff": 2}[self.scalarisation]

    @abstractmethod
    def network(self, problem: Problem) -> Network:
        """Untrained. Import its class lazily, so that planning a run doesn't load torch."""


def experts_of(problem: Problem) -> list[Network]:
    """The networks of the runs that a solver builds on."""
    experts = []
    for name, base in problem.bases.items():
        policy = base.members[0].policy
        if not isinstance(policy, Recurrent) or policy.features != problem.features:
            raise InputError(f"an expert must be an LSTM on the same features, and {name} is not")
        experts.append(deepcopy(policy))
    return list(experts)

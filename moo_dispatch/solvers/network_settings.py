"""The settings of every solver that trains with PPO."""

from abc import ABC, abstractmethod
from copy import deepcopy
from typing import TYPE_CHECKING

from moo_dispatch.errors import InputError
from moo_dispatch.learning.settings import Architecture, ImitationSettings, PpoSettings
from moo_dispatch.policies.scorer import GATES
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import Problem
from moo_dispatch.solvers.scalarising import Scalarisation

if TYPE_CHECKING:
    from moo_dispatch.learning.networks import Network


@settings
class NetworkSettings(ABC):
    architecture: Architecture = Architecture(gates=GATES)
    ppo: PpoSettings = PpoSettings()
    imitation: ImitationSettings = ImitationSettings()
    warm_start: bool = True
    scalarisation: Scalarisation = "weighted-sum"

    @abstractmethod
    def network(self, problem: Problem) -> "Network":
        """Untrained. torch is imported here, so that planning a run doesn't load it."""


def experts_of(problem: Problem) -> list["Network"]:
    """The networks of the runs that a solver builds on."""
    from moo_dispatch.learning.recurrent import Recurrent

    experts = []
    for name, base in problem.bases.items():
        policy = base.members[0].policy
        if not isinstance(policy, Recurrent) or policy.features != problem.features:
            raise InputError(f"an expert must be an LSTM on the same features, and {name} is not")
        experts.append(deepcopy(policy))
    return list(experts)

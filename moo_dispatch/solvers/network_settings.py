"""The settings that PAMOO and the outer loop share."""

from moo_dispatch.learning.settings import Architecture, ImitationSettings, PpoSettings
from moo_dispatch.policies.scorer import GATES
from moo_dispatch.settings import settings
from moo_dispatch.solvers.scalarising import Scalarisation


@settings
class NetworkSettings:
    architecture: Architecture = Architecture(gates=GATES)
    ppo: PpoSettings = PpoSettings()
    imitation: ImitationSettings = ImitationSettings()
    warm_start: bool = True
    scalarisation: Scalarisation = "weighted-sum"

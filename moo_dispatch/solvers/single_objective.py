"""PPO for one objective: the thesis's chapter 4, and its expert-assisted form of section 6.3."""

from collections.abc import Iterator
from dataclasses import replace

from moo_dispatch.learning.settings import WITHOUT_PRODUCTS, Architecture, PpoSettings
from moo_dispatch.settings import Share, settings
from moo_dispatch.solvers.base import Checkpoint, Problem
from moo_dispatch.solvers.driver import drive
from moo_dispatch.solvers.network_settings import (
    QUICK_WITHOUT_PRODUCTS,
    THESIS_PPO,
    NetworkSettings,
    experts_of,
    thesis_budget,
)
from moo_dispatch.solvers.presets import Presets, presets
lazy from moo_dispatch.learning.assisted import CrossScenario
lazy from moo_dispatch.learning.networks import Network
lazy from moo_dispatch.learning.recurrent import Recurrent
lazy from moo_dispatch.solvers.network_training import PpoTraining


@settings
class LstmPpo(NetworkSettings):
    architecture: Architecture = Architecture()
    ppo: PpoSettings = WITHOUT_PRODUCTS
    preference: Share = 1.0  # the weight of the main objective

    def network(self, problem: Problem) -> Network:
        return Recurrent(problem.features, self.architecture)

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        served = [problem.objectives.favouring_main(self.preference)]
        return drive(PpoTraining(self, problem, budget, seed, served))


@settings
class ExpertPpo(LstmPpo):
    @property
    def builds_on(self) -> tuple[str, ...]:
        return ("imitation",)

    def network(self, problem: Problem) -> Network:
        return CrossScenario(problem.features, self.architecture, experts=experts_of(problem))


def _presets(solver: LstmPpo, budgets: tuple[int, int, int]) -> Presets:
    return presets(solver, budgets, quick=replace(solver, **QUICK_WITHOUT_PRODUCTS))


# Algorithm 1. The thesis gives no width for its LSTM, and 512 for an embedding.
_THESIS = LstmPpo(
    Architecture(width=128, hidden=512), replace(THESIS_PPO, epochs=10), warm_start=False
)
_EXPERT = Architecture(width=8, hidden=16)  # with no path round it, so its embeddings hold it all
PRESETS = {
    "ppo": _presets(LstmPpo(), (100, 2_400, 7_200)),
    "expert-ppo": _presets(ExpertPpo(), (100, 2_400, 7_200)),
    "idle-expert": _presets(LstmPpo(_EXPERT), (50, 1_000, 1_500)),
    "distance-expert": _presets(LstmPpo(_EXPERT, preference=0.0), (50, 1_000, 1_500)),
    "ppo-thesis": presets(
        _THESIS,
        (43, thesis_budget(2_000), thesis_budget(2_000)),
        quick=replace(_THESIS, architecture=Architecture()),
        features="thesis",
    ),
}

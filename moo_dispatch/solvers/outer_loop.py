"""The outer-loop baseline: a network without a preference input for each preference."""

from collections.abc import Iterator

from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import Checkpoint, Problem
from moo_dispatch.solvers.driver import drive
from moo_dispatch.solvers.network_settings import QUICK, NetworkSettings
from moo_dispatch.solvers.presets import presets
lazy from moo_dispatch.learning.attention import Attention
lazy from moo_dispatch.learning.networks import Network
lazy from moo_dispatch.solvers.network_training import OneAfterAnother


@settings
class OuterLoop(NetworkSettings):
    """Trains from the first objective's weight 1 down to 0, sharing the budget evenly."""

    from_neighbour: bool = True  # else each policy starts afresh, from its own rule of the sweep

    def network(self, problem: Problem) -> Network:
        return Attention(problem.features, self.architecture)

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        return drive(OneAfterAnother(self, problem, budget, seed, afresh=not self.from_neighbour))


PRESETS = {
    "outer-loop": presets(
        OuterLoop(),
        (100, 20_000, 165_000),
        quick=OuterLoop(**QUICK),
        paper=OuterLoop(from_neighbour=False),
    )
}

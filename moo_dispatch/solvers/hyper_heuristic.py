"""DRL-HH (Zhang et al., 2022), with ten low-level rules of our own: the originals aren't public."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveInt

from moo_dispatch.errors import InputError
from moo_dispatch.learning.settings import Architecture, DqnSettings
from moo_dispatch.objectives import OBJECTIVES
from moo_dispatch.policies.base import Member
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import BaseSolver, Checkpoint, Problem, State
from moo_dispatch.solvers.driver import Training, drive
from moo_dispatch.solvers.presets import presets
from moo_dispatch.solvers.warm_start import Demonstration, demonstrate
lazy from moo_dispatch.learning.dqn import DoubleDqn, HyperHeuristic
lazy from moo_dispatch.learning.repeatable import repeatable

# Each rule's score is in seconds. Its weights are those of the empty drive (distance), of the work
# that a crane has left (imbalance), and of two measures of urgency.
LOW_LEVEL_RULES = np.array(
    [  # drive, work left, supply less demand, workload_s
        (4.0, 0.0, 1.0, 0.0),  # supply-demand itself
        (0.5, 0.0, 0.0, 1.0),
        (2.0, 0.0, 0.0, 1.0),
        (5.0, 0.0, 0.0, 1.0),
        (1.0, -0.12, 0.0, 1.0),
        (3.0, -0.12, 0.0, 1.0),
        (1.0, -0.3, 0.0, 1.0),
        (3.0, -0.3, 0.0, 1.0),
        (2.0, 0.1, 0.0, 1.0),
        (2.0, -0.15, -0.3, 1.0),
    ]
)


def low_level_rules(shown: Demonstration) -> NDArray[np.float64]:
    """As weights (rules, features)."""
    drive, left, surplus, workload = LOW_LEVEL_RULES.T
    weights = {
        "empty_m": drive * shown.empty_s_per_m,
        "remaining": left * shown.quay_cycle_s,
        "supply": surplus * shown.quay_cycle_s,
        "demand": -surplus * shown.quay_cycle_s,
        "workload_s": workload,
    }
    if not set(weights) <= set(shown.seen.features):
        raise InputError("drl-hh's rules need the extended features")
    return np.stack([weights.get(name, 0 * drive) for name in shown.seen.features], axis=1)


@settings
class DrlHh(BaseSolver):
    architecture: Architecture = Architecture(hidden=64)
    dqn: DqnSettings = DqnSettings()
    episodes: PositiveInt = 48  # per iteration
    version = 1
    uses_device = True

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        return drive(_QLearning(self, problem, budget, seed))


class _QLearning(Training):
    def __init__(self, solver: DrlHh, problem: Problem, budget: int, seed: int) -> None:
        super().__init__(problem, seed)
        self.solver, shown, main = solver, demonstrate(problem, 12), problem.objectives.main
        with repeatable(self.rng):
            network = HyperHeuristic(problem.features, solver.architecture).to(problem.device)
        network.scale_inputs(shown.centre, shown.spread)
        network.rules.copy_(network.tensor(low_level_rules(shown)))
        cost, usual = (
            OBJECTIVES[main].column,
            shown.results[:, problem.objectives.index(main)].mean(),
        )
        if main == "idle":  # a second of it counts the same on every scenario of a mix
            cost, usual = "idle_total_s", 60 * usual * problem.scenario.working_cranes
        self.learner = DoubleDqn(network, solver.dqn, cost, cost_unit=usual / 10)
        self.steps = (budget - problem.episodes) // solver.episodes

    def step(self, progress: float) -> None:
        problem = self.problem
        batch = problem.start(problem.training(self.solver.episodes), problem.features)
        with repeatable(self.rng):
            self.learner.iterate(batch, progress)

    def state(self) -> State:
        return self.learner.state()

    def restore(self, state: State) -> None:
        self.learner.restore(state)

    def members(self, state: State) -> list[Member]:
        return [Member(state["network"], self.problem.objectives.favouring_main(1.0))]


PRESETS = {"drl-hh": presets(DrlHh(), (500, 8_000, 30_000), features="extended")}

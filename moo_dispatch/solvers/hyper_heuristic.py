"""DRL-HH (Zhang et al., 2022), with ten low-level rules of our own: the originals aren't public."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveInt

from moo_dispatch.errors import InputError
from moo_dispatch.learning.settings import Architecture, DqnSettings
from moo_dispatch.policies.base import Member
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import Checkpoint, Problem, State
from moo_dispatch.solvers.warm_start import Demonstration, demonstrate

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
class DrlHh:
    architecture: Architecture = Architecture(hidden=64)
    dqn: DqnSettings = DqnSettings()
    episodes: PositiveInt = 48  # per iteration
    builds_on = ()

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        from moo_dispatch.learning.dqn import DoubleDqn, HyperHeuristic
        from moo_dispatch.learning.repeatable import repeatable

        def checkpoint(done: int) -> Checkpoint:
            state: State = learner.state() | {"done": done, "rng": rng.bit_generator.state}
            return Checkpoint([Member(state["network"], 1.0)], state=state)

        rng, shown, done = np.random.default_rng(seed), demonstrate(problem, 12), 0
        with repeatable(rng):
            network = HyperHeuristic(problem.features, self.architecture).to(problem.device)
        network.scale_inputs(shown.centre, shown.spread)
        network.rules.copy_(network.tensor(low_level_rules(shown)))
        episode_s = 60 * shown.objectives[:, 0].mean() * problem.scenario.working_cranes
        learner = DoubleDqn(network, self.dqn, cost_unit_s=episode_s / 10)
        iterations = (budget - problem.episodes) // self.episodes
        if saved := problem.resume():
            learner.restore(saved)
            done, rng.bit_generator.state = saved["done"], saved["rng"]
        yield checkpoint(done)
        for iteration in range(done, iterations):
            batch = problem.start(problem.training(self.episodes), problem.features)
            with repeatable(rng):
                learner.iterate(batch, iteration / iterations)
            yield checkpoint(iteration + 1)

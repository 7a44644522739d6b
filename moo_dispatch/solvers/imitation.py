"""The expert of the thesis's Algorithm 3: an LSTM that copies `supply-demand`."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveFloat, PositiveInt

from moo_dispatch.learning.settings import Architecture
from moo_dispatch.policies.base import Member, Policy
from moo_dispatch.policies.rules import RULES
from moo_dispatch.settings import settings
from moo_dispatch.simulator.episodes import Batch, Observation
from moo_dispatch.solvers.base import BaseSolver, Checkpoint, Problem, State
from moo_dispatch.solvers.driver import Training, drive
from moo_dispatch.solvers.presets import presets
from moo_dispatch.solvers.warm_start import demonstrate
from moo_dispatch.terminal.instances import Instances
from moo_dispatch.terminal.scenario import Scenario
lazy from moo_dispatch.learning.imitation import imitate
lazy from moo_dispatch.learning.optimiser import Optimiser
lazy from moo_dispatch.learning.recurrent import Recurrent
lazy from moo_dispatch.learning.repeatable import repeatable

TEACHER = RULES["supply-demand"]


def with_teacher(features: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*features, *TEACHER.features]))


def watch(pupil: Policy, batch: Batch) -> tuple[Observation, NDArray[np.int64]]:
    """The pupil plays. Gives what the batch showed at every decision, and the pupil's choices."""
    seen, chosen = [], []
    while batch.decisions_left:
        seen.append(batch.observe())
        chosen.append(batch.step(pupil.score(seen[-1].only(pupil.features))))
    return Observation.joined(seen), np.concatenate(chosen)


@settings
class Imitation(BaseSolver):
    """The pupil plays and the teacher only labels, so the pupil learns where it really goes."""

    architecture: Architecture = Architecture()
    episodes: PositiveInt = 12  # per iteration
    updates: PositiveInt = 60
    minibatch: PositiveInt = 128
    learning_rate: PositiveFloat = 1e-2
    # Labels are the softmax of the teacher's scores at this temperature. Near 0 they are one-hot.
    temperature_s: PositiveFloat = 30.0
    version = 1
    uses_device = True
    replays_training = True

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        return drive(_Cloning(self, problem, budget, seed))

    def first_instances_of(self, problem: Problem) -> dict[Scenario, Instances]:
        demonstrate(problem, self.episodes)
        first = {}
        for _ in problem.scenarios:
            scenario = problem.next_scenario
            first[scenario] = problem.training(self.episodes)
        return first


class _Cloning(Training):
    def __init__(self, solver: Imitation, problem: Problem, budget: int, seed: int) -> None:
        super().__init__(problem, seed)
        self.solver, shown = solver, demonstrate(problem, solver.episodes)
        with repeatable(self.rng):
            network = Recurrent(problem.features, solver.architecture).to(problem.device)
        network.scale_inputs(shown.centre, shown.spread)
        self.optimiser = Optimiser(network)
        self.steps = (budget - problem.episodes) // solver.episodes

    def step(self, progress: float) -> None:  # noqa: ARG002
        solver, problem = self.solver, self.problem
        left = 1 - (self.done + np.arange(solver.updates) / solver.updates) / self.steps
        rates = (solver.learning_rate * left).tolist()
        batch = problem.start(problem.training(solver.episodes), with_teacher(problem.features))
        with repeatable(self.rng):
            seen, _ = watch(self.optimiser.network, batch)
            wanted = -TEACHER.score(seen) / solver.temperature_s
            imitate(self.optimiser, seen.only(problem.features), wanted, solver.minibatch, rates)

    def state(self) -> State:
        return self.optimiser.state()

    def restore(self, state: State) -> None:
        self.optimiser.restore(state)

    def members(self, state: State) -> list[Member]:
        return [Member(state["network"], self.problem.objectives.favouring_main(1.0))]


PRESETS = {"imitation": presets(Imitation(), (84, 300, 600))}

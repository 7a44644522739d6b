"""The expert of the thesis's Algorithm 3: an LSTM that copies `supply-demand`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveFloat, PositiveInt

from moo_dispatch.learning.settings import Architecture
from moo_dispatch.policies.base import Member, Policy
from moo_dispatch.policies.rules import RULES
from moo_dispatch.settings import settings
from moo_dispatch.simulator.episodes import Batch, Observation
from moo_dispatch.solvers.base import Checkpoint, Problem, State
from moo_dispatch.solvers.warm_start import demonstrate
from moo_dispatch.terminal.instances import Instances
from moo_dispatch.terminal.scenario import Scenario

if TYPE_CHECKING:
    from moo_dispatch.learning.optimiser import Optimiser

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
class Imitation:
    """The pupil plays and the teacher only labels, so the pupil learns where it really goes."""

    architecture: Architecture = Architecture()
    episodes: PositiveInt = 12  # per iteration
    updates: PositiveInt = 60
    minibatch: PositiveInt = 128
    learning_rate: PositiveFloat = 1e-2
    # Labels are the softmax of the teacher's scores at this temperature. Near 0 they are one-hot.
    temperature_s: PositiveFloat = 30.0
    builds_on = ()

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        from moo_dispatch.learning.optimiser import Optimiser
        from moo_dispatch.learning.recurrent import Recurrent
        from moo_dispatch.learning.repeatable import repeatable

        def checkpoint(done: int) -> Checkpoint:
            state: State = optimiser.state() | {"done": done, "rng": rng.bit_generator.state}
            return Checkpoint([Member(state["network"], 1.0)], state=state)

        rng, shown, done = np.random.default_rng(seed), demonstrate(problem, self.episodes), 0
        with repeatable(rng):
            network = Recurrent(problem.features, self.architecture).to(problem.device)
        network.scale_inputs(shown.centre, shown.spread)
        optimiser, iterations = Optimiser(network), (budget - problem.episodes) // self.episodes
        if saved := problem.resume():
            optimiser.restore(saved)
            done, rng.bit_generator.state = saved["done"], saved["rng"]
        yield checkpoint(done)
        for iteration in range(done, iterations):
            left = 1 - (iteration + np.arange(self.updates) / self.updates) / iterations
            with repeatable(rng):
                self._iterate(problem, optimiser, (self.learning_rate * left).tolist())
            yield checkpoint(iteration + 1)

    def first_lessons(self, problem: Problem) -> dict[Scenario, Instances]:
        """The instances of each scenario that `solve` trains on first."""
        demonstrate(problem, self.episodes)
        lessons = {}
        for _ in problem.scenarios:
            scenario = problem.next_scenario
            lessons[scenario] = problem.training(self.episodes)
        return lessons

    def _iterate(self, problem: Problem, optimiser: "Optimiser", rates: list[float]) -> None:
        from moo_dispatch.learning.imitation import imitate

        batch = problem.start(problem.training(self.episodes), with_teacher(problem.features))
        seen, _ = watch(optimiser.network, batch)
        wanted = -TEACHER.score(seen) / self.temperature_s
        imitate(optimiser, seen.only(problem.features), wanted, self.minibatch, rates)

"""Training a network on a problem with the one PPO, for every solver that does."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from moo_dispatch.arrays import Array
from moo_dispatch.learning.imitation import imitate
from moo_dispatch.learning.optimiser import Optimiser
from moo_dispatch.learning.ppo import Ppo
from moo_dispatch.learning.repeatable import repeatable
from moo_dispatch.policies.base import Member
from moo_dispatch.solvers.base import Checkpoint, Problem, State
from moo_dispatch.solvers.network_settings import NetworkSettings
from moo_dispatch.solvers.scalarising import Scalariser, standard_ranks
from moo_dispatch.solvers.warm_start import demonstrate


class Trainer:
    """With a warm start, it first imitates the sweep's rule for `preference`, or all its rules."""

    def __init__(
        self, problem: Problem, settings: NetworkSettings, preference: float | None
    ) -> None:
        self.problem, self.settings, lesson = problem, settings, settings.imitation
        shown, network = demonstrate(problem, lesson.episodes), settings.network(problem)
        network.to(problem.device).scale_inputs(shown.centre, shown.spread)
        self.ppo, self.scalariser = Ppo(network, settings.ppo), Scalariser(settings.scalarisation)
        if settings.warm_start:
            seen, left = shown.seen, 1 - np.arange(lesson.updates) / lesson.updates
            rule = shown.rule(seen.preference if preference is None else np.array([preference]))
            wanted = -(seen.values * rule[:, None]).sum(axis=-1) / lesson.temperature
            rates = (lesson.learning_rate * left).tolist()
            imitate(Optimiser(network), seen, wanted, lesson.minibatch, rates)
            self.scalariser.record(shown.preferences, shown.objectives)

    def iterate(self, preferences: Array, progress: float) -> None:
        """One PPO iteration, with a group of episodes for each of `preferences`."""
        problem, settings = self.problem, self.settings.ppo
        rows = np.repeat(np.arange(len(preferences)), settings.group)
        batch = problem.start(problem.training(len(preferences)).take(rows), problem.features)

        def advantages() -> Array:
            results = batch.outcomes.objectives.reshape(len(preferences), -1, 2)
            self.scalariser.record(preferences, results.mean(axis=1))
            costs = self.scalariser.costs(preferences, results)
            centred = costs - costs.mean(axis=1, keepdims=True)
            return -standard_ranks(costs) if settings.ranked else -centred

        self.ppo.iterate(batch, preferences[rows], advantages, progress)

    def state(self) -> State:
        return self.ppo.optimiser.state() | {"scalariser": self.scalariser.state()}

    def restore(self, state: State) -> None:
        self.ppo.optimiser.restore(state)
        self.scalariser.restore(state["scalariser"])


def train_one(
    settings: NetworkSettings,
    problem: Problem,
    budget: int,
    seed: int,
    served: Sequence[float],
    draw: Callable[[int, np.random.Generator], Array],
) -> Iterator[Checkpoint]:
    """One network for the preferences `served`. `draw` gives each iteration's."""

    def checkpoint(done: int) -> Checkpoint:
        state: State = trainer.state() | {"done": done, "rng": rng.bit_generator.state}
        return Checkpoint([Member(state["network"], weight) for weight in served], state=state)

    rng, size, done = np.random.default_rng(seed), settings.ppo.groups, 0
    with repeatable(rng):
        trainer = Trainer(problem, settings, None if served[1:] else served[0])
    iterations = (budget - problem.episodes) // (size * settings.ppo.group)
    if saved := problem.resume():
        trainer.restore(saved)
        done, rng.bit_generator.state = saved["done"], saved["rng"]
    yield checkpoint(done)
    for iteration in range(done, iterations):
        preferences = draw(size, rng)
        with repeatable(rng):
            trainer.iterate(preferences, iteration / iterations)
        yield checkpoint(iteration + 1)

"""Training a network on a problem with the one PPO, for every solver that does."""

from collections.abc import Callable, Sequence

import numpy as np

from moo_dispatch.arrays import Array
from moo_dispatch.learning.imitation import imitate
from moo_dispatch.learning.natural_gradient import NaturalGradient
from moo_dispatch.learning.optimiser import Optimiser
from moo_dispatch.learning.ppo import Ppo
from moo_dispatch.learning.repeatable import repeatable
from moo_dispatch.objectives import Weights, stacked
from moo_dispatch.policies.base import Member
from moo_dispatch.simulator.features import CROWDED
from moo_dispatch.simulator.program import Program
from moo_dispatch.solvers.base import Problem, State
from moo_dispatch.solvers.driver import Training
from moo_dispatch.solvers.network_settings import NetworkSettings
from moo_dispatch.solvers.scalarising import Scalariser, Tchebycheff, standard_ranks
from moo_dispatch.solvers.warm_start import demonstrate

Draw = Callable[[int, np.random.Generator], Array]  # that many rows of weights


class PpoTraining(Training):
    """One network for the preferences `served`. Without `draw`, it trains on the first alone."""

    def __init__(
        self,
        settings: NetworkSettings,
        problem: Problem,
        budget: int,
        seed: int,
        served: Sequence[Weights],
        draw: Draw | None = None,
    ) -> None:
        super().__init__(problem, seed)
        self.settings, self.served, self.draw = settings, served, draw
        self.groups = settings.ppo.groups
        self.start()
        self.steps = (budget - problem.episodes) // problem.cost(self.groups * settings.ppo.group)

    def start(self) -> None:
        """A new network. With a warm start, it imitates the sweep's rules for what it serves."""
        problem, settings, lesson = self.problem, self.settings, self.settings.imitation
        with repeatable(self.rng):
            shown, network = demonstrate(problem, lesson.episodes), settings.network(problem)
            # The compiled loop ignores crowding's weights, so its input must be 0 when uncrowded.
            lowered = bool(settings.ppo.exploration and settings.ppo.exploration.natural)
            counts = [not (lowered and name == CROWDED) for name in problem.features]
            network.to(problem.device).scale_inputs(shown.centre * counts, shown.spread)
            self.ppo = Ppo(network, settings.ppo)
            self.scalariser = (
                Tchebycheff(problem.objectives, shown.results)
                if settings.scalarisation == "tchebycheff"
                else Scalariser(problem.objectives)
            )
            if settings.warm_start:
                seen, left = shown.seen, 1 - np.arange(lesson.updates) / lesson.updates
                if self.served[1:]:
                    seen, rule = shown.for_any_preference(problem.objectives)
                else:
                    rule = shown.rule(stacked(self.served))
                wanted = -(seen.values * rule[:, None]).sum(axis=-1) / lesson.temperature
                rates = (lesson.learning_rate * left).tolist()
                part = network.products if network.shortlist else None  # its layers start silent
                imitate(Optimiser(network, part), seen, wanted, lesson.minibatch, rates)
                self.scalariser.record(shown.preferences, shown.results)

    def step(self, progress: float) -> None:
        """One PPO iteration, with a group of episodes for each row of weights."""
        problem, settings, objectives = self.problem, self.settings.ppo, self.problem.objectives
        if self.draw:
            weights = self.draw(self.groups, self.rng)
        else:
            weights = np.tile(objectives.weights(self.served[0]), (self.groups, 1))
        rows = np.repeat(np.arange(self.groups), settings.group)
        instances, preferences = problem.training(self.groups), objectives.named(weights[rows])

        def advantages(results: Array) -> Array:
            results = results.reshape(self.groups, settings.group, -1)
            self.scalariser.record(objectives.named(weights), results.mean(axis=1))
            costs = self.scalariser.costs(objectives.named(weights), results)
            centred = costs - costs.mean(axis=1, keepdims=True)
            if settings.standardised:
                centred /= costs.std(axis=1, keepdims=True) + 1e-9
            return -standard_ranks(costs) if settings.ranked else -centred

        def play(programs: list[Program]) -> Array:
            return advantages(problem.play_programs(programs, instances, rows[:, None]))

        with repeatable(self.rng):
            explorer = self.ppo.explorer
            if isinstance(explorer, NaturalGradient) and explorer.is_compiled(self.done):
                explorer.iterate_compiled(preferences, play, progress)
                return
            batch = problem.start(instances.take(rows), problem.features)
            self.ppo.iterate(
                batch, preferences, lambda: advantages(objectives.of(batch.outcomes)), progress
            )

    def state(self) -> State:
        return self.ppo.state() | {"scalariser": self.scalariser.state()}

    def restore(self, state: State) -> None:
        self.ppo.restore(state)
        self.scalariser.restore(state["scalariser"])

    def members(self, state: State) -> list[Member]:
        return [Member(state["network"], preference) for preference in self.served]


class OneAfterAnother(PpoTraining):
    """A network for each of the problem's preferences, from the last, sharing the budget evenly.

    `done` and `steps` are those of the network in training.
    """

    def __init__(
        self, settings: NetworkSettings, problem: Problem, budget: int, seed: int, afresh: bool
    ) -> None:
        preferences = problem.preferences[::-1]
        super().__init__(settings, problem, budget, seed, preferences[:1])
        count, self.afresh = len(preferences), afresh
        left = budget - problem.cost(settings.imitation.episodes) * (count if afresh else 1)
        self.groups = max(1, min(self.groups, left // problem.cost(settings.ppo.group * count)))
        steps = left // problem.cost(self.groups * settings.ppo.group)
        shares = map(len, np.array_split(np.arange(steps), count))
        self.plan = list(zip(preferences, shares, strict=True))
        self._take_turn([])

    def _take_turn(self, finished: list[Member]) -> None:
        preference, self.steps = self.plan[len(finished)]
        self.finished, self.served, self.done = finished, [preference], 0

    def advance(self) -> bool:
        if super().advance():
            return True
        if len(self.finished) + 1 == len(self.plan):
            return False
        self._take_turn(self.members(self.state()))
        if self.afresh:
            self.start()
        return True

    def state(self) -> State:
        return super().state() | {"finished": self.finished}

    def restore(self, state: State) -> None:
        super().restore(state)
        self._take_turn([Member(*member) for member in state["finished"]])

    def members(self, state: State) -> list[Member]:
        return [*super().members(state), *self.finished]

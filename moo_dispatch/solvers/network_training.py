"""Training the attention network on a problem, for PAMOO and the outer loop alike."""

from copy import deepcopy

import numpy as np
import torch
from numpy.typing import NDArray

from moo_dispatch.learning.imitation import imitate
from moo_dispatch.learning.networks import Dispatcher
from moo_dispatch.learning.ppo import Ppo
from moo_dispatch.solvers.base import Problem, State
from moo_dispatch.solvers.network_settings import NetworkSettings
from moo_dispatch.solvers.scalarising import Scalariser, standard_ranks
from moo_dispatch.solvers.warm_start import demonstrate


class Trainer:
    def __init__(self, problem: Problem, settings: NetworkSettings, conditioned: bool) -> None:
        self.problem, self.settings = problem, settings
        self.shown = demonstrate(problem, settings.imitation.episodes)
        self.network = Dispatcher(problem.features, settings.architecture, conditioned)
        self.network.centre.copy_(torch.from_numpy(self.shown.centre))
        self.network.spread.copy_(torch.from_numpy(self.shown.spread))
        self.ppo = Ppo(self.network, settings.ppo)
        self.scalariser = Scalariser(settings.scalarisation)

    def warm_start(self, preference: float | None = None) -> None:
        """Imitate the sweep's rule for `preference`, or all of its rules."""
        if not self.settings.warm_start:
            return
        shown, seen = self.shown, self.shown.seen
        rule = shown.rule(seen.preference if preference is None else np.array([preference]))
        scores = (seen.values * rule[:, None]).sum(axis=-1)
        imitate(self.network, seen, scores, self.settings.imitation)
        self.scalariser.record(shown.preferences, shown.objectives)

    def iterate(self, preferences: NDArray[np.float64], progress: float) -> None:
        """One PPO iteration, with a group of episodes for each of `preferences`."""
        problem, settings = self.problem, self.settings.ppo
        rows = np.repeat(np.arange(len(preferences)), settings.group)
        batch = problem.start(problem.training(len(preferences)).take(rows), problem.features)

        def advantages() -> NDArray[np.float64]:
            results = batch.outcomes.objectives.reshape(len(preferences), -1, 2)
            self.scalariser.record(preferences, results.mean(axis=1))
            costs = self.scalariser.costs(preferences, results)
            centred = costs - costs.mean(axis=1, keepdims=True)
            return -standard_ranks(costs) if settings.ranked else -centred

        self.ppo.iterate(batch, preferences[rows], advantages, progress)

    def state(self) -> State:
        """Under "network", it holds a copy that further training leaves alone."""
        return {
            "network": deepcopy(self.network),
            "optimiser": self.ppo.state(),
            "scalariser": self.scalariser.state(),
        }

    def restore(self, state: State) -> None:
        self.network.load_state_dict(state["network"].state_dict())
        self.ppo.restore(state["optimiser"])
        self.scalariser.restore(state["scalariser"])

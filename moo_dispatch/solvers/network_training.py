"""Training the attention network on a problem, for PAMOO and the outer loop alike."""

from copy import deepcopy

import numpy as np
import torch
from numpy.typing import NDArray

from moo_dispatch.learning.imitation import imitate
from moo_dispatch.learning.networks import Dispatcher
from moo_dispatch.learning.ppo import Ppo, collect
from moo_dispatch.solvers.base import Problem
from moo_dispatch.solvers.network_settings import NetworkSettings
from moo_dispatch.solvers.scalarising import Scalariser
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
        """One PPO iteration, with an episode for each of `preferences`."""
        problem, by_step = self.problem, self.settings.ppo.advantage == "step"
        if by_step:
            instances = problem.training(len(preferences))
        else:  # whole episodes can only be compared on one instance
            instances = problem.training(1).take(np.zeros(len(preferences), int))
        batch = problem.start(instances, problem.features)
        rollout = collect(self.network, batch, preferences, self.settings.ppo.shortlist)
        self.scalariser.record(preferences, rollout.objectives)
        if by_step:
            self.ppo.learn_from_steps(rollout, self.scalariser.weights(preferences), progress)
        else:
            costs = self.scalariser.costs(preferences, rollout.objectives)
            self.ppo.learn_from_episodes(rollout, costs, progress)

    def snapshot(self) -> Dispatcher:
        return deepcopy(self.network)

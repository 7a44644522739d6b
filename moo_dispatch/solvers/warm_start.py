"""Every learner's start: `rule-sweep`, and what it sees on training instances."""

from typing import NamedTuple

import numpy as np

from moo_dispatch.arrays import Array
from moo_dispatch.policies.rules import sweep_coefficients
from moo_dispatch.simulator.episodes import Observation
from moo_dispatch.solvers.base import Problem

KEPT_DECISIONS = 1000  # of each episode, at most


class Demonstration(NamedTuple):
    seen: Observation  # a row per decision
    centre: Array  # each feature's mean
    spread: Array  # and standard deviation
    preferences: Array  # a row per episode
    objectives: Array
    quay_cycle_s: float
    empty_s_per_m: float

    def rule(self, preferences: Array) -> Array:
        """The sweep's rules as weights of the features, scaled so that scores spread by about 1."""
        weights = sweep_coefficients(
            self.seen.features, preferences, self.quay_cycle_s, self.empty_s_per_m
        )
        return np.asarray(weights / np.linalg.norm(weights * self.spread, axis=1, keepdims=True))


def demonstrate(problem: Problem, episodes: int) -> Demonstration:
    """Watch the sweep play `episodes` episodes, spread evenly over preferences and scenarios."""
    preferences, objectives = np.linspace(0, 1, episodes), np.empty((episodes, 2))
    turns, kept = min(len(problem.scenarios), episodes), []
    for turn in range(turns):
        own = preferences[turn::turns]
        instances = problem.training(len(own))
        times = instances.site.quay_cycle_s, instances.site.empty_s_per_m
        weights = sweep_coefficients(problem.features, own, *times)[:, None]
        batch = problem.start(instances, problem.features)
        stride = -(-batch.decisions_left // KEPT_DECISIONS)
        for step in range(batch.decisions_left):
            observation = batch.observe(own)
            if step % stride == 0:
                kept.append(observation)
            batch.step((observation.values * weights).sum(axis=-1))
        objectives[turn::turns] = batch.outcomes.objectives
    seen = Observation.joined(kept)
    values = seen.values[seen.allowed]
    spread = np.where(values.std(axis=0) > 1e-6, values.std(axis=0), 1.0)
    return Demonstration(seen, values.mean(axis=0), spread, preferences, objectives, *times)

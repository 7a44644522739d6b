"""Every learner's start: `rule-sweep`, and what it sees on training instances."""

from typing import NamedTuple

import numpy as np

from moo_dispatch.arrays import Array
from moo_dispatch.objectives import OBJECTIVES, ManyWeights, Objectives, time_weight
from moo_dispatch.policies.rules import sweep_coefficients
from moo_dispatch.simplex import GOLDEN_RATIO
from moo_dispatch.simulator.episodes import Observation
from moo_dispatch.solvers.base import Problem

KEPT_DECISIONS = 1000  # of each episode, at most
PRICED_RULE_SIZE = 2.0
# These vary far more between terminals than on a short, even list. Scaled by that list alone,
# weights that it can't teach would be magnified everywhere else.
LEAST_SPREADS = {
    "list_share": 0.5,
    "list_excess": 1.5,
    "is_critical": 0.7,
    "call_size": 0.4,
    "ending": 0.15,
}


class Demonstration(NamedTuple):
    seen: Observation  # a row per decision
    centre: Array  # each feature's mean
    spread: Array  # and standard deviation
    preferences: ManyWeights  # of each episode
    results: Array  # and its objectives
    quay_cycle_s: float
    empty_s_per_m: float

    def rule(self, preferences: ManyWeights) -> Array:
        """The sweep's rules as weights of the features, scaled so that scores spread by about 1.

        The priced rule is nearer the best, so it is larger, and a learner's steps change it less.
        """
        weights = sweep_coefficients(
            self.seen.features, time_weight(preferences), self.quay_cycle_s, self.empty_s_per_m
        )
        size = PRICED_RULE_SIZE if "waste_m" in self.seen.features else 1.0
        norms = np.linalg.norm(weights * self.spread, axis=1, keepdims=True)
        return np.asarray(size * weights / norms)

    def for_any_preference(self, objectives: Objectives) -> tuple[Observation, Array]:
        """Each decision, and the rule to imitate there.

        The sweep has one measure of time, so with two, each decision splits its weight anew.
        """
        seen, times = self.seen, [name for name in objectives if OBJECTIVES[name].is_time]
        if times[1:]:
            share = np.arange(len(seen.allowed)) * GOLDEN_RATIO % 1
            time = seen.preference if len(objectives) > len(times) else np.ones_like(share)
            weights = {times[0]: share * time, times[1]: (1 - share) * time, "empty": 1 - time}
            seen = Observation.at(seen.features, seen.values, seen.allowed, weights)
        return seen, self.rule(seen.weights)


def demonstrate(problem: Problem, episodes: int, is_varied: bool = False) -> Demonstration:
    """Watch the sweep play `episodes` episodes, spread evenly over preferences and scenarios.

    `is_varied` says that those scenarios show the features' whole range.
    """
    objectives, swept = problem.objectives, np.linspace(0, 1, episodes)
    results = np.empty((episodes, len(objectives)))
    turns, kept = min(len(problem.scenarios), episodes), []
    for turn in range(turns):
        own = swept[turn::turns]
        instances = problem.training(len(own))
        times = instances.site.quay_cycle_s, instances.site.empty_s_per_m
        weights = sweep_coefficients(problem.features, own, *times)[:, None]
        batch = problem.start(instances, problem.features)
        stride = -(-batch.decisions_left // KEPT_DECISIONS)
        for step in range(batch.decisions_left):
            observation = batch.observe(objectives.time_against_distance(own))
            if step % stride == 0:
                kept.append(observation)
            batch.step((observation.values * weights).sum(axis=-1))
        results[turn::turns] = objectives.of(batch.outcomes)
    seen = Observation.joined(kept)
    values = seen.values[seen.allowed]
    spread = np.where(values.std(axis=0) > 1e-6, values.std(axis=0), 1.0)
    if not is_varied:
        spread = np.maximum(spread, [LEAST_SPREADS.get(name, 0.0) for name in problem.features])
    preferences = objectives.time_against_distance(swept)
    return Demonstration(seen, values.mean(axis=0), spread, preferences, results, *times)

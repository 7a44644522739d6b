"""The fixed box in which hypervolume is measured."""

from functools import cache

import numpy as np

from moo_dispatch.metrics.fronts import Box
from moo_dispatch.policies.playing import play_members
from moo_dispatch.policies.rules import rule_sweep
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream

BOX_EPISODES = 64
IDEAL, REFERENCE = (0.7, 0.7), (2.0, 1.6)  # times the sweep's best idle time and distance


@cache
def fixed_box(scenario: Scenario) -> Box:
    """It depends on the scenario alone, so adding a solver changes nobody's score."""
    instances = draw_instances(scenario, Stream.BOX, range(BOX_EPISODES))
    outcomes = play_members(rule_sweep(FEATURE_SETS["extended"]), instances)
    best = outcomes.mean_objectives.min(axis=0)
    return Box(*(tuple(np.multiply(best, factors).tolist()) for factors in (IDEAL, REFERENCE)))

"""A `pamoo-es` policy for any terminal: its inputs are measured against that terminal's own."""

from dataclasses import replace

import numpy as np
from pydantic import PositiveInt

from moo_dispatch.arrays import Array
from moo_dispatch.policies.scorer import Scorer
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import Problem
from moo_dispatch.solvers.evolution_strategies import Judge, PamooEs
from moo_dispatch.solvers.presets import presets
from moo_dispatch.solvers.warm_start import Demonstration, demonstrate
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream
from moo_dispatch.terminal.variety import varied_scenario

WATCHED_EPISODES = 3
WATCHED_PER_CRANE = 100  # tasks; a longer list is thinned, and shows much the same
# A feature that barely varies on a terminal must not have its noise magnified.
LEAST_SPREAD, LEAST_SPREAD_M_OR_S = 0.5, 20.0
# Features in one unit share a scale, so that a difference of two means the same everywhere.
_YARDSTICKS = {"_m": "empty_m", "_s": "workload_s"}
DISTANCE_WORTH = 1.5  # along a front, distance varies by about two thirds as much as idle time


def adapted(scorer: Scorer, scenario: Scenario) -> Scorer:
    """Watch `rule-sweep` on training instances, for each feature's usual value and spread."""
    step = max(1, round(scenario.tasks / (WATCHED_PER_CRANE * scenario.working_cranes)))
    shown = demonstrate(Problem(scenario.thinned(step), scorer.features, 0), WATCHED_EPISODES)
    names, spread = np.array(scorer.features), np.maximum(shown.spread, LEAST_SPREAD)
    for unit, yardstick in _YARDSTICKS.items():
        usual = spread[names == yardstick].max(initial=LEAST_SPREAD_M_OR_S)
        spread[np.char.endswith(names, unit)] = usual
    stretch, binary = np.where(names == "remaining", step, 1), np.char.startswith(names, "is_")
    centre, spread = np.where(binary, 0.5, stretch * [shown.centre, spread])
    return replace(scorer, centre=centre, spread=spread)


@settings
class GeneralEs(PamooEs):
    """Each group of trials plays on one of many generated terminals."""

    terminals: PositiveInt = 160
    version = 1

    def prepare(self, problem: Problem, shown: Demonstration, seed: int) -> tuple[Scorer, Judge]:
        start = self.start(shown, problem.objectives)
        terminals = [varied_scenario(Stream.TRAINING, n, seed) for n in range(self.terminals)]
        scorers = [adapted(start, terminal) for terminal in terminals]
        problem.episodes += WATCHED_EPISODES * (1 + self.terminals)

        worth = np.array(
            [1 if each.is_time else DISTANCE_WORTH for each in problem.objectives.each]
        )

        def costs(weights: Array, trials: Array) -> Array:
            which, problem.drawn = problem.drawn % self.terminals, problem.drawn + 1
            instance = draw_instances(terminals[which], Stream.TRAINING, [problem.drawn], seed)
            results = problem.play_programs(scorers[which].programs(trials), instance)
            return np.asarray(results / np.median(results, axis=0) @ (worth * weights))

        return adapted(start, problem.scenario), lambda weights, trials, _: np.array(
            list(map(costs, weights, trials))
        )


PRESETS = {
    "pamoo-es-general": presets(
        GeneralEs(),
        (1_000, 34_000, 110_000),
        quick=GeneralEs(terminals=8),
        paper=GeneralEs(terminals=320),
        features="extended",
    )
}

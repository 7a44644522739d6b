"""One `pamoo-es` policy for any terminal, any length of list and any of the objectives."""

from dataclasses import replace

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from moo_dispatch.arrays import Array
from moo_dispatch.objectives import Objectives
from moo_dispatch.policies.scorer import GATES
from moo_dispatch.settings import Share, settings
from moo_dispatch.simulator.episodes import play_programs
from moo_dispatch.solvers.base import Problem
from moo_dispatch.solvers.evolution_strategies import Ends, PamooEs, Setup
from moo_dispatch.solvers.presets import presets
from moo_dispatch.solvers.warm_start import demonstrate
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.seeds import Stream
from moo_dispatch.terminal.variety import varied_scenario

ALL = Objectives("turnaround,idle,empty")
WORTH = np.array([each.worth for each in ALL.each])
# Every preference gives this weight to turnaround too, so that none is content to starve a vessel.
LEAST_WEIGHTS = np.array([0.01, 0.0, 0.01])
WATCHED_TERMINALS = 12


@settings
class GeneralEs(PamooEs):
    """Each group of trials plays on one of many generated terminals, and never on the problem's."""

    gates: tuple[str, ...] = (*GATES, "is_critical")
    pairs: PositiveInt = 4
    sigma: PositiveFloat = 0.11
    learning_rate: PositiveFloat = 0.18
    # Six knots share the groups, so the corners need more of them, and less from the others.
    coupling: Share = 0.03
    ends: Ends = 0.33
    terminals: PositiveInt = 240
    version = 2
    trained_on = "generated terminals"

    def prepare(self, problem: Problem, seed: int) -> Setup:
        terminals = [varied_scenario(Stream.TRAINING, n, seed) for n in range(self.terminals)]
        watched = replace(problem, mix=tuple(terminals[:WATCHED_TERMINALS]), objectives=ALL)
        shown = demonstrate(watched, len(watched.mix), is_varied=True)
        problem.episodes += watched.episodes
        start = self.start(shown, ALL)

        def costs(weights: Array, trials: Array) -> Array:
            terminal, problem.drawn = terminals[problem.drawn % self.terminals], problem.drawn + 1
            instance = draw_instances(terminal, Stream.TRAINING, [problem.drawn], seed)
            problem.episodes += len(trials)
            results = ALL.means(play_programs(start.programs(trials), instance))
            worth = WORTH * (weights + LEAST_WEIGHTS)
            return np.asarray(results / np.maximum(np.median(results, axis=0), 1e-9) @ worth)

        return Setup(
            start,
            shown,
            lambda weights, trials, _: np.array([*map(costs, weights, trials, strict=True)]),
        )


PRESETS = {
    "pamoo-es-general": presets(
        GeneralEs(), (600, 34_000, 110_000), quick=GeneralEs(terminals=4), features="priced"
    )
}

"""PAMOO-ES: a compiled preference-conditioned scorer, trained by evolution strategies."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from moo_dispatch.arrays import Array
from moo_dispatch.objectives import Objectives
from moo_dispatch.policies.base import Member
from moo_dispatch.policies.scorer import GATES, Scorer, blend, gates_among
from moo_dispatch.settings import Share, settings
from moo_dispatch.simplex import knot_shares, lattice
from moo_dispatch.simulator.features import CROWDED
from moo_dispatch.solvers.base import BaseSolver, Checkpoint, Problem, State
from moo_dispatch.solvers.driver import Training, drive
from moo_dispatch.solvers.presets import presets
from moo_dispatch.solvers.scalarising import Scalariser, standard_ranks, stratified_weights
from moo_dispatch.solvers.warm_start import Demonstration, demonstrate

# The costs (groups, trials) of each group's trials, given its row of weights.
Judge = Callable[[Array, Array, Scalariser], Array]
# With priced features, even a policy for distance alone is kept from starving vessels.
LEAST_TIME_WEIGHT = 0.03
Ends = Annotated[float, Field(ge=0, lt=0.5)]


class Setup(NamedTuple):
    start: Scorer
    shown: Demonstration
    judge: Judge


@settings
class PamooEs(BaseSolver):
    """Each step tries mirrored pairs of perturbations, in groups.

    A group shares one instance and one preference, so its results differ by perturbation alone.
    """

    gates: tuple[str, ...] = GATES
    knots: Annotated[int, Field(ge=2)] = 3  # along each edge of the simplex
    groups: PositiveInt = 8
    pairs: PositiveInt = 8
    sigma: PositiveFloat = 0.15
    learning_rate: PositiveFloat = 0.3
    momentum: Share = 0.8
    gate_scale: PositiveFloat = 0.5  # of steps and perturbations, beside the linear weights'
    coupling: Share = 0.15  # how much a knot also learns from distant preferences
    ends: Ends = 0.2  # share of groups at each of 0 and 1
    preference: Share | None = None  # train for this weight of the main objective alone
    version = 1

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        return drive(_Search(self, problem, budget, seed))

    def prepare(self, problem: Problem, seed: int) -> Setup:  # noqa: ARG002
        shown = demonstrate(problem, problem.front_size)
        start = self.start(shown, problem.objectives)
        instance_rows = np.repeat(np.arange(self.groups), 2 * self.pairs)[:, None]

        least = LEAST_TIME_WEIGHT * (CROWDED in problem.features)
        least *= np.array([each.is_time for each in problem.objectives.each])

        def judge(weights: Array, trials: Array, scalariser: Scalariser) -> Array:
            programs = start.programs(trials.reshape(-1, *trials.shape[2:]))
            results = problem.play_programs(programs, problem.training(self.groups), instance_rows)
            results = results.reshape(self.groups, -1, len(problem.objectives))
            preferences = problem.objectives.named(weights)
            scalariser.record(preferences, results.mean(axis=1))
            return scalariser.costs(problem.objectives.named(weights + least), results)

        return Setup(start, shown, judge)

    def start(self, shown: Demonstration, objectives: Objectives) -> Scorer:
        """The sweep's rules as the linear weights, and gates that count for nothing yet."""
        features = shown.seen.features
        gates = gates_among(self.gates, features)
        names = tuple(dict.fromkeys([*gates, *features]))
        order = [features.index(name) for name in names]
        places = lattice(len(objectives), self.knots - 1) / (self.knots - 1)
        knots = np.zeros((len(places), 1 + len(gates), len(names)))
        knots[:, 0] = (shown.rule(objectives.named(places)) * shown.spread)[:, order]
        return Scorer(names, shown.centre[order], shown.spread[order], knots, objectives)


class _Search(Training):
    def __init__(self, solver: PamooEs, problem: Problem, budget: int, seed: int) -> None:
        super().__init__(problem, seed)
        self.solver, (self.scorer, shown, self.judge) = solver, solver.prepare(problem, seed)
        objectives = self.scorer.objectives
        self.scalariser, self.velocity = Scalariser(objectives), np.zeros_like(self.scorer.knots)
        self.scalariser.record(shown.preferences, shown.results)
        self.scale = np.full(self.scorer.knots.shape[1:], solver.gate_scale)
        self.scale[0] = 1
        self.only = (
            None if solver.preference is None else objectives.favouring_main(solver.preference)
        )
        self.steps = (budget - problem.episodes) // problem.cost(2 * solver.pairs * solver.groups)

    def step(self, progress: float) -> None:
        solver, knots, objectives = self.solver, self.scorer.knots, self.scorer.objectives
        weights = stratified_weights(len(objectives), solver.groups, self.rng, solver.ends)
        if self.only is not None:
            weights[:] = objectives.weights(self.only)
        shares = knot_shares(weights, len(knots))
        noise = self.scale * self.rng.standard_normal(
            (solver.groups, solver.pairs, *knots.shape[1:])
        )
        noise = np.concatenate([noise, -noise], axis=1)
        trials = blend(shares, knots)[:, None] + solver.sigma * noise
        costs = self.judge(weights, trials, self.scalariser)
        slopes = np.einsum("gt,gt...->g...", standard_ranks(costs), noise) / np.sqrt(2 * costs.size)
        slope = blend((1 - solver.coupling) * shares.T + solver.coupling, slopes)
        self.velocity = solver.momentum * self.velocity + (1 - solver.momentum) * slope
        rate = solver.learning_rate * (1 - progress)
        self.scorer = replace(self.scorer, knots=knots - rate * self.velocity)

    def state(self) -> State:
        scalariser = self.scalariser.state()
        return {"scorer": self.scorer, "velocity": self.velocity, "scalariser": scalariser}

    def restore(self, state: State) -> None:
        self.scorer, self.velocity = state["scorer"], state["velocity"]
        self.scalariser.restore(state["scalariser"])

    def members(self, state: State) -> list[Member]:
        scorer: Scorer = state["scorer"]
        if self.only is None:
            return [Member(scorer, preference) for preference in self.problem.preferences]
        # With one knot, it acts the same at any preference.
        return [Member(replace(scorer, knots=scorer.knot_at(self.only)), self.only)]


PRESETS = {
    "pamoo-es": presets(PamooEs(), (2_500, 34_000, 110_000)),
    "pamoo-es-idle": presets(PamooEs(preference=1.0), (2_500, 34_000, 110_000)),
}

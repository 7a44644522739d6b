"""PAMOO-ES: a compiled preference-conditioned scorer, trained by evolution strategies."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from moo_dispatch.arrays import Array
from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.policies.scorer import GATES, Scorer, blend, knot_shares
from moo_dispatch.settings import Share, settings
from moo_dispatch.solvers.base import Checkpoint, Problem
from moo_dispatch.solvers.scalarising import Scalariser, standard_ranks, stratified_preferences
from moo_dispatch.solvers.warm_start import Demonstration, demonstrate

Judge = Callable[[Array, Array, Scalariser], Array]  # the costs of each preference's trials


@settings
class PamooEs:
    """Each step tries mirrored pairs of perturbations, in groups.

    A group shares one instance and one preference, so its results differ by perturbation alone.
    """

    gates: tuple[str, ...] = GATES
    knots: Annotated[int, Field(ge=2)] = 3
    groups: PositiveInt = 8
    pairs: PositiveInt = 8
    sigma: PositiveFloat = 0.15
    learning_rate: PositiveFloat = 0.3
    momentum: Share = 0.8
    gate_scale: PositiveFloat = 0.5  # of steps and perturbations, beside the linear weights'
    coupling: Share = 0.15  # how much a knot also learns from distant preferences
    ends: Annotated[float, Field(ge=0, lt=0.5)] = 0.2  # share of groups at each of 0 and 1
    preference: Share | None = None  # train for this weight of idle time alone
    builds_on = ()

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        rng, shown = np.random.default_rng(seed), demonstrate(problem, problem.front_size)
        (scorer, judge), scalariser = self.prepare(problem, shown, seed), Scalariser("weighted-sum")
        scalariser.record(shown.preferences, shown.objectives)
        scale = np.full(scorer.knots.shape[1:], self.gate_scale)
        scale[0] = 1
        served = (
            even_preferences(problem.front_size) if self.preference is None else [self.preference]
        )

        def checkpoint(done: int) -> Checkpoint:
            members = [Member(scorer, weight) for weight in served]
            if self.preference is not None:  # so that it acts the same at any preference
                knot = blend(knot_shares(np.array(served), self.knots), scorer.knots)
                members = [Member(replace(scorer, knots=knot), self.preference)]
            state = {
                "done": done,
                "scorer": scorer,
                "velocity": velocity,
                "scalariser": scalariser.state(),
                "rng": rng.bit_generator.state,
            }
            return Checkpoint(members, state=state)

        steps = (budget - problem.episodes) // (2 * self.pairs * self.groups)
        velocity, done = np.zeros_like(scorer.knots), 0
        if saved := problem.resume():
            done, scorer, velocity = saved["done"], saved["scorer"], saved["velocity"]
            rng.bit_generator.state = saved["rng"]
            scalariser.restore(saved["scalariser"])
        yield checkpoint(done)
        for step in range(done, steps):
            preferences = stratified_preferences(self.groups, rng, self.ends)
            preferences = preferences.clip(served[0], served[-1])
            shares = knot_shares(preferences, self.knots)
            noise = scale * rng.standard_normal((self.groups, self.pairs, *scale.shape))
            noise = np.concatenate([noise, -noise], axis=1)
            trials = blend(shares, scorer.knots)[:, None] + self.sigma * noise
            costs = judge(preferences, trials, scalariser)
            slopes = np.einsum("gt,gt...->g...", standard_ranks(costs), noise) / np.sqrt(
                2 * costs.size
            )
            credit = (1 - self.coupling) * shares.T + self.coupling
            velocity = self.momentum * velocity + (1 - self.momentum) * blend(credit, slopes)
            rate = self.learning_rate * (1 - step / steps)
            scorer = replace(scorer, knots=scorer.knots - rate * velocity)
            yield checkpoint(step + 1)

    def prepare(self, problem: Problem, shown: Demonstration, seed: int) -> tuple[Scorer, Judge]:  # noqa: ARG002
        start = self.start(shown)
        instance_rows = np.repeat(np.arange(self.groups), 2 * self.pairs)[:, None]

        def judge(preferences: Array, trials: Array, scalariser: Scalariser) -> Array:
            programs = start.programs(trials.reshape(-1, *trials.shape[2:]))
            results = problem.play_programs(programs, problem.training(self.groups), instance_rows)
            results = results.reshape(self.groups, -1, 2)
            scalariser.record(preferences, results.mean(axis=1))
            return scalariser.costs(preferences, results)

        return start, judge

    def start(self, shown: Demonstration) -> Scorer:
        """The sweep's rules as the linear weights, and gates that count for nothing yet."""
        features = shown.seen.features
        gates = [name for name in self.gates if name in features]
        names = tuple(dict.fromkeys([*gates, *features]))
        order = [features.index(name) for name in names]
        knots = np.zeros((self.knots, 1 + len(gates), len(names)))
        knots[:, 0] = (shown.rule(np.linspace(0, 1, self.knots)) * shown.spread)[:, order]
        return Scorer(names, shown.centre[order], shown.spread[order], knots)

"""PAMOO-ES: a compiled preference-conditioned scorer, trained by evolution strategies."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat, PositiveInt
from pydantic.dataclasses import dataclass

from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.policies.scorer import Layers, Scorer, scorer_programs
from moo_dispatch.simulator.network import MAX_HIDDEN
from moo_dispatch.solvers.base import Checkpoint, Problem
from moo_dispatch.solvers.scalarising import Scalarisation, Scalariser, stratified_preferences
from moo_dispatch.solvers.warm_start import Demonstration, demonstrate

Array = NDArray[np.float64]


def _unflatten(vectors: Array, like: Layers) -> Layers:
    parts = np.split(vectors, np.cumsum([layer.size for layer in like])[:-1], axis=-1)
    return Layers(
        *(part.reshape(*vectors.shape[:-1], *a.shape) for part, a in zip(parts, like, strict=True))
    )


@dataclass(frozen=True)
class PamooEs:
    """Each step tries mirrored pairs of perturbations, in groups.

    A group shares one instance and one preference, so only the perturbations tell its results apart.
    """

    hidden: Annotated[int, Field(ge=1, le=MAX_HIDDEN)] = 16
    knots: Annotated[int, Field(ge=2)] = 3
    groups: PositiveInt = 8
    pairs: PositiveInt = 8
    sigma: PositiveFloat = 0.1
    learning_rate: PositiveFloat = 0.06
    momentum: float = 0.9
    own_init: float = 1.0
    pooled_scale: float = 1.0
    skip_scale: float = 1.0
    output_scale: float = 1.0
    scalarisation: Scalarisation = "weighted-sum"
    builds_on = ()

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        rng, shown = np.random.default_rng(seed), demonstrate(problem, 11)
        scalariser = Scalariser(self.scalarisation)
        scalariser.record(shown.preferences, shown.objectives)
        start = self._start(shown, rng)
        weights = np.concatenate([layer.ravel() for layer in start])
        scale = np.repeat(
            [1, self.pooled_scale, 1, self.output_scale, self.skip_scale], [a.size for a in start]
        )
        inputs = problem.features, shown.centre, shown.spread

        def checkpoint() -> Checkpoint:
            scorer = Scorer(*inputs, _unflatten(weights, start))
            return Checkpoint([Member(scorer, w) for w in even_preferences(problem.front_size)])

        yield checkpoint()
        steps = (budget - problem.episodes) // (2 * self.pairs * self.groups)
        group = np.repeat(np.arange(self.groups), 2 * self.pairs)
        velocity = np.zeros_like(weights)
        for step in range(steps):
            preferences = stratified_preferences(self.groups, rng)
            noise = rng.standard_normal((self.groups, self.pairs, len(weights)))
            noise = np.concatenate([noise, -noise], axis=1).reshape(len(group), -1)
            trials = _unflatten(weights + self.sigma * scale * noise, start)
            programs = scorer_programs(*inputs, trials, preferences[group])
            results = problem.play_programs(programs, problem.training(self.groups), group[:, None])
            results = results.reshape(self.groups, -1, 2)
            scalariser.record(preferences, results.mean(axis=1))
            costs = (results * scalariser.weights(preferences)[:, None]).sum(axis=-1)
            costs -= costs.mean(axis=1, keepdims=True)
            costs /= costs.std(axis=1, keepdims=True) + 1e-12
            # Standardised costs give a slope of a known size, so no adaptive step size is needed.
            slope = (costs.reshape(-1, 1) * noise).sum(axis=0) / np.sqrt(2 * len(group))
            velocity = self.momentum * velocity + (1 - self.momentum) * slope
            weights = weights - self.learning_rate * (1 - step / steps) * scale * velocity
            yield checkpoint()

    def _start(self, shown: Demonstration, rng: np.random.Generator) -> Layers:
        """The sweep's rules on the skip path, and hidden units that count for nothing yet."""
        layers = Layers.zeros(len(shown.spread), self.hidden, self.knots)
        layers.own[:] = (
            self.own_init * rng.standard_normal(layers.own.shape) / np.sqrt(len(shown.spread))
        )
        layers.skip[:] = shown.rule(np.linspace(0, 1, self.knots)) * shown.spread
        return layers

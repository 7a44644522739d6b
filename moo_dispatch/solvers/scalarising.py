"""Turning the objectives into one cost, and drawing the preferences to train on."""

from typing import Literal

import numpy as np

from moo_dispatch.arrays import Array
from moo_dispatch.objectives import ManyWeights, Objectives, by_name
from moo_dispatch.simplex import from_square, knot_shares, towards_edges

Scalarisation = Literal["tchebycheff", "weighted-sum"]

KNOTS = 11
SURFACE_KNOTS = 10  # for three objectives
MEMORY = 0.95  # what an estimate keeps of its past, per result
BEYOND = 0.1  # how far past the front's ends the ideal lies, as a share of the span
LEAST_SPAN = 0.2  # of the best value, so that a front that is still one point has a scale


class Scalariser:
    """The weighted sum, on the scale of the front as it now stands."""

    def __init__(self, objectives: Objectives) -> None:
        self.objectives = objectives
        self._sums, self._counts = np.zeros((KNOTS, len(objectives))), np.zeros(KNOTS)

    def record(self, preferences: ManyWeights, results: Array) -> None:
        """Update the running estimate of the front with a result for each preference."""
        if len(self.objectives) > 2:
            knots = knot_shares(self.objectives.weights(preferences), SURFACE_KNOTS).argmax(axis=1)
        else:
            knots = np.rint(by_name(preferences)[self.objectives[0]] * (KNOTS - 1)).astype(int)
        for knot, point in zip(knots, results, strict=True):
            self._sums[knot] = MEMORY * self._sums[knot] + point
            self._counts[knot] = MEMORY * self._counts[knot] + 1

    def state(self) -> list[Array]:
        return [self._sums.copy(), self._counts.copy()]

    def restore(self, state: list[Array]) -> None:
        self._sums, self._counts = (array.copy() for array in state)

    def costs(self, preferences: ManyWeights, results: Array) -> Array:
        """Of `results` (groups, episodes, objectives), with a preference for each group."""
        met = self._counts > 0
        front = self._sums[met] / self._counts[met, None]
        best = front.min(axis=0)
        span = np.maximum(front.max(axis=0) - best, LEAST_SPAN * best + 1e-9)
        weights = self.objectives.weights(preferences)[:, None]
        return np.asarray((weights * ((results - best) / span + BEYOND)).sum(axis=-1))


class Tchebycheff(Scalariser):
    """Eq. 5.3: the largest weighted distance from an ideal point, which no episode may pass.

    Past it a term would turn negative, and lose to the less weighted objective's. So the ideal is
    not the learner's own front but the corner of a box round `reached`, the sweep's results.
    """

    def __init__(self, objectives: Objectives, reached: Array) -> None:
        super().__init__(objectives)
        factors = np.array([(each.ideal, each.reference) for each in objectives.each]).T
        self.ideal, reference = factors * reached.min(axis=0)
        self.span = reference - self.ideal + 1e-9

    def costs(self, preferences: ManyWeights, results: Array) -> Array:
        ideal = np.minimum(self.ideal, results.min(axis=1, keepdims=True) - BEYOND * self.span)
        weights = self.objectives.weights(preferences)[:, None]
        return np.asarray((weights * (results - ideal) / self.span).max(axis=-1))


def standard_ranks(costs: Array) -> Array:
    """Each row's ranks, with mean 0 and a spread of about 1. Equal costs get equal ranks.

    Ranks give steps of a known size, whatever the scale and however wild a trial was.
    """
    beaten = np.sign(costs[:, :, None] - costs[:, None, :])
    return np.asarray(beaten.mean(axis=-1) * np.sqrt(3))


def stratified_weights(size: int, count: int, rng: np.random.Generator, ends: float) -> Array:
    """`count` random rows of `size` weights that cover the simplex evenly, and its border more.

    With two objectives, a share `ends` of the rows lies at each end.
    """
    first = (np.arange(count) + rng.random(count)) / count
    if size == 3:
        second = (rng.permutation(count) + rng.random(count)) / count
        return towards_edges(from_square(first, second), 2 * ends / 3)
    first = np.clip((first - ends) / (1 - 2 * ends), 0, 1)
    return np.stack([first, 1 - first], axis=1) if size == 2 else np.ones((count, 1))

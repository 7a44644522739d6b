"""Turning two objectives into one cost, on the scale of the front as it now stands."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

Array = NDArray[np.float64]
Scalarisation = Literal["tchebycheff", "weighted-sum"]

KNOTS = 11
MEMORY = 0.98  # what an estimate keeps of its past, per episode
BEYOND = 0.1  # how far past the front's ends the ideal lies, as a share of the span
LEAST_SPAN = 0.2  # of the best value, so that a front that is still one point has a scale
SHARPNESS = 10.0  # of the smoothed maximum


class Scalariser:
    def __init__(self, kind: Scalarisation) -> None:
        self.kind = kind
        self._sums, self._counts = np.zeros((KNOTS, 2)), np.zeros(KNOTS)

    def record(self, preferences: Array, objectives: Array) -> None:
        """Update the running estimate of the front with some episodes' results."""
        for knot, point in zip(
            np.rint(preferences * (KNOTS - 1)).astype(int), objectives, strict=True
        ):
            self._sums[knot] = MEMORY * self._sums[knot] + point
            self._counts[knot] = MEMORY * self._counts[knot] + 1

    def costs(self, preferences: Array, objectives: Array) -> Array:
        """Eq. 5.3, or the weighted sum, of each episode's totals."""
        terms, _ = self._terms(preferences, objectives)
        return np.asarray(terms.max(axis=1) if self.kind == "tchebycheff" else terms.sum(axis=1))

    def weights(self, preferences: Array) -> Array:
        """The cost's slope along each objective, at each preference's point on the front."""
        knots, front = self._front()
        points = np.stack([np.interp(preferences, knots, column) for column in front.T], axis=1)
        terms, slopes = self._terms(preferences, points)
        if self.kind == "weighted-sum":
            return slopes
        return np.asarray(slopes * softmax(SHARPNESS * terms, axis=1))

    def _front(self) -> tuple[Array, Array]:
        met = self._counts > 0
        return np.linspace(0, 1, KNOTS)[met], self._sums[met] / self._counts[met, None]

    def _terms(self, preferences: Array, objectives: Array) -> tuple[Array, Array]:
        _, front = self._front()
        best = front.min(axis=0)
        span = np.maximum(front.max(axis=0) - best, LEAST_SPAN * best + 1e-9)
        slopes = np.stack([preferences, 1 - preferences], axis=1) / span
        return slopes * (objectives - (best - BEYOND * span)), slopes


def stratified_preferences(count: int, rng: np.random.Generator) -> Array:
    """Random preferences that cover the range evenly, with a little extra on its two ends."""
    return np.clip((np.arange(count) + rng.random(count)) / count * 1.1 - 0.05, 0, 1)

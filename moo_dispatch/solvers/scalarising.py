"""Turning two objectives into one cost, on the scale of the front as it now stands."""

from typing import Literal

import numpy as np

from moo_dispatch.arrays import Array

Scalarisation = Literal["tchebycheff", "weighted-sum"]

KNOTS = 11
MEMORY = 0.95  # what an estimate keeps of its past, per result
BEYOND = 0.1  # how far past the front's ends the ideal lies, as a share of the span
LEAST_SPAN = 0.2  # of the best value, so that a front that is still one point has a scale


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

    def state(self) -> list[Array]:
        return [self._sums.copy(), self._counts.copy()]

    def restore(self, state: list[Array]) -> None:
        self._sums, self._counts = (array.copy() for array in state)

    def costs(self, preferences: Array, objectives: Array) -> Array:
        """Eq. 5.3, or the weighted sum, of `objectives` (groups, episodes, 2)."""
        met = self._counts > 0
        front = self._sums[met] / self._counts[met, None]
        best = front.min(axis=0)
        span = np.maximum(front.max(axis=0) - best, LEAST_SPAN * best + 1e-9)
        weights = np.stack([preferences, 1 - preferences], axis=1)[:, None]
        terms = weights * ((objectives - best) / span + BEYOND)
        return np.asarray(terms.max(axis=-1) if self.kind == "tchebycheff" else terms.sum(axis=-1))


def standard_ranks(costs: Array) -> Array:
    """Each row's ranks, with mean 0 and a spread of about 1. Equal costs get equal ranks.

    Ranks give steps of a known size, whatever the scale and however wild a trial was.
    """
    beaten = np.sign(costs[:, :, None] - costs[:, None, :])
    return np.asarray(beaten.mean(axis=-1) * np.sqrt(3))


def stratified_preferences(count: int, rng: np.random.Generator, ends: float) -> Array:
    """Random preferences that cover the range evenly, with a share `ends` at each of 0 and 1."""
    return np.clip(((np.arange(count) + rng.random(count)) / count - ends) / (1 - 2 * ends), 0, 1)

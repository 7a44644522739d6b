"""Fronts, and the boxes that normalise them. Every objective is minimised."""

from collections.abc import Sequence
from typing import NamedTuple

import moocore
import numpy as np
from numpy.typing import ArrayLike, NDArray

from moo_dispatch.errors import InputError

Points = NDArray[np.float64]


def as_points(values: ArrayLike) -> Points:
    points = np.asarray(values, float)
    if points.ndim != 2 or len(points) == 0 or points.shape[1] == 0:
        raise InputError("a front needs at least one point, with a value for each objective")
    if not np.isfinite(points).all():
        raise InputError("a front's values must all be finite")
    return points


def _two_or_more(values: ArrayLike) -> Points:
    """moocore wants two columns at least, and a repeated one changes no order."""
    points = as_points(values)
    return points[:, [0, 0]] if points.shape[1] == 1 else points


def pareto_ranks(values: ArrayLike) -> NDArray[np.int64]:
    return np.asarray(moocore.pareto_rank(_two_or_more(values)))


def on_front(values: ArrayLike) -> NDArray[np.bool_]:
    """Which points are non-dominated. Of equal points, only the first is."""
    return np.asarray(moocore.is_nondominated(_two_or_more(values)))


def nondominated(values: ArrayLike) -> Points:
    return as_points(values)[on_front(values)]


class Box(NamedTuple):
    """Maps `ideal` to 0 and `reference` to 1 in each objective."""

    ideal: tuple[float, ...]
    reference: tuple[float, ...]

    @classmethod
    def min_max(cls, fronts: Sequence[ArrayLike]) -> Box:
        """Eq. 5.12, over the non-dominated points of each front."""
        points = np.vstack([nondominated(front) for front in fronts])
        return cls(tuple(points.min(axis=0).tolist()), tuple(points.max(axis=0).tolist()))

    def normalise(self, values: ArrayLike) -> Points:
        span = np.subtract(self.reference, self.ideal)
        # An objective on which all points agree sits at its ideal.
        return np.asarray((as_points(values) - self.ideal) / np.where(span > 0, span, 1.0))

    def outside(self, values: ArrayLike) -> int:
        points = self.normalise(values)
        return int(((points < 0) | (points > 1)).any(axis=1).sum())

"""Preference calibration: new weights that spread a conditioned policy's front evenly."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PositiveInt
from scipy.optimize import isotonic_regression

from moo_dispatch.metrics.fronts import Box, Points
from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import Checkpoint, Problem
from moo_dispatch.solvers.spread import Spread

Spacing = Literal["angle", "length"]
NEGLIGIBLE = 0.01  # of an objective's range


def _by_angle(weights: Points, idle: Points, distance: Points, wanted: Points) -> Points:
    """Eq. 5.9: idle weight w aims along (1 - w, w) from the front's ideal corner."""
    # Noise can swap neighbours; the closest monotone values keep the weights in order.
    angles = isotonic_regression(np.arctan2(distance, idle)).x
    aimed = np.interp(np.arctan2(wanted, 1 - wanted), angles + 1e-9 * weights, weights)
    return np.where(np.isin(wanted, (0, 1)), wanted, aimed)


def _by_length(weights: Points, idle: Points, distance: Points, wanted: Points) -> Points:
    """Weight w goes a share w of the way along the stretch where both objectives still move."""
    rising = [isotonic_regression(axis).x for axis in (-idle, distance)]
    lengths = np.cumsum([0, *np.hypot(*np.diff(rising))]) + 1e-9 * weights
    first = np.flatnonzero(rising[1] <= rising[1][0] + NEGLIGIBLE)[-1]
    last = np.flatnonzero(rising[0] >= rising[0][-1] - NEGLIGIBLE)[0]
    start, end = lengths[[first, last] if first < last else [0, -1]]
    return np.asarray(np.interp(start + wanted * (end - start), lengths, weights))


def calibrate(
    preferences: ArrayLike, objectives: ArrayLike, wanted: ArrayLike, spacing: Spacing = "angle"
) -> list[float]:
    """The weights whose points should lie where the `wanted` ones belong on an even front.

    `objectives` are the (idle, distance) measured at the rising `preferences`.
    """
    idle, distance = np.maximum(Box.min_max([objectives]).normalise(objectives), 0).T
    space = _by_angle if spacing == "angle" else _by_length
    weights = space(np.asarray(preferences, float), idle, distance, np.asarray(wanted, float))
    return list(weights.round(4).tolist())


@settings
class Calibration(Spread):
    """Calibrates the conditioned policy of the run `base`, spending its budget on validation."""

    spacing: Spacing = "angle"
    probes: PositiveInt = 11  # even preferences at which the front is measured

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:  # noqa: ARG002
        policy = self.policy(problem)
        probes = even_preferences(self.probes)
        instances = problem.validation(max(1, budget // self.probes))
        front = problem.play([Member(policy, weight) for weight in probes], instances)
        weights = calibrate(probes, front, even_preferences(problem.front_size), self.spacing)
        yield Checkpoint([Member(policy, weight) for weight in weights])

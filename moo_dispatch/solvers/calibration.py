"""Preference calibration: new weights that spread a conditioned policy's front evenly."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PositiveInt
from scipy.optimize import isotonic_regression

from moo_dispatch.errors import InputError
from moo_dispatch.metrics.fronts import Box
from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import Checkpoint, Problem

Spacing = Literal["angle", "length"]


def calibrate(
    preferences: ArrayLike, objectives: ArrayLike, wanted: ArrayLike, spacing: Spacing = "angle"
) -> list[float]:
    """The weights whose points should lie where the `wanted` ones belong on an even front.

    `objectives` are the (idle, distance) measured at the rising `preferences`. By "angle"
    (Eq. 5.9), idle weight w aims along (1 - w, w) from the front's ideal corner. That crowds the
    knee of a strongly bent front, so by "length" it lies a share w of the way along the front.
    """
    targets = np.asarray(wanted, float)
    idle, distance = np.maximum(Box.min_max([objectives]).normalise(objectives), 0).T
    # Noise can swap neighbours; the closest monotone values keep the weights in order.
    if spacing == "angle":
        places = isotonic_regression(np.arctan2(distance, idle)).x
        goals = np.arctan2(targets, 1 - targets)
    else:
        steps = np.hypot(*(np.diff(isotonic_regression(axis).x) for axis in (-idle, distance)))
        places = np.cumsum([0, *steps])
        goals = targets * places[-1]
    weights = np.interp(goals, places + 1e-9 * np.asarray(preferences), np.asarray(preferences))
    return list(np.where(np.isin(targets, (0, 1)), targets, weights.round(4)).tolist())


@settings
class Calibration:
    """Calibrates the conditioned policy of the run `base`, spending its budget on validation."""

    base: str = "pamoo"
    spacing: Spacing = "angle"
    probes: PositiveInt = 11  # even preferences at which the front is measured

    @property
    def builds_on(self) -> tuple[str, ...]:
        return (self.base,)

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:  # noqa: ARG002
        policy = problem.bases[self.base].members[0].policy
        if not policy.conditioned:
            raise InputError(f"{self.base} takes no preference, so it can't be calibrated")
        probes = even_preferences(self.probes)
        instances = problem.validation(max(1, budget // self.probes))
        front = problem.play([Member(policy, weight) for weight in probes], instances)
        weights = calibrate(probes, front, even_preferences(problem.front_size), self.spacing)
        yield Checkpoint([Member(policy, weight) for weight in weights])

"""Preference calibration (Eq. 5.9): new weights that spread a conditioned policy's front evenly."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PositiveInt
from scipy.optimize import isotonic_regression

from moo_dispatch.errors import InputError
from moo_dispatch.metrics.fronts import Box
from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import Checkpoint, Problem


def calibrate(preferences: ArrayLike, objectives: ArrayLike, wanted: ArrayLike) -> list[float]:
    """The weights whose points should lie in the directions that `wanted` stands for.

    `objectives` are the (idle, distance) measured at the rising `preferences`. Seen from the
    front's ideal corner, idle weight w aims along (1 - w, w).
    """
    idle, distance = np.maximum(Box.min_max([objectives]).normalise(objectives), 0).T
    # Noise can swap neighbours; the closest rising angles keep the weights in order.
    angles = isotonic_regression(np.arctan2(distance, idle)).x + 1e-9 * np.asarray(preferences)
    targets = np.asarray(wanted, float)
    weights = np.interp(np.arctan2(targets, 1 - targets), angles, np.asarray(preferences))
    return list(np.where(np.isin(targets, (0, 1)), targets, weights.round(4)).tolist())


@settings
class Calibration:
    """Calibrates the conditioned policy of the run `base`, spending its budget on validation."""

    base: str = "pamoo"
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
        weights = calibrate(probes, front, even_preferences(problem.front_size))
        yield Checkpoint([Member(policy, weight) for weight in weights])

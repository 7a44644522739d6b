"""Preference calibration: new weights that spread a conditioned policy's front evenly."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PositiveInt
from scipy.optimize import isotonic_regression

from moo_dispatch.metrics.fronts import Box, Points
from moo_dispatch.objectives import stacked
from moo_dispatch.policies.base import Member
from moo_dispatch.settings import settings
from moo_dispatch.simplex import knot_shares, lattice
from moo_dispatch.solvers.base import Checkpoint, Problem
from moo_dispatch.solvers.presets import presets
from moo_dispatch.solvers.spread import Spread

Spacing = Literal["angle", "reference-angle", "length"]
NEGLIGIBLE = 0.01  # of an objective's range
CANDIDATE_DIVISIONS = 60


def _by_angle(weights: Points, first: Points, second: Points, wanted: Points) -> Points:
    """Eq. 5.9: a first weight of w aims along (1 - w, w) from the front's ideal corner."""
    # Noise can swap neighbours; the closest monotone values keep the weights in order.
    angles = isotonic_regression(np.arctan2(second, first)).x
    aimed = np.interp(np.arctan2(wanted, 1 - wanted), angles + 1e-9 * weights, weights)
    return np.where(np.isin(wanted, (0, 1)), wanted, aimed)


def _by_reference_angle(weights: Points, first: Points, second: Points, wanted: Points) -> Points:
    """The other reading of Eq. 5.9: w aims along (w, 1 - w) from the front's worst corner."""
    return _by_angle(weights, 1 - second, 1 - first, wanted)


def _by_length(weights: Points, first: Points, second: Points, wanted: Points) -> Points:
    """Weight w goes a share w of the way along the stretch where both objectives still move."""
    rising = [isotonic_regression(axis).x for axis in (-first, second)]
    lengths = np.cumsum([0, *np.hypot(*np.diff(rising))]) + 1e-9 * weights
    low = np.flatnonzero(rising[1] <= rising[1][0] + NEGLIGIBLE)[-1]
    high = np.flatnonzero(rising[0] >= rising[0][-1] - NEGLIGIBLE)[0]
    start, end = lengths[[low, high] if low < high else [0, -1]]
    return np.asarray(np.interp(start + wanted * (end - start), lengths, weights))


def calibrate(
    preferences: ArrayLike, objectives: ArrayLike, wanted: ArrayLike, spacing: Spacing = "angle"
) -> list[float]:
    """The weights whose points should lie where the `wanted` ones belong on an even front.

    `objectives` are the two measured at the rising `preferences`.
    """
    first, second = np.maximum(Box.min_max([objectives]).normalise(objectives), 0).T
    ways = {"angle": _by_angle, "reference-angle": _by_reference_angle, "length": _by_length}
    given, asked = np.asarray(preferences, float), np.asarray(wanted, float)
    weights = ways[spacing](given, first, second, asked)
    return list(weights.round(4).tolist())


def calibrate_surface(front: Points, wanted: Points, spacing: Spacing) -> Points:
    """The same for three objectives, whose `front` was measured at a lattice of preferences.

    Weights w aim along 1 - w from the ideal corner, or along w from the worst.
    By length, each point is the farthest from those before.
    """
    candidates = lattice(3, CANDIDATE_DIVISIONS) / CANDIDATE_DIVISIONS
    points = knot_shares(candidates, len(front)) @ Box.min_max([front]).normalise(front)
    rays, aims = (points, 1 - wanted) if spacing == "angle" else (1 - points, wanted)
    directions = rays / np.maximum(np.linalg.norm(rays, axis=1, keepdims=True), 1e-9)
    corners = wanted.max(axis=1) == 1
    taken = np.zeros(len(wanted), int)
    taken[corners] = (wanted[corners] @ candidates.T).argmax(axis=1)
    placed = corners.copy()
    for row in np.flatnonzero(~corners):
        if spacing != "length":
            merit = directions @ aims[row]
        else:
            merit = np.linalg.norm(points[:, None] - points[taken[placed]], axis=-1).min(axis=1)
        merit[taken[placed]] = -np.inf
        taken[row], placed[row] = merit.argmax(), True
    return np.asarray(candidates[np.sort(taken)])


@settings
class Calibration(Spread):
    """Calibrates the conditioned policy of the run `base`, spending its budget on validation."""

    spacing: Spacing = "angle"
    probes: PositiveInt = 11  # even preferences at which the front is measured
    version = 1

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        policy, objectives = self.policy(problem), problem.objectives
        if len(objectives) == 1:
            yield from super().solve(problem, budget, seed)
            return
        probes = objectives.even(max(self.probes, len(objectives)))
        instances = problem.validation(max(1, budget // len(probes)))
        front = problem.play([Member(policy, probe) for probe in probes], instances)
        probed, wanted = (objectives.weights(stacked(w)) for w in (probes, problem.preferences))
        if len(objectives) == 2:
            first = np.array(calibrate(probed[:, 0], front, wanted[:, 0], self.spacing))
            weights = np.stack([first, 1 - first], axis=1)
        else:
            weights = calibrate_surface(front, wanted, self.spacing)
        yield Checkpoint([Member(policy, objectives.at(row)) for row in weights])


PRESETS = {
    "pamoo-calibrated": presets(
        Calibration("pamoo", "reference-angle", probes=21),
        (11 * 8, 21 * 64, 21 * 64),
        quick=Calibration("pamoo", "reference-angle"),
    ),
    "pamoo-es-calibrated": presets(
        Calibration("pamoo-es", "length", probes=21),
        (11 * 16, 21 * 64, 21 * 64),
        quick=Calibration("pamoo-es", "length"),
    ),
}

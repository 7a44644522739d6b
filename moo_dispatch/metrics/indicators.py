"""Quality indicators of a front. Normalise first, where that is wanted."""

import moocore
import numpy as np
from numpy.typing import ArrayLike

from moo_dispatch.errors import InputError
from moo_dispatch.metrics.fronts import as_points, nondominated
from moo_dispatch.simplex import lattice, most_divisions

# Beyond three objectives, the exact hypervolume's cost grows steeply with the number of points.
MAX_POINTS = {4: 50_000, 5: 5_000, 6: 1_000, 7: 400, 8: 200, 9: 100, 10: 60}


def hypervolume(values: ArrayLike, reference: ArrayLike | None = None) -> float:
    """The volume that the points dominate, up to `reference` (all ones by default).

    >>> hypervolume([[0.0, 0.5], [0.5, 0.0]])
    0.75
    """
    points = as_points(values)
    corner = np.ones(points.shape[1]) if reference is None else np.asarray(reference, float)
    if corner.shape != points.shape[1:] or not np.isfinite(corner).all():
        raise InputError(f"the reference needs {points.shape[1]} finite values, one per objective")
    if points.shape[1] == 1:
        return float(max(0, corner[0] - points.min()))
    most = MAX_POINTS.get(points.shape[1], 0 if points.shape[1] > 3 else len(points))
    if len(points) > most:
        raise InputError(
            f"with {points.shape[1]} objectives, hypervolume is limited to {most} points"
        )
    return float(moocore.hypervolume(points, ref=corner))


def sparsity(values: ArrayLike) -> float:
    """Eq. 5.11 on the distinct non-dominated points; NaN if there are fewer than two."""
    points = nondominated(values)
    if len(points) < 2:
        return float("nan")
    return float(np.sum(np.diff(np.sort(points, axis=0), axis=0) ** 2) / (len(points) - 1))


def expected_utility(values: ArrayLike) -> float:
    """One minus the best weighted sum, averaged over even weights: 101 for two objectives."""
    points = as_points(values)
    divisions = most_divisions(points.shape[1], 101)
    return float(
        1 - (points @ lattice(points.shape[1], divisions).T).min(axis=0).mean() / divisions
    )


def igd_plus(values: ArrayLike, best_known: ArrayLike) -> float:
    points, best = as_points(values), nondominated(best_known)
    if points.shape[1] == 1:
        return float(max(0, points.min() - best.min()))
    return float(moocore.igd_plus(points, ref=best))

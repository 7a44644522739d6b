"""Cutting a two-objective front down to its most valuable points."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from moo_dispatch.metrics.fronts import as_points, on_front


def best_subset(values: ArrayLike, size: int) -> NDArray[np.int64]:
    """Indices of at most `size` normalised points with the most hypervolume, found exactly.

    They come in rising order of the first objective.
    """
    points = as_points(values)
    order = np.flatnonzero(on_front(points))
    order = order[np.argsort(points[order, 0])]
    if len(order) <= size:
        return order
    width, height = np.maximum(1 - points[order], 0).T
    # A point that follows another adds the strip between their heights.
    strip = width[:, None] * (height[:, None] - height)
    strip[np.triu_indices(len(order))] = -np.inf
    best, previous = width * height, []
    for _ in range(size - 1):
        previous.append((best + strip).argmax(axis=1))
        best = (best + strip).max(axis=1)
    chosen = [best.argmax()]
    for step in reversed(previous):
        chosen.append(step[chosen[-1]])
    return order[chosen[::-1]]

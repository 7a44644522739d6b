"""Cutting a front down to its most valuable points."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from moo_dispatch.metrics.fronts import Points, as_points, on_front
from moo_dispatch.metrics.indicators import hypervolume


def best_subset(values: ArrayLike, size: int) -> NDArray[np.int64]:
    """Indices of at most `size` normalised points with the most hypervolume.

    That is exact for two objectives, and greedy for three. They come in rising order of the first.
    """
    points = as_points(values)
    kept = np.flatnonzero(on_front(points))
    order = kept.take(np.argsort(points[kept, 0]))
    if len(order) <= size:
        return order
    choose = _exactly if points.shape[1] == 2 else _greedily
    return order[sorted(choose(points[order], size))]


def _greedily(front: Points, size: int) -> list[int]:
    """Each next point adds most, or if none adds any, is the nearest to the box."""
    chosen, left = list[int](), np.argsort(front.max(axis=1), kind="stable").tolist()
    for _ in range(size):
        chosen.append(max(left, key=lambda index: hypervolume(front[[*chosen, index]])))
        left.remove(chosen[-1])
    return chosen


def _exactly(front: Points, size: int) -> list[int]:
    width, height = np.maximum(1 - front, 0).T
    # A point that follows another adds the strip between their heights.
    strip = width[:, None] * (height[:, None] - height)
    strip[np.triu_indices(len(front))] = -np.inf
    best, previous = width * height, []
    for _ in range(size - 1):
        previous.append((best + strip).argmax(axis=1))
        best = (best + strip).max(axis=1)
    chosen = [best.argmax()]
    for step in reversed(previous):
        chosen.append(step[chosen[-1]])
    return chosen

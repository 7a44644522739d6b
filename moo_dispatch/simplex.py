"""Points on the simplex: rows of weights that add up to 1, for one to three objectives."""

from functools import cache
from itertools import product
from math import comb

import numpy as np

from moo_dispatch.arrays import Array

GOLDEN_RATIO = (1 + 5**0.5) / 2  # the fractions of its multiples fill 0 to 1 evenly, at any count


@cache
def lattice(size: int, divisions: int) -> Array:
    """Every way to share whole `divisions` among `size` weights, each next to the one before.

    Policy files hold their knots in this order.

    >>> lattice(3, 2).astype(int).tolist()
    [[0, 0, 2], [0, 1, 1], [0, 2, 0], [1, 1, 0], [1, 0, 1], [2, 0, 0]]
    """
    heads = product(range(divisions + 1), repeat=size - 1)
    rows = [(*head, divisions - sum(head)) for head in heads if sum(head) <= divisions]
    return np.array(sorted(rows, key=lambda row: (row[0], row[-1] * (-1) ** (row[0] + 1))), float)


def lattice_size(size: int, divisions: int) -> int:
    return comb(divisions + size - 1, size - 1)


@cache
def most_divisions(size: int, points: int) -> int:
    """Those of the finest lattice with no more than that many points, and 1 at least."""
    divisions = 1
    while size > 1 and lattice_size(size, divisions + 1) <= points:
        divisions += 1
    return divisions


def knot_shares(weights: Array, knots: int) -> Array:
    """What each of a lattice's `knots` points counts for in a linear blend at each row."""
    if knots == 1:
        return np.ones((len(weights), 1))
    size = weights.shape[1]
    divisions = most_divisions(size, knots)
    offsets = (np.clip(weights, 0, 1)[:, None] * divisions - lattice(size, divisions))[..., :-1]
    distance = np.maximum(np.abs(offsets).max(axis=-1), np.abs(offsets.sum(axis=-1)))
    return np.asarray(np.maximum(0, 1 - distance))


def from_square(first: Array, second: Array) -> Array:
    """Points spread evenly over the unit square, as rows of three weights spread as evenly."""
    rest = np.sqrt(first)
    return np.stack([1 - rest, rest * second, rest * (1 - second)], axis=1)


def towards_edges(weights: Array, margin: float) -> Array:
    """Weights below `margin` become 0, and the others stretch to fill the simplex."""
    kept = np.maximum(weights - margin, 0)
    return np.asarray(kept / kept.sum(axis=1, keepdims=True))

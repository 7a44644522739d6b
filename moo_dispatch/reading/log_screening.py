"""Finding the breaks in a log of moves, and the rows whose times can't be right."""

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.arrays import Array

SHORTEST_BREAK_S = 12 * 60
STRAY_S = 3 * 3600  # a few rows this far from all the others have the wrong date or hour
OUTLIER = 5  # times what nine moves in ten stay under


def resolution_s(course: Array) -> int:
    return 60 if (course[np.isfinite(course)] % 60 == 0).all() else 0


def find_breaks(course: Array) -> Array:
    """Rows of (start, end): spells in the midst of the work in which nothing at all is logged."""
    stamps = np.sort(course[np.isfinite(course)])
    gaps, few = np.diff(stamps), max(3, len(stamps) // 200)
    usual_s = float(np.mean(np.minimum(gaps, SHORTEST_BREAK_S))) if len(gaps) else 0.0
    at = np.flatnonzero(gaps > max(SHORTEST_BREAK_S, 8 * usual_s))
    at = at[(at >= few) & (at < len(gaps) - few)]
    return np.column_stack([stamps[at] + usual_s, stamps[at + 1]])


def without_breaks(seconds: Array, breaks: Array) -> Array:
    """The same moments, on a clock that stops for the breaks."""
    lost_s = np.append(0, np.cumsum(breaks[:, 1] - breaks[:, 0]))
    return np.asarray(seconds - lost_s[np.searchsorted(breaks[:, 1], seconds, "right")])


def out_of_order(course: Array) -> NDArray[np.bool_]:
    return np.asarray((np.fmax.accumulate(course, axis=1) > course).any(axis=1))


def strays(course: Array) -> NDArray[np.bool_]:
    moments = np.fmax.reduce(course, axis=1)
    order = np.argsort(moments)
    group = np.append(0, np.cumsum(np.diff(moments[order]) > STRAY_S))
    return np.asarray((np.bincount(group)[group] < min(5, len(order) / 20))[order.argsort()])


def overlong(course: Array, is_load: NDArray[np.bool_], resolution: int) -> Array:
    """For each move, the seconds of a stage that took far longer than in other moves, or 0."""
    found = np.zeros(len(course))
    for rows in (np.flatnonzero(is_load), np.flatnonzero(~is_load)):
        logged = np.flatnonzero(np.isfinite(course[rows]).sum(axis=0) > len(rows) / 2)
        for seconds in np.diff(course[rows][:, logged]).T:
            if np.isfinite(seconds).any():
                limit_s = max(OUTLIER * np.nanquantile(seconds, 0.9), 600) + resolution
                found[rows] = np.fmax(found[rows], np.where(seconds > limit_s, seconds, 0))
    return found

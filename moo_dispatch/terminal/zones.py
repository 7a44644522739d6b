"""Zones: the stretches of road between which prices weigh empty driving."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.terminal.layout import Layout

PER_QUAY_ROAD = 4  # on a quay, it matters which crane lies ahead of which
SMOOTHING = 0.08  # of the mean distance from quay to yard
FURTHEST = 30.0  # in smoothing lengths; single precision can't tell longer drives apart
VECTOR = 8


class Zones(NamedTuple):
    first: NDArray[np.int64]  # of each road, then one past the last
    per_m: NDArray[np.float64]  # of each road
    # exp(-gap / smoothing_m) as [0, from, to] and [1, to, from], padded to whole vectors
    nearness: NDArray[np.float32]
    smoothing_m: float

    def at(self, road: NDArray[np.integer], offset_m: NDArray[np.float64]) -> NDArray[np.int64]:
        return np.asarray(self.first[road] + (offset_m * self.per_m[road]).astype(np.int64))


@lru_cache(maxsize=256)
def plan_zones(layout: Layout) -> Zones:
    """Offsets along a road are left out of the gaps: they cost the same whoever drives."""
    counts = np.ones(len(layout.stops), np.int64)
    counts[layout.cranes.road] = PER_QUAY_ROAD
    road = np.repeat(np.arange(len(counts)), counts)
    zone = np.arange(len(road))
    smoothing_m = SMOOTHING * layout.gaps[np.ix_(layout.cranes.road, layout.blocks.road)].mean()
    nearness = np.exp(-np.minimum(layout.gaps[np.ix_(road, road)] / smoothing_m, FURTHEST))
    nearness[(road[:, None] == road) & (zone[:, None] < zone)] = 1
    nearness[zone, zone] = np.sqrt(nearness[zone, zone])  # as likely ahead as behind
    padding = [(0, 0), *[(0, -len(road) % VECTOR)] * 2]
    both = np.pad([nearness, nearness.T], padding, constant_values=1).astype(np.float32)
    per_m = counts / (np.array([stop.length_m for stop in layout.stops]) + 1e-6)
    return Zones(np.cumsum([0, *counts]), per_m, np.ascontiguousarray(both), float(smoothing_m))

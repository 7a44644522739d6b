"""The way that a truck drives, on a layout whose junctions are (x, y) pairs."""

from functools import cache

import numpy as np
from scipy.sparse.csgraph import dijkstra

from moo_dispatch.errors import InputError
from moo_dispatch.terminal.layout import Layout
from moo_dispatch.terminal.roads import road_graph

Spot = tuple[int, float]  # a road, and metres along it


class Routes:
    """Points are complex numbers, x + iy: far quicker than tiny arrays."""

    def __init__(self, layout: Layout) -> None:
        if not layout.can_be_drawn:
            raise InputError("the terminal can't be drawn without its junctions' positions")
        junctions, graph = road_graph([*layout.stops, *layout.links])
        self._points = [complex(x, y) for x, y in np.array(list(junctions), float).tolist()]
        self._roads = [(junctions[r.start], junctions[r.end], r.length_m) for r in layout.stops]
        ends = [end for _, end, _ in self._roads]
        self._before = dijkstra(graph, indices=ends, return_predecessors=True)[1]
        self._between = cache(self._corners)

    def point(self, road: int, metres: float) -> complex:
        start, end, length_m = self._roads[road]
        return self._points[start] + (self._points[end] - self._points[start]) * metres / length_m

    def _corners(self, from_road: int, to_road: int) -> list[complex]:
        backwards = [self._roads[to_road][0]]
        while backwards[-1] != self._roads[from_road][1]:
            backwards.append(self._before[from_road, backwards[-1]])
        points = np.array([self._points[junction] for junction in reversed(backwards)])
        legs, turns = np.diff(points), np.ones(len(points), bool)
        turns[1:-1] = (legs[1:] * legs[:-1].conj()).imag != 0
        return list(points[turns].tolist())

    def way(self, start: Spot, end: Spot) -> list[complex]:
        """Both ends, and the corners between them."""
        stays_on_road = start[0] == end[0] and start[1] <= end[1]
        corners = [] if stays_on_road else self._between(start[0], end[0])
        return [self.point(*start), *corners, self.point(*end)]

"""The way that a truck drives, on a layout whose junctions are (x, y) pairs."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import dijkstra

from moo_dispatch.terminal.layout import Layout
from moo_dispatch.terminal.roads import road_graph

Spot = tuple[int, float]  # a road, and metres along it


class Routes:
    def __init__(self, layout: Layout) -> None:
        junctions, graph = road_graph([*layout.stops, *layout.links])
        self._xy = np.array(list(junctions), float)
        self._ends = np.array([(junctions[r.start], junctions[r.end]) for r in layout.stops])
        self._lengths = np.array([road.length_m for road in layout.stops])
        self._before = dijkstra(graph, indices=self._ends[:, 1], return_predecessors=True)[1]
        self._between = cache(self._corners)

    def xy(
        self, road: NDArray[np.integer] | int, metres: NDArray[np.float64] | float
    ) -> NDArray[np.float64]:
        start, end = np.moveaxis(self._xy[self._ends[road]], -2, 0)
        return np.asarray(
            start + (end - start) * np.asarray(metres / self._lengths[road])[..., None]
        )

    def _corners(self, from_road: int, to_road: int) -> NDArray[np.float64]:
        backwards = [self._ends[to_road, 0]]
        while backwards[-1] != self._ends[from_road, 1]:
            backwards.append(self._before[from_road, backwards[-1]])
        points = self._xy[backwards[::-1]]
        (x_in, y_in), (x_out, y_out) = (np.diff(p, axis=0).T for p in (points[:-1], points[1:]))
        keep = np.ones(len(points), bool)
        keep[1:-1] = x_in * y_out != y_in * x_out
        return points[keep]

    def way(self, start: Spot, end: Spot) -> NDArray[np.float64]:
        """Both ends, and the corners between them."""
        stays_on_road = start[0] == end[0] and start[1] <= end[1]
        corners = [] if stays_on_road else self._between(start[0], end[0])
        return np.vstack([self.xy(*start), *corners, self.xy(*end)])

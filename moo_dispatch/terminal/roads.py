"""One-way roads, and distances between points on them."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra


class Road(NamedTuple):
    """A one-way segment between two junctions."""

    start: Hashable
    end: Hashable
    length_m: float


def road_graph(roads: Sequence[Road]) -> tuple[dict[Hashable, int], Any]:
    """A number for each junction, and the lengths between them as a sparse matrix."""
    junctions: dict[Hashable, int] = {}
    shortest: dict[tuple[int, int], float] = {}
    for road in roads:
        start = junctions.setdefault(road.start, len(junctions))
        end = junctions.setdefault(road.end, len(junctions))
        shortest[start, end] = min(road.length_m, shortest.get((start, end), np.inf))
    starts, ends = np.array(list(shortest)).T
    graph = csr_array((list(shortest.values()), (starts, ends)), shape=(len(junctions),) * 2)
    return junctions, graph


def gap_table(stops: Sequence[Road], links: Sequence[Road]) -> NDArray[np.float64]:
    """Metres from the start of each of `stops`, through its end, to the start of each other.

    Trucks only stop on `stops`, so the table leaves out the `links` that join them. Where
    there is no route, it is infinite.
    """
    junctions, graph = road_graph([*stops, *links])
    from_ends = dijkstra(graph, indices=[junctions[road.end] for road in stops])
    between = from_ends[:, [junctions[road.start] for road in stops]]
    return np.ascontiguousarray(between + np.array([[road.length_m] for road in stops]))


def distance_m(gaps: Any, from_road: Any, from_m: Any, to_road: Any, to_m: Any) -> Any:
    """Driving distance between two (road, offset) points.

    Written without branches, so that it serves whole arrays and the compiled loop alike.
    """
    leaves_road = (from_road != to_road) | (to_m < from_m)
    return gaps[from_road, to_road] * leaves_road + (to_m - from_m)


def gantry_m(gaps: Any, from_road: Any, from_m: Any, to_road: Any, to_m: Any) -> float:
    """How far a crane travels. It follows the roads, in whichever direction is shorter."""
    along_m: float = to_m - from_m
    if from_road == to_road:
        return abs(along_m)
    return float(min(gaps[from_road, to_road] + along_m, gaps[to_road, from_road] - along_m))

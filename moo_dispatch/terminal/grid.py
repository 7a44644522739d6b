"""The built-in layout: berths along a quay, and a grid of yard blocks behind it."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveFloat, PositiveInt

from moo_dispatch.errors import InputError
from moo_dispatch.settings import settings
from moo_dispatch.terminal.layout import Layout, Place, Places
from moo_dispatch.terminal.roads import Road

CRANES_PER_BERTH = 4
VESSEL_BAY_M = 13.0
YARD_BAY_M = 6.5
MARGIN_M = 15.0
MAX_BLOCKS = 2_000


class Junction(NamedTuple):
    """Metres east of the quay's west end, and inland of the quay."""

    x: float
    y: float


@settings
class Grid:
    """Berths run east and yard roads west. The other roads have a lane each way."""

    berth_m: PositiveFloat
    road_spacing_m: PositiveFloat
    depot_road_m: PositiveFloat
    apron_m: PositiveFloat = 50.0
    berths: PositiveInt = 7
    columns: PositiveInt = 11
    yard_roads: PositiveInt = 5


class GridMap(NamedTuple):
    """A grid's layout, with what generated work lists need to know about its geometry."""

    layout: Layout
    block_is_export: NDArray[np.bool_]
    along_quay_m: NDArray[np.float64]  # (cranes, blocks): how far east or west each block lies


def _road(start: Junction, end: Junction) -> Road:
    return Road(start, end, math.dist(start, end))


def _both_ways(junctions: list[Junction]) -> list[Road]:
    return [_road(*pair) for a, b in pairwise(junctions) for pair in ((a, b), (b, a))]


def _bays(name: str, index: int, road: Road, bay_m: float) -> Place:
    return Place(name, index, MARGIN_M, bay_m, int((road.length_m - 2 * MARGIN_M) / bay_m) + 1)


@lru_cache(maxsize=32)
def build_grid(grid: Grid, cranes: int, unused_blocks: int = 0) -> GridMap:
    """Put `cranes` on the middle berths. The terminal grows eastwards if they don't fit."""
    busy_berths = math.ceil(cranes / CRANES_PER_BERTH)
    berths = max(grid.berths, busy_berths)
    columns = round(grid.columns * berths / grid.berths)
    if 2 * columns * grid.yard_roads > 2 * MAX_BLOCKS:
        raise InputError(f"grid: it is limited to {2 * MAX_BLOCKS:,} blocks")
    # Whole metres keep every distance exact in floating point, so equal routes really tie.
    berth_x = np.linspace(0, berths * grid.berth_m, berths + 1).round().tolist()
    column_x = np.linspace(0, berths * grid.berth_m, columns + 1).round().tolist()
    row_y = [round(grid.apron_m + row * grid.road_spacing_m) for row in range(grid.yard_roads + 2)]

    stops = [_road(Junction(west, 0), Junction(east, 0)) for west, east in pairwise(berth_x)]
    vessels = [(berths - busy_berths) // 2 + crane // CRANES_PER_BERTH for crane in range(cranes)]
    quay = [
        _bays(f"QC{crane + 1}", berth, stops[berth], VESSEL_BAY_M)
        for crane, berth in enumerate(vessels)
    ]

    yard: list[Place] = []
    is_export, block_x = [], []
    for row, y in enumerate(row_y[1:-1]):
        for column, (west, east) in enumerate(pairwise(column_x)):
            stops.append(_road(Junction(east, y), Junction(west, y)))
            for _side in range(2):
                yard.append(_bays(str(len(yard) + 1), len(stops) - 1, stops[-1], YARD_BAY_M))
                is_export.append((row + column) % 2 == 0)
                block_x.append((west + east) / 2)
    used = len(yard) - unused_blocks

    gate = Junction(column_x[columns // 2], row_y[-1])
    depot = Junction(gate.x, gate.y + round(grid.depot_road_m))
    stops.append(_road(depot, gate))
    links = [_road(gate, depot)]
    links += _both_ways([Junction(x, row_y[0]) for x in sorted({*berth_x, *column_x})])
    links += _both_ways([Junction(x, row_y[-1]) for x in column_x])
    for x in berth_x:
        links += _both_ways([Junction(x, 0), Junction(x, row_y[0])])
    for x in column_x:
        links += _both_ways([Junction(x, y) for y in row_y])

    layout = Layout(stops, links, Places(quay), vessels, Places(yard[:used]), len(stops) - 1)
    vessel_x = (np.array(vessels) + 0.5) * grid.berth_m
    along_quay_m = np.abs(vessel_x[:, None] - np.array(block_x[:used]))
    return GridMap(layout, np.array(is_export[:used]), along_quay_m)

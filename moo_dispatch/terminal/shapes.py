"""Generated terminals of three shapes. In each, blocks come in pairs that share a road."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress, pairwise

import numpy as np

from moo_dispatch.errors import InputError
from moo_dispatch.terminal.grid import Grid, build_grid
from moo_dispatch.terminal.layout import Place
from moo_dispatch.terminal.own import End, Terminal
from moo_dispatch.terminal.roads import Road

Segment = tuple[End, End, float]


def _some_one_way(rng: np.random.Generator, links: Sequence[Road], share: float) -> list[Road]:
    """Close one direction of about `share` of a grid's streets."""
    ends = np.array([(road.start, road.end) for road in links], float)
    across = ends[:, 0, 0] == ends[:, 1, 0]
    streets = np.unique(np.where(across, ends[:, 0, 0], -1 - ends[:, 0, 1]), return_inverse=True)[1]
    closed = rng.choice([-1, 1], len(links)) * (rng.random(len(links)) < share)
    is_open = np.sign((ends[:, 1] - ends[:, 0]).sum(axis=1)) != closed[streets]
    return list(compress(links, is_open))


def street_grid(rng: np.random.Generator, cranes: int) -> Terminal:
    """A straight quay with a grid of blocks behind it, and perhaps one-way streets."""
    berths, berth_m = -(-cranes // 4) + int(rng.integers(2)), rng.uniform(250, 450)
    columns = max(2, round(berths * berth_m / rng.uniform(180, 320)))
    grid = Grid(berth_m, rng.uniform(45, 160), rng.uniform(30, 500), rng.uniform(30, 250))
    grid = replace(grid, berths=berths, columns=columns, yard_roads=int(rng.integers(3, 8)))
    layout, one_way = build_grid(grid, cranes).layout, rng.uniform(-0.5, 1.5)
    while True:
        terminal = Terminal.of(replace(layout, links=_some_one_way(rng, layout.links, one_way)))
        with suppress(InputError):  # some place is cut off
            terminal.layout.gaps  # noqa: B018
            return terminal
        one_way -= 0.1


def _road(start: complex, end: complex) -> Segment:
    return (start.real, start.imag), (end.real, end.imag), abs(end - start)


def _place(name: str, stops: Sequence[Segment], stop: int, bay_m: float) -> Place:
    return Place(name, stop, 15.0, bay_m, max(1, int((min(stops[stop][2], 330) - 30) / bay_m)))


def pier(rng: np.random.Generator, cranes: int) -> Terminal:
    """Berths round a pier's one-way ring road, with lanes of blocks that cut across it."""
    berths = -(-cranes // 3)
    corners = 2 * berths + 4
    radius_m = rng.uniform(280, 380) / (2 * np.sin(np.pi / corners))
    ring = (radius_m * np.exp(2j * np.pi * np.arange(corners + 1) / corners)).round().tolist()

    stops = [_road(*pair) for pair in pairwise(ring)]
    quay = [_place(f"QC{crane + 1}", stops, 1 + crane // 3 * 2, 13.0) for crane in range(cranes)]
    links, yard = [], list[Place]()
    for start in (corner for corner in range(corners) for _ in range(2)):
        first, last = (
            ring[start],
            ring[(start - int(rng.integers(1, min(4, corners // 2)))) % corners],
        )
        middle = (first + last) / 2 * rng.uniform(0.6, 0.9)
        stops.append(_road(first, middle))
        links.append(_road(middle, last))
        for _side in range(2):
            yard.append(_place(f"Y{len(yard) + 1}", stops, len(stops) - 1, 6.5))
    berth_names = tuple(f"berth {crane // 3 + 1}" for crane in range(cranes))
    return Terminal(tuple(stops), tuple(links), tuple(quay), berth_names, tuple(yard), 0)


def basin(rng: np.random.Generator, cranes: int) -> Terminal:
    """Berths along both sides of a dock. Yard lanes run inland from each side, at right angles."""
    per_berth, lanes = int(rng.integers(2, 6)), int(rng.integers(4, 8))
    berths, lane_m = -(-cranes // per_berth), round(rng.uniform(200, 320))
    spacing_m, apron_m = round(rng.uniform(300, 400) / lanes), round(rng.uniform(40, 150))
    shores = [1j * round(rng.uniform(100, 250)) * side for side in (1, -1)]
    stops, links, yard = [_road(-150, 0)], [_road(0, -150)], list[Place]()
    quay_roads = []
    for berth in range(berths):
        shore = shores[berth % 2]
        inland, west = shore / abs(shore), shore + berth // 2 * lanes * spacing_m
        front = [west + inland * apron_m + lane * spacing_m for lane in range(lanes + 1)]
        rear = [corner + inland * lane_m for corner in front]
        quay_roads.append(len(stops))
        stops.append(_road(west, west + lanes * spacing_m))
        streets = [*pairwise(front), *pairwise(rear), (front[-1], rear[-1]), (west, front[0])]
        streets += [(west + lanes * spacing_m, front[-1]), *[(0j, west)] * (berth < 2)]
        links += [_road(*ends) for a, b in streets for ends in ((a, b), (b, a))]
        for lane in range(lanes):
            stops.append(_road(*(front[lane], rear[lane])[:: 1 if lane % 3 else -1]))
            for _side in range(2):
                yard.append(_place(f"Y{len(yard) + 1}", stops, len(stops) - 1, 6.5))
    at = [crane // per_berth for crane in range(cranes)]
    quay = [_place(f"QC{n + 1}", stops, quay_roads[berth], 13.0) for n, berth in enumerate(at)]
    names = tuple(f"berth {berth + 1}" for berth in at)
    return Terminal(tuple(stops), tuple(links), tuple(quay), names, tuple(yard), 0)

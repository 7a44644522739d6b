"""Terminals of many shapes with uneven work lists, to train a general policy and to test it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress, pairwise

import numpy as np

from moo_dispatch.errors import InputError
from moo_dispatch.terminal.equipment import KMH, Equipment, Move, Speed
from moo_dispatch.terminal.grid import Grid, build_grid
from moo_dispatch.terminal.layout import Place
from moo_dispatch.terminal.model import SCENARIOS
from moo_dispatch.terminal.own import End, Terminal, WorkList
from moo_dispatch.terminal.roads import Road
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream, generators

UNSEEN_CRANES = (4, 6, 9, 12, 16, 22, 28, 36, 48, 60)


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _some_one_way(rng: np.random.Generator, links: Sequence[Road], share: float) -> list[Road]:
    """Close one direction of about `share` of a grid's streets."""
    ends = np.array([(road.start, road.end) for road in links], float)
    across = ends[:, 0, 0] == ends[:, 1, 0]
    streets = np.unique(np.where(across, ends[:, 0, 0], -1 - ends[:, 0, 1]), return_inverse=True)[1]
    closed = rng.choice([-1, 1], len(links)) * (rng.random(len(links)) < share)
    is_open = np.sign((ends[:, 1] - ends[:, 0]).sum(axis=1)) != closed[streets]
    return list(compress(links, is_open))


def _grid(rng: np.random.Generator, cranes: int) -> Terminal:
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


def _ring(rng: np.random.Generator, cranes: int) -> Terminal:
    """Berths round a pier's one-way ring road, with lanes of blocks that cut across it."""
    berths = -(-cranes // 3)
    corners = 2 * berths + 4
    radius_m = rng.uniform(280, 380) / (2 * np.sin(np.pi / corners))
    ring = (radius_m * np.exp(2j * np.pi * np.arange(corners + 1) / corners)).round().tolist()

    def road(start: complex, end: complex) -> tuple[End, End, float]:
        return (start.real, start.imag), (end.real, end.imag), abs(end - start)

    def place(name: str, stop: int, bay_m: float) -> Place:
        return Place(name, stop, 15.0, bay_m, int((min(stops[stop][2], 330) - 30) / bay_m))

    stops = [road(*pair) for pair in pairwise(ring)]
    quay = [place(f"QC{crane + 1}", 1 + crane // 3 * 2, 13.0) for crane in range(cranes)]
    links, yard = [], list[Place]()
    for start in (corner for corner in range(corners) for _ in range(2)):
        first, last = (
            ring[start],
            ring[(start - int(rng.integers(1, min(4, corners // 2)))) % corners],
        )
        middle = (first + last) / 2 * rng.uniform(0.6, 0.9)
        stops.append(road(first, middle))
        links.append(road(middle, last))
        yard.append(place(f"Y{len(yard) + 1}", len(stops) - 1, 6.5))
    berth_names = tuple(f"berth {crane // 3 + 1}" for crane in range(cranes))
    return Terminal(tuple(stops), tuple(links), tuple(quay), berth_names, tuple(yard), 0)


def uneven_work(rng: np.random.Generator, terminal: Terminal, tasks_per_crane: float) -> WorkList:
    """Lists differ in length, a few are empty, and many discharge first and then load."""
    layout, _, away_m = terminal.map
    lengths = rng.lognormal(0, rng.uniform(0.1, 0.7), len(layout.cranes))
    lengths[2:] *= rng.random(len(lengths) - 2) > 0.08
    lengths = np.ceil(lengths / lengths.mean() * tasks_per_crane).astype(int)
    reach_m, stay, each = _log_uniform(rng, 250, 2500), rng.uniform(0, 0.5), int(rng.integers(3, 9))
    rows: list[tuple[object, ...]] = []
    for crane, length in enumerate(lengths.tolist()):
        discharges = length * rng.choice([0, 1, rng.random()])
        rarity = rng.exponential(size=(2, len(layout.blocks))) * np.exp(away_m[crane] / reach_m)
        own, pick = np.argsort(rarity)[:, :each], 0
        bays = int(layout.cranes.bays[crane])
        first_bay = int(rng.integers(max(1, bays * 3 // 4)))
        for task in range(length):
            pick = pick if rng.random() < stay else int(rng.integers(own.shape[1]))
            is_load = bool(task >= discharges)
            block = int(own[int(is_load), pick])
            vessel_bay = 1 + first_bay + task * min(bays // 4, length // 10) // length
            block_bay = 1 + int(rng.integers(layout.blocks.bays[block]))
            row = (terminal.berths[crane], crane, block, is_load, vessel_bay, block_bay)
            rows.append((str(len(rows) + 1), *row))
    return WorkList(*zip(*rows, strict=True))


def _equipment(rng: np.random.Generator) -> Equipment:
    quay_s, yard_s, kmh = rng.uniform(65, 130), rng.uniform(30, 80), rng.uniform(22, 48)
    return Equipment(
        quay_move=Move(0, 0, 0.25 * quay_s, 0.75 * quay_s),
        yard_move=Move(0, 0, 0.25 * yard_s, 0.75 * yard_s),
        empty=Speed(0.9 * kmh * KMH, 1.1 * kmh * KMH),
        loaded=Speed(0.65 * kmh * KMH, 0.9 * kmh * KMH),
        gantry=Speed(*rng.uniform(0.8, 2) * np.array([0.5, 1.5])),
    )


def varied_scenario(stream: Stream, index: int, seed: int = 0) -> Scenario:
    """Training terminals are grids, some with one-way streets. The others are ring-shaped piers."""
    (rng,) = generators(stream, seed, [2**32 + index])  # apart from the instances' own numbers
    if stream == Stream.TRAINING:
        cranes = round(_log_uniform(rng, 3, 64))
        terminal, tasks_per_crane = _grid(rng, cranes), _log_uniform(rng, 20, 20 + 900 / cranes)
    else:
        cranes = UNSEEN_CRANES[index % len(UNSEEN_CRANES)]
        terminal, tasks_per_crane = _ring(rng, cranes), _log_uniform(rng, 25, 150)
    work, base = uneven_work(rng, terminal, tasks_per_crane), SCENARIOS["pareto"]
    return replace(
        base,
        name=f"{stream.name.lower()}-{index + 1}",
        trucks=round(len(set(work.crane)) * _log_uniform(rng, 2, 7)),
        cranes=cranes,
        tasks=len(work.ids),
        terminal=terminal,
        work=work,
        equipment=_equipment(rng),
        storage=replace(base.storage, relocations_per_load=rng.uniform(0.1, 0.7)),
    )

"""Finding a file's cranes and blocks in a terminal, or laying them out on a grid."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from natsort import natsorted

from moo_dispatch.errors import InputError
from moo_dispatch.reading.rows import identity
from moo_dispatch.reading.spelling import Spelling, from_stowage, refuse_slots, split_positions
from moo_dispatch.reading.tables import Table
from moo_dispatch.terminal.grid import CRANES_PER_BERTH, MAX_BLOCKS, build_grid
from moo_dispatch.terminal.layout import Place, Places
from moo_dispatch.terminal.own import Terminal, WorkList
from moo_dispatch.terminal.scenario import MAX_CRANES, Scenario

Integers = NDArray[np.int64]


class Moves(NamedTuple):
    """A file's rows, in its own order. Bays are 0 where it gives none."""

    table: Table
    cranes: list[str]
    blocks: list[str]
    vessels: list[str]  # empty names if it gives none
    is_load: NDArray[np.bool_]
    vessel_bay: Integers
    block_bay: Integers
    turn: NDArray[np.float64]  # a crane takes its tasks by this, and then in the file's order


def _distinct(names: Sequence[str]) -> list[str]:
    """Letter case doesn't tell places apart. The first spelling stands."""
    spellings = {identity(name): name for name in reversed(dict.fromkeys(names))}
    return [spellings[key] for key in natsorted(sorted(spellings))]


def _check_spellings(table: Table, kind: str, names: list[str]) -> None:
    """QC 1 beside QC1 would be a second crane."""
    first: dict[tuple[str, ...], str] = {}
    for name in dict.fromkeys(names):
        words = tuple(re.findall(r"\d+|[^\d\s._,;:-]+", identity(name)))
        if identity(other := first.setdefault(words, name)) != identity(name):
            reason = f"its {kind} {name[:40]!r} is {other[:40]!r} in other rows; spell them alike"
            raise table.refuse(names.index(name), reason)


def _numbered(names: list[str], pattern: str, most: int) -> list[int] | None:
    """Positions from 0, if the names are those that a grid gives its own places."""
    matches = [re.fullmatch(pattern, name, re.IGNORECASE | re.ASCII) for name in names]
    numbers = [int(match[1]) - 1 for match in matches if match]
    fits = len(set(numbers)) == len(names) and min(numbers) >= 0 and max(numbers) < most
    return numbers if fits else None


def _renamed(places: list[Place], names: dict[int, str], bays: Integers) -> list[Place]:
    """Bays are drawn closer together if the file numbers more of them than the grid has."""
    renamed = []
    for index, place in enumerate(places):
        count = max(place.bays, int(bays.max()))
        bay_m = place.bay_m * ((place.bays - 1) / (count - 1) if count > place.bays else 1)
        renamed.append(place._replace(name=names.get(index, place.name), bay_m=bay_m, bays=count))
    return renamed


def lay_out(scenario: Scenario, moves: Moves) -> Terminal:
    """Cranes QC1, QC2, ... and blocks 1, 2, ... stand where the grid has them.

    Other cranes go in order of name on the middle berths, and other blocks behind them.
    """
    _check_spellings(moves.table, "crane", moves.cranes)
    _check_spellings(moves.table, "block", moves.blocks)
    cranes, blocks = _distinct(moves.cranes), _distinct(moves.blocks)
    if len(cranes) > MAX_CRANES or len(blocks) > MAX_BLOCKS:
        raise InputError(
            f"it has {len(cranes):,} cranes and {len(blocks):,} blocks; the limits are "
            f"{MAX_CRANES} and {MAX_BLOCKS:,}"
        )
    at_quay = _numbered(cranes, r"QC(\d{1,4})", max(scenario.cranes, len(cranes)))
    count, grid = max(scenario.cranes if at_quay else 0, len(cranes)), scenario.grid
    at_quay = at_quay or list(range(len(cranes)))
    per_road = len(build_grid(grid, count).layout.blocks) // grid.yard_roads
    grid = replace(grid, yard_roads=max(grid.yard_roads, -(-len(blocks) // per_road)))
    layout, _, along_quay_m = build_grid(grid, count)
    nearest = np.argsort(along_quay_m[at_quay].mean(axis=0).round(), kind="stable")[: len(blocks)]
    in_yard = _numbered(blocks, r"(\d{1,6})", len(layout.blocks)) or sorted(nearest.tolist())
    quay = _renamed(layout.cranes.places, dict(zip(at_quay, cranes, strict=True)), moves.vessel_bay)
    yard = _renamed(layout.blocks.places, dict(zip(in_yard, blocks, strict=True)), moves.block_bay)
    used = tuple(yard[index] for index in in_yard)
    return replace(Terminal.of(layout), cranes=tuple(quay), blocks=used, laid_out=True)


def finder(places: Places) -> Callable[[str], int]:
    """A spreadsheet turns 007 into 7, so that will do if no other place could be meant."""
    exact = {identity(name): index for index, name in enumerate(places.names)}
    loose: dict[str, int] = {}
    for name, index in exact.items():
        loose[name.lstrip("0")] = -1 if name.lstrip("0") in loose else index
    return lambda name: exact.get(identity(name), loose.get(identity(name).lstrip("0"), -1))


def _locate(kind: str, names: list[str], bays: Integers, places: Places, table: Table) -> Integers:
    find = finder(places)
    known = {name: find(name) for name in dict.fromkeys(names)}
    indices = np.array([known[name] for name in names])
    for row in np.flatnonzero(indices < 0)[:1]:
        raise table.refuse(row, f"the scenario has no {kind} {names[row][:40]!r}")
    for row in np.flatnonzero(bays > places.bays[indices])[:1]:
        most = places.bays[indices[row]]
        hint = "; if these are stowage numbers, give --stowage-bays" if kind == "crane" else ""
        reason = f"{kind} {names[row]!r} has {most} bays, so no bay {bays[row]}{hint}"
        raise table.refuse(row, reason)
    return indices


def _respelt(moves: Moves, terminal: Terminal | None, spelling: Spelling) -> Moves:
    if spelling.stowage_bays:
        moves = moves._replace(vessel_bay=from_stowage(moves.vessel_bay))
    known = {identity(block.name) for block in terminal.blocks} if terminal else None
    if not spelling.positions or (known and known >= set(map(identity, moves.blocks))):
        refuse_slots(moves.table, moves.blocks, known)
        return moves
    blocks, bays = split_positions(moves.table, moves.blocks, spelling.positions)
    return moves._replace(blocks=blocks, block_bay=np.where(bays > 0, bays, moves.block_bay))


def _staying_put(crane: Integers, bays: Integers) -> Integers:
    """A task with no bay is where its crane's task before it was, or else its first known one."""
    for direction in (slice(None), slice(None, None, -1)):
        own, bays = crane[direction], bays[direction]
        last = np.maximum.accumulate(np.arange(len(bays)) * (bays > 0))
        bays = (bays[last] * (own[last] == own))[direction]
    return bays


def with_moves(scenario: Scenario, moves: Moves, spelling: Spelling) -> tuple[Scenario, Integers]:
    """The scenario with these tasks, and which of the file's rows each of its tasks is."""
    moves = _respelt(moves, scenario.terminal, spelling)
    _check_spellings(moves.table, "vessel", moves.vessels)
    terminal, table = scenario.terminal or lay_out(scenario, moves), moves.table
    layout = terminal.layout
    crane = _locate("crane", moves.cranes, moves.vessel_bay, layout.cranes, table)
    block = _locate("block", moves.blocks, moves.block_bay, layout.blocks, table)
    # With no bay, a crane stays put: on a grid in its own quarter of the berth, else midway.
    share = (crane % CRANES_PER_BERTH + 0.5) / CRANES_PER_BERTH if terminal.laid_out else 0.5
    resting = 1 + (layout.cranes.bays[crane] * share).astype(int)
    ids, vessels = table.columns.get("id", [""] * len(crane)), moves.vessels
    spelt = {identity(name): name for name in _distinct(vessels)}
    order = np.lexsort((moves.turn, crane))
    rows, cranes = order.tolist(), crane.tolist()
    vessel_bay = _staying_put(crane[order], moves.vessel_bay[order])
    work = WorkList(
        ids=tuple(ids[row] or f"row {table.lines[row]}" for row in rows),
        vessels=tuple(
            spelt[identity(vessels[row])] or terminal.berths[cranes[row]] for row in rows
        ),
        crane=crane[order].tolist(),
        block=block[order].tolist(),
        is_load=moves.is_load[order].tolist(),
        vessel_bay=np.where(vessel_bay > 0, vessel_bay, resting[order]).tolist(),
        block_bay=moves.block_bay[order].tolist(),
    )
    sizes = {"cranes": len(terminal.cranes), "tasks": len(rows)}
    return replace(scenario, terminal=terminal, work=work, **sizes), order  # type: ignore[arg-type]

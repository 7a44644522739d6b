"""Work lists from files: Table 3.1's columns, or an export's."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from natsort import natsort_keygen

from moo_dispatch.errors import InputError
from moo_dispatch.reading.calls import Facts, listed_facts
from moo_dispatch.reading.forms import WORK_LIST
from moo_dispatch.reading.places import Moves, finder, with_moves
from moo_dispatch.reading.rows import identity, naming
from moo_dispatch.reading.spelling import Spelling, read_bays, read_types, skip_kinds
from moo_dispatch.reading.tables import Table
from moo_dispatch.reading.written_numbers import is_number
from moo_dispatch.terminal.scenario import Scenario

_TWIN = {
    **dict.fromkeys(("y", "yes", "true", "1", "x", "t", "twin", "2"), True),
    **dict.fromkeys(("", "n", "no", "false", "0", "-", "f", "single"), False),
}


class Listed(NamedTuple):
    scenario: Scenario
    facts: Facts
    found: str  # in words, for the user to check


def _check_directions(table: Table, cranes: list[str], blocks: list[str]) -> None:
    """A row whose type doesn't fit its two ends would make a crane of a block."""
    as_crane, as_block = (Counter(map(identity, names)) for names in (cranes, blocks))
    for name in sorted(name for name in as_crane.keys() & as_block.keys() if not name.isdigit()):
        rarer = cranes if as_crane[name] < as_block[name] else blocks
        index = list(map(identity, rarer)).index(name)
        raise table.refuse(
            index,
            f"{rarer[index]!r} is a crane in some rows and a block in others; a LOAD goes from a "
            "block to a crane, and a DISCHARGE from a crane to a block",
        )


def _check_ids(table: Table) -> None:
    first: dict[str, int] = {}
    for index, name in enumerate(table.columns.get("id", [])):
        if name and first.setdefault(name, index) != index:
            raise table.refuse(index, f"its id {name!r} is also row {table.lines[first[name]]}'s")


def _types_from_ends(table: Table, scenario: Scenario) -> NDArray[np.bool_]:
    if not scenario.terminal:
        raise InputError(
            "no header row has the column 'type'; name yours with --columns type=HEADING, or give "
            "a --scenario that says which places are cranes"
        )
    find = finder(scenario.terminal.layout.cranes)
    starts, ends = ([find(n) >= 0 for n in table.text(end)] for end in ("source", "destination"))
    for index in np.flatnonzero(np.equal(starts, ends))[:1]:
        count = "both ends are cranes" if starts[index] else "neither end is a crane"
        raise table.refuse(index, f"it has no type, and {count} of the scenario")
    return np.array(ends)


def _places(table: Table, is_load: NDArray[np.bool_]) -> tuple[list[str], list[str]]:
    if "source" not in table.columns:
        return table.text("crane"), table.text("block")
    ends = np.array([table.text("source"), table.text("destination")], object)
    cranes, blocks = np.where(is_load, ends[::-1], ends).tolist()
    _check_directions(table, cranes, blocks)
    for field, other, names in (("crane", "block", cranes), ("block", "crane", blocks)):
        for index, cell in enumerate(table.columns.get(field, ())):
            if cell and identity(cell) != identity(names[index]):
                raise table.refuse(
                    index,
                    f"its {field} is {cell[:40]!r}, but by its source and destination "
                    f"{names[index][:40]!r}; name the right column with --columns {other}=HEADING",
                )
    return cranes, blocks


def _choose_columns(table: Table, spelling: Spelling) -> None:
    """A source and a destination may be seaports, so a crane and a block come first."""
    by_ends = {"source", "destination"} <= table.columns.keys()
    if by_ends and spelling.names("source") and not spelling.names("crane"):
        table.leave("crane", "block")
    elif not by_ends or table.has("crane", "block", "type"):
        table.leave("source", "destination")


def _turns(table: Table, cranes: list[str], vessels: list[str]) -> NDArray[np.float64]:
    """Where a crane's sequence starts again for each vessel, it works them in the file's order."""
    if not table.has("sequence"):
        return np.zeros(len(cranes))
    cells = table.text("sequence")
    if all(map(is_number, set(cells))):
        steps = table.numbers("sequence")
    else:
        key = natsort_keygen(identity)
        ranks = {each: rank for rank, each in enumerate(sorted(set(map(key, cells))))}
        steps = np.array([ranks[key(cell)] for cell in cells], float)
    lists = [(identity(c), identity(v)) for c, v in zip(cranes, vessels, strict=True)]
    rows: dict[tuple[str, str, float], int] = {}
    for index, (own, step) in enumerate(zip(lists, steps.tolist(), strict=True)):
        if (first := rows.setdefault((*own, step), index)) != index:
            reason = f"is also row {table.lines[first]}'s, on the same crane and vessel"
            raise table.refuse(index, f"its sequence {cells[index][:40]!r} {reason}")
    uses = Counter((crane, step) for crane, _, step in rows)
    restarting = {crane for (crane, _), count in uses.items() if count > 1}
    place = {own: at * (own[0] in restarting) for at, own in enumerate(dict.fromkeys(lists))}
    return np.lexsort((steps, np.array([place[own] for own in lists]))).argsort().astype(float)


def _moves(table: Table, scenario: Scenario, spelling: Spelling) -> Moves:
    _choose_columns(table, spelling)
    typed = "type" in table.columns
    is_load = read_types(table, spelling) if typed else _types_from_ends(table, scenario)
    cranes, blocks = _places(table, is_load)
    _check_ids(table)
    bays = np.array([read_bays(table, "source_bay"), read_bays(table, "destination_bay")])
    named = np.array([read_bays(table, "vessel_bay"), read_bays(table, "block_bay")])
    vessel_bay, block_bay = np.where(named > 0, named, np.where(is_load, bays[::-1], bays))
    vessels = table.text("vessel") if table.has("vessel") else [""] * len(cranes)
    turn = _turns(table, cranes, vessels)
    return Moves(table, cranes, blocks, vessels, is_load, vessel_bay, block_bay, turn)


def _twins(table: Table) -> NDArray[np.bool_]:
    cells = table.columns.get("twin", [""] * len(table.lines))
    meanings = _TWIN | ({"1": False} if "2" in cells else {})  # then it counts containers
    for cell in (cell for cell in dict.fromkeys(cells) if identity(cell) not in meanings):
        raise table.refuse_cell("twin", cell, "is neither Y nor N")
    return np.array([meanings[identity(cell)] for cell in cells])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def describe(
    path: Path, scenario: Scenario, table: Table, skipped: Counter[str], vessels: bool = True
) -> str:
    work = scenario.work
    assert work
    counts = {"crane": work.crane, "block": work.block, "vessel": work.vessels}
    parts = [counted(len(set(values)), noun) for noun, values in counts.items()][: 2 + vessels]
    twins = f" ({sum(work.is_twin):,} with two containers)" if work.is_twin else ""
    found = f"Read {path.name}: {counted(scenario.tasks, 'task')}{twins}, {', '.join(parts)}."
    if skipped:
        found += f" Rows skipped: {', '.join(f'{n:,} {kind!r}' for kind, n in skipped.items())}."
    if table.unused:
        found += f" Columns not used: {', '.join(map(repr, table.unused))[:400]}."
    return found


def with_work_list(scenario: Scenario, path: Path, spelling: Spelling = Spelling()) -> Listed:
    """`scenario`, with the file's tasks in place of generated ones."""
    with naming(path):
        table = spelling.read(path, WORK_LIST)
        skipped = skip_kinds(table, spelling.skip_codes)
        scenario, order = with_moves(scenario, _moves(table, scenario, spelling), spelling)
        assert scenario.work
        vessels = [scenario.work.vessels[task] for task in order.argsort().tolist()]
        facts, is_twin = listed_facts(table, vessels), _twins(table)[order]
    if is_twin.any():
        scenario = replace(scenario, work=replace(scenario.work, is_twin=is_twin.tolist()))
    if not table.has("arrival") and not table.has("deadline"):
        table.leave("berth")
    return Listed(scenario, facts, describe(path, scenario, table, skipped))

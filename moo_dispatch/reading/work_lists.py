"""Work lists from files: Table 3.1's columns, or an export's."""

from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.errors import InputError
from moo_dispatch.reading.places import Moves, with_moves
from moo_dispatch.reading.rows import identity, naming
from moo_dispatch.reading.tables import Form, Table, read_table
from moo_dispatch.settings import settings
from moo_dispatch.terminal.scenario import Scenario

MAX_BAY = 999
PLACE_FIELDS = {
    "id": ("task", "task id"),
    "type": ("task type", "move type"),
    "crane": ("qc", "quay crane"),
    "block": ("yard block",),
    "vessel": ("ship",),
    "vessel_bay": ("ship bay",),
    "block_bay": ("yard bay",),
}
_ENDS = ("source", "destination", "source_bay", "destination_bay")
_FORM = Form(
    PLACE_FIELDS | dict.fromkeys(_ENDS, ()) | {"sequence": ("seq",)},
    [("source", "destination", "type"), ("crane", "block", "type")],
)
_LOAD, _DISCHARGE = ("load", "loading", "l"), ("discharge", "discharging", "unload", "dsch", "d")


@settings
class Spelling:
    """How an export names its columns and its two types of move."""

    columns: dict[str, str] | None = None  # a field, and its heading
    load_codes: tuple[str, ...] = ()
    discharge_codes: tuple[str, ...] = ()


def read_types(table: Table, spelling: Spelling) -> NDArray[np.bool_]:
    own = [
        {identity(code) for code in each}
        for each in (spelling.load_codes, spelling.discharge_codes)
    ]
    for code in own[0] & own[1]:
        raise InputError(f"the code {code!r} can't mean both LOAD and DISCHARGE")
    codes: dict[str, bool] = {}
    for words, loads in ((_LOAD, True), (_DISCHARGE, False), (own[0], True), (own[1], False)):
        codes |= dict.fromkeys(words, loads)
    cells = table.text("type")
    types = [codes.get(identity(cell)) for cell in cells]
    if None in types:
        index = types.index(None)
        raise table.refuse(
            index,
            f"its type {cells[index][:40]!r} is neither LOAD nor DISCHARGE; name your own codes "
            "with --load-codes and --discharge-codes",
        )
    return np.array(types)


def read_bays(table: Table, field: str) -> NDArray[np.int64]:
    """0 where none is given."""
    bays = table.numbers(field)
    for index in np.flatnonzero((bays % 1 > 0) | (bays < 1) | (bays > MAX_BAY))[:1]:
        reason = f"must be a whole number from 1 to {MAX_BAY}, not {bays[index]:g}"
        raise table.refuse(index, f"its {field.replace('_', ' ')} {reason}")
    return np.nan_to_num(bays).astype(np.int64)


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


def _moves(table: Table, spelling: Spelling) -> Moves:
    is_load = read_types(table, spelling)
    if {"source", "destination"} <= table.columns.keys():
        ends = np.array([table.text("source"), table.text("destination")], object)
        cranes, blocks = np.where(is_load, ends[::-1], ends).tolist()
        _check_directions(table, cranes, blocks)
    else:
        cranes, blocks = table.text("crane"), table.text("block")
    _check_ids(table)
    bays = np.array([read_bays(table, "source_bay"), read_bays(table, "destination_bay")])
    named = np.array([read_bays(table, "vessel_bay"), read_bays(table, "block_bay")])
    vessel_bay, block_bay = np.where(named > 0, named, np.where(is_load, bays[::-1], bays))
    if "sequence" in table.columns:
        table.text("sequence")
    turn = np.nan_to_num(table.numbers("sequence"))
    return Moves(table, cranes, blocks, is_load, vessel_bay, block_bay, turn)


def with_work_list(scenario: Scenario, path: Path, spelling: Spelling = Spelling()) -> Scenario:
    """`scenario`, with the file's tasks in place of generated ones."""
    with naming(path):
        table = read_table(path, _FORM, spelling.columns or {})
        return with_moves(scenario, _moves(table, spelling))[0]

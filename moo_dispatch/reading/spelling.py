"""How a terminal's exports name their columns, kinds of move, yard positions and bays."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.errors import InputError
from moo_dispatch.reading.rows import identity, plain
from moo_dispatch.reading.tables import Form, Table, read_table, spoken
from moo_dispatch.settings import settings

MAX_BAY = 999
_LOAD = ("load", "loading", "loaded", "l")
_DISCHARGE = ("discharge", "discharging", "discharged", "unload", "dsch", "disch", "d")
_POSITION_PART = re.compile(r"(block|bay)(\d?)|(\*)|(.)", re.IGNORECASE | re.DOTALL)
_SLOT = re.compile(r"([^\W_]+)([-./ ])\d{1,3}((?:[-./ ][^\W_]{1,3})*)")


@settings
class Spelling:
    columns: dict[str, str] | None = None  # a field, and its heading
    load_codes: tuple[str, ...] = ()
    discharge_codes: tuple[str, ...] = ()
    skip_codes: tuple[str, ...] = ()
    positions: str | None = None  # how a yard position holds its block and bay
    stowage_bays: bool = False
    usual_columns: dict[str, str] | None = None  # a scenario's: not every file need have them all

    def over(self, usual: Spelling) -> Spelling:
        """This, with a scenario file's spelling wherever it says nothing."""
        names = self.__dataclass_fields__.keys() - {"columns"}
        merged: Any = {name: getattr(self, name) or getattr(usual, name) for name in names}
        return replace(self, **merged | {"usual_columns": usual.columns})

    def read(self, path: Path, form: Form) -> Table:
        return read_table(path, form, self.columns, self.usual_columns)

    def names(self, field: str) -> bool:
        return field in map(plain, self.columns or self.usual_columns or {})

    @property
    def loads(self) -> dict[str, bool]:
        """Whether each code means LOAD."""
        own = [set(map(identity, each)) for each in (self.load_codes, self.discharge_codes)]
        for code in own[0] & own[1]:
            raise InputError(f"the code {code!r} can't mean both LOAD and DISCHARGE")
        meanings = ((_LOAD, True), (_DISCHARGE, False), (own[0], True), (own[1], False))
        return {code: loads for codes, loads in meanings for code in codes}


def skip_kinds(table: Table, codes: tuple[str, ...]) -> Counter[str]:
    """Takes the rows of these types out of the table, and counts them."""
    skipped, cells = set(map(identity, codes)), table.columns.get("type", [])
    counts = Counter(cell for cell in cells if identity(cell) in skipped)
    if counts:
        table.keep(cell not in counts for cell in cells)
    if not table.lines:
        raise InputError("it has no LOAD or DISCHARGE")
    return counts


def read_types(table: Table, spelling: Spelling) -> NDArray[np.bool_]:
    loads, cells = spelling.loads, table.text("type")
    unknown = [cell for cell in dict.fromkeys(cells) if identity(cell) not in loads]
    if unknown:
        raise table.refuse_cell(
            "type",
            unknown[0],
            "is neither LOAD nor DISCHARGE; name your own codes with --load-codes and "
            f"--discharge-codes, or skip such rows with --skip-codes {','.join(unknown[:6])!r}",
        )
    return np.array([loads[identity(cell)] for cell in cells])


def read_bays(table: Table, field: str) -> NDArray[np.int64]:
    """0 where none is given."""
    bays = table.numbers(field)
    for index in np.flatnonzero((bays % 1 > 0) | (bays < 1) | (bays > MAX_BAY))[:1]:
        reason = f"must be a whole number from 1 to {MAX_BAY}, not {bays[index]:g}"
        raise table.refuse(index, f"its {spoken(field)} {reason}")
    return np.nan_to_num(bays).astype(np.int64)


def from_stowage(bays: NDArray[np.int64]) -> NDArray[np.int64]:
    """Bays 01 and 03 hold a 20-foot container each, or as 02 one of 40 feet.

    >>> from_stowage(np.array([0, 1, 2, 3, 5, 42])).tolist()
    [0, 1, 1, 1, 2, 11]
    """
    return (bays + 3) // 4


def position_pattern(positions: str) -> re.Pattern[str]:
    def part(match: re.Match[str]) -> str:
        word, width = (match[1] or "").lower(), match[2]
        if word:
            many = f"{{{width}}}" if width else "+?" if word == "block" else "{1,3}"
            return rf"(?P<{word}>{'.' if word == 'block' else '[0-9]'}{many})"
        return ".*?" if match[3] else re.escape(match[4])

    words = positions.lower()
    if words.count("block") != 1 or words.count("bay") > 1 or words.count("*") > 3:
        raise InputError(f"--positions looks like block-bay or block2bay2, not {positions!r}")
    end = "$" if words.endswith("block") else ""
    return re.compile(_POSITION_PART.sub(part, positions) + end, re.IGNORECASE)


def split_positions(
    table: Table, cells: list[str], positions: str
) -> tuple[list[str], NDArray[np.int64]]:
    """Blocks and bays. Whatever follows them, such as a row and a tier, makes no difference."""
    pattern, parts = position_pattern(positions), {}
    for cell in dict.fromkeys(cells):
        if not (match := pattern.match(cell)):
            reason = f"its yard position {cell[:40]!r} isn't written as {positions}"
            raise table.refuse(cells.index(cell), reason)
        parts[cell] = match["block"], int(match.groupdict().get("bay", 0))
    return [parts[cell][0] for cell in cells], np.array([parts[cell][1] for cell in cells])


def refuse_slots(table: Table, cells: list[str], blocks: set[str] | None) -> None:
    """A block for each slot would give each container a yard crane of its own.

    `blocks` are a described terminal's.
    """
    names = [cell for cell in dict.fromkeys(cells) if identity(cell) not in (blocks or ())]
    slots = [match for name in names if (match := _SLOT.fullmatch(name))]
    if blocks:
        slots = [slot for slot in slots if identity(slot[1]) in blocks]
    elif len(slots) <= 2 * len({slot[1] for slot in slots}) or len(slots) < len(cells) / 5:
        slots = [slot for slot in slots if slot[3]]  # may well be blocks
    else:
        slots = [slot for slot in slots if slot[3] or not slot[1].isalpha()]
    run_together = not blocks and len(names) > max(30, len(cells) / 2) and min(map(len, names)) > 4
    if slots or run_together:
        name, how = (slots[0][0], f"block{slots[0][2]}bay") if slots else (names[0], "block2bay2")
        raise table.refuse(
            cells.index(name),
            f"{name[:40]!r} looks like a yard position; read such with --positions {how!r}"
            + ("" if blocks else ", or as blocks' names with --positions block"),
        )

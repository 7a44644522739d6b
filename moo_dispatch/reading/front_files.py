"""Reading fronts from CSV files, as people and spreadsheets save them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from moo_dispatch.errors import InputError
from moo_dispatch.metrics.fronts import OBJECTIVES, Points, as_points
from moo_dispatch.reading.rows import Row, csv_rows, naming, plain, read_text
from moo_dispatch.reading.written_numbers import UnreadableNumberError, is_number, read_numbers

MAX_BYTES = 64 * 2**20
_GROUPS = ("solver", "trucks", "seed")
_MISSING = re.compile(r"[+-]?(nan|inf|infinity|n/?a|null|none|#.*|)", re.IGNORECASE)
_SAMPLE_CHARACTERS = 20_000


class Front(NamedTuple):
    name: str
    columns: tuple[str, ...]
    points: Points


def _number_count(row: Row) -> int:
    return sum(map(is_number, row.cells))


def read_fronts(paths: Sequence[Path], columns: Sequence[str] = ()) -> list[Front]:
    """One front per file, or per solver, fleet and seed of a `fronts.csv`, in one column order."""
    fronts: list[Front] = []
    for path in paths:
        with naming(path):
            for front in _read(path, [plain(name) for name in columns]):
                fronts.append(_aligned(front, fronts[0]) if fronts else front)
    return fronts


def _delimiter(sample: str) -> str:
    """The first mark that splits rows into numbers. A comma is last, as it can be part of one."""
    splits = (
        mark for mark in ";\t|" if any(_number_count(row) >= 2 for row in csv_rows(sample, mark))
    )
    return next(splits, ",")


def _split_header(rows: list[Row]) -> tuple[Row, list[Row]]:
    """The header is the last row of words before the numbers; any title above it is skipped."""
    first = next((index for index, row in enumerate(rows) if _number_count(row) >= 2), None)
    if first is None:
        raise InputError("no row holds two or more numbers")
    wide = [index for index in range(first) if rows[index].filled >= max(2, rows[first].filled - 1)]
    if not wide:
        raise InputError(f"line {rows[first].line} needs a header above it, naming the objectives")
    at = wide[-1]
    # Wide rows that touch are a header and then bad data, which must be reported rather than lost.
    while at > 0 and at - 1 in wide and rows[at - 1].line == rows[at].line - 1:
        at -= 1
    if _number_count(rows[at]):
        raise InputError(f"line {rows[at].line} is neither a header nor a row of numbers")
    return rows[at], rows[at + 1 :]


def _read(path: Path, wanted: Sequence[str]) -> list[Front]:
    text = read_text(path, MAX_BYTES)
    header, rows = _split_header(list(csv_rows(text, _delimiter(text[:_SAMPLE_CHARACTERS]))))
    names = [plain(cell) for cell in header.cells]
    for row in rows:
        if any(row.cells[len(names) :]):
            raise InputError(f"line {row.line} has more values than the header has names")
        row.cells.extend([""] * (len(names) - len(row.cells)))
    wanted = wanted or _objective_columns(names, rows)
    for name in wanted:
        if names.count(name) != 1:
            raise InputError(f"line {header.line} needs exactly one column named {name!r}")
    points = _numbers(rows, {name: names.index(name) for name in wanted})

    labels = [(name, names.index(name)) for name in _GROUPS if name in names and name not in wanted]
    groups: dict[str, list[int]] = {}
    for index, row in enumerate(rows):
        label = "".join(f" {name}={row.cells[column]}" for name, column in labels)
        groups.setdefault(f"{path}{label}", []).append(index)
    return [Front(name, tuple(wanted), points[members]) for name, members in groups.items()]


def _is_words(cells: list[str]) -> bool:
    """A column of labels or remarks, as opposed to an objective with bad values."""
    like_numbers = any(re.match(r"\W*\d", cell) for cell in cells)
    return not like_numbers and not all(map(_MISSING.fullmatch, cells))


def _objective_columns(names: list[str], rows: list[Row]) -> Sequence[str]:
    if set(OBJECTIVES) <= set(names):
        return OBJECTIVES
    return [
        name
        for column, name in enumerate(names)
        if name and name not in _GROUPS and not _is_words([row.cells[column] for row in rows])
    ]


def _numbers(rows: list[Row], columns: dict[str, int]) -> Points:
    cells = [row.cells[column] for row in rows for column in columns.values()]
    try:
        return as_points(np.reshape(read_numbers(cells), (len(rows), len(columns))))
    except UnreadableNumberError as error:
        row, column = divmod(error.index, len(columns))
        place = f"line {rows[row].line}, column {list(columns)[column]!r}"
        raise InputError(f"{place}: {cells[error.index][:40]!r} {error}") from error


def _aligned(front: Front, first: Front) -> Front:
    if set(front.columns) == set(first.columns):
        order = [front.columns.index(name) for name in first.columns]
        return Front(front.name, first.columns, front.points[:, order])
    if len(front.columns) != len(first.columns):
        raise InputError(
            f"it has {len(front.columns)} objectives, and {first.name} has {len(first.columns)}"
        )
    return front

"""Reading fronts from CSV files, as people and spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.metrics.fronts import Points

MAX_BYTES = 64 * 2**20
OBJECTIVES = ("idle_min_per_qc", "empty_m_per_task")
_GROUPS = ("solver", "trucks", "seed")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_SAMPLE_CHARACTERS = 20_000


class Front(NamedTuple):
    name: str
    columns: tuple[str, ...]
    points: Points


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def numbers(self) -> int:
        return sum(bool(_NUMBER.fullmatch(cell)) for cell in self.cells)

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def read_fronts(paths: Sequence[Path], columns: Sequence[str] = ()) -> list[Front]:
    """One front per file, or per solver, fleet and seed of a `fronts.csv`, in one column order."""
    fronts: list[Front] = []
    for path in paths:
        try:
            for front in _read(path, [_plain(name) for name in columns]):
                fronts.append(_aligned(front, fronts[0]) if fronts else front)
        except UnicodeDecodeError as error:
            raise InputError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from error
        except (OSError, InputError, csv.Error) as error:
            raise InputError(f"{path}: {one_line(error)}") from error
    return fronts


def _plain(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def _rows(text: str, delimiter: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = (_Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [row for row in rows if row.filled]


def _split_header(rows: list[_Row]) -> tuple[_Row, list[_Row]]:
    """The header is the last row of words before the numbers; any title above it is skipped."""
    first = next((index for index, row in enumerate(rows) if row.numbers >= 2), None)
    if first is None:
        raise InputError("no row holds two or more numbers")
    wide = [index for index in range(first) if rows[index].filled >= max(2, rows[first].filled - 1)]
    if not wide:
        raise InputError(f"line {rows[first].line} needs a header above it, naming the objectives")
    at = wide[-1]
    # Wide rows that touch are a header and then bad data, which must be reported rather than lost.
    while at > 0 and at - 1 in wide and rows[at - 1].line == rows[at].line - 1:
        at -= 1
    if rows[at].numbers:
        raise InputError(f"line {rows[at].line} is neither a header nor a row of numbers")
    return rows[at], rows[at + 1 :]


def _read(path: Path, wanted: Sequence[str]) -> list[Front]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"larger than {MAX_BYTES >> 20} MB")
    text = path.read_text(encoding="utf-8-sig")
    sample = text[:_SAMPLE_CHARACTERS]
    delimiter = max(";\t|,", key=lambda mark: sum(row.numbers >= 2 for row in _rows(sample, mark)))
    header, rows = _split_header(_rows(text, delimiter))
    names = [_plain(cell) for cell in header.cells]
    if not wanted:
        wanted = OBJECTIVES if set(OBJECTIVES) <= set(names) else [name for name in names if name]
    for name in wanted:
        if names.count(name) != 1:
            raise InputError(f"line {header.line} needs exactly one column named {name!r}")
    for row in rows:
        if any(row.cells[len(names) :]):
            raise InputError(f"line {row.line} has more values than the header has names")
        row.cells.extend([""] * (len(names) - len(row.cells)))
    points = _numbers(rows, {name: names.index(name) for name in wanted})

    labels = [(name, names.index(name)) for name in _GROUPS if name in names and name not in wanted]
    groups: dict[str, list[int]] = {}
    for index, row in enumerate(rows):
        label = "".join(f" {name}={row.cells[column]}" for name, column in labels)
        groups.setdefault(f"{path}{label}", []).append(index)
    return [Front(name, tuple(wanted), points[members]) for name, members in groups.items()]


def _numbers(rows: list[_Row], columns: dict[str, int]) -> Points:
    cells = [row.cells[column] for row in rows for column in columns.values()]
    decimal_comma = not any("." in cell for cell in cells) and any(
        "," in cell and not _MAYBE_THOUSANDS.fullmatch(cell) for cell in cells
    )
    values = []
    for row in rows:
        for name, column in columns.items():
            cell = row.cells[column]
            place = f"line {row.line}, column {name!r}: {cell[:40]!r}"
            if "," in cell and not decimal_comma:
                raise InputError(f"{place} is ambiguous; use a decimal point and no separators")
            value = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.nan
            if not math.isfinite(value):
                raise InputError(f"{place} is not a finite number (--columns picks the objectives)")
            values.append(value)
    return np.reshape(values, (len(rows), len(columns)))


def _aligned(front: Front, first: Front) -> Front:
    if set(front.columns) == set(first.columns):
        order = [front.columns.index(name) for name in first.columns]
        return Front(front.name, first.columns, front.points[:, order])
    if len(front.columns) != len(first.columns):
        raise InputError(
            f"it has {len(front.columns)} objectives, and {first.name} has {len(first.columns)}"
        )
    return front

"""Reading fronts from CSV files and workbooks, as people and spreadsheets save them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from moo_dispatch.errors import InputError
from moo_dispatch.metrics.fronts import Points, as_points
from moo_dispatch.reading import workbooks
from moo_dispatch.reading.rows import Row, csv_rows, identity, naming, plain, read_text
from moo_dispatch.reading.written_numbers import UnreadableCellError, is_number, read_numbers

MAX_BYTES = 64 * 2**20
_GROUPS = ("solver", "trucks", "seed")
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|avg|median):?", re.IGNORECASE)
_USUAL = ("idle_min_per_qc", "empty_m_per_task")
_MISSING = re.compile(r"[+-]?(nan|inf|infinity|n/?a|null|none|#.*|)", re.IGNORECASE)
_SAMPLE_CHARACTERS = 20_000
_SETTING = re.compile(r"(.*_)?(weight|preference|ci95)(_.*)?|policy|features|unnamed:_\d+")
_COUNTER = re.compile(
    r"(.*_)?(id|no\.?|nr|number|index)|#|run|row|point|solution|rank|trial|episode|generation|iteration"
)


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


def _rows(path: Path) -> list[Row]:
    if path.suffix.lower() not in workbooks.SUFFIXES:
        text = read_text(path, MAX_BYTES)
        rows = list(csv_rows(text, _delimiter(text[:_SAMPLE_CHARACTERS])))
        width = max((len(row.cells) for row in rows if not row.widths), default=2)
        for row in rows:
            row.check_quotes(width)
        return rows
    sheets = {name: list(rows) for name, rows in workbooks.workbook_rows(path)}
    filled = [name for name, rows in sheets.items() if any(_number_count(r) >= 2 for r in rows)]
    if len(filled) > 1:
        raise InputError(f"the sheets {', '.join(filled)} all hold numbers; hide all but one")
    return sheets[filled[0]] if filled else []


def _read(path: Path, wanted: Sequence[str]) -> list[Front]:
    header, rows = _split_header(_rows(path))
    rows = [row for row in rows if row.cells != header.cells]  # files that were joined
    names = [plain(cell) for cell in header.cells]
    for row in rows:
        if _SUMMARY.fullmatch(first := next(filter(None, row.cells))):
            raise InputError(f"line {row.line} is no point, but a {first!r}; remove it")
        if any(row.cells[len(names) :]):
            raise InputError(f"line {row.line} has more values than the header has names")
        row.cells.extend([""] * (len(names) - len(row.cells)))
    wanted = wanted or _objective_columns(names, rows)
    for name in wanted:
        if names.count(name) != 1:
            raise InputError(f"line {header.line} needs exactly one column named {name!r}")
    points = _numbers(rows, {name: names.index(name) for name in wanted})

    labels = [(name, names.index(name)) for name in _GROUPS if name in names and name not in wanted]
    for name, column in labels:
        blank = [row.line for row in rows if not row.cells[column]]
        if 0 < len(blank) < len(rows):
            raise InputError(f"line {blank[0]}: its {name} is empty, so its front is unknown")
    groups: dict[str, list[int]] = {}
    spellings: dict[str, str] = {}
    for index, row in enumerate(rows):
        label = "".join(f" {name}={row.cells[column]}" for name, column in labels)
        label = spellings.setdefault(identity(label), label)
        groups.setdefault(f"{path}{label}", []).append(index)
    return [Front(name, tuple(wanted), points[members]) for name, members in groups.items()]


def _is_words(cells: list[str]) -> bool:
    """A column of labels or remarks, as opposed to an objective with bad values."""
    like_numbers = any(re.match(r"\W*\d", cell) for cell in cells)
    return not like_numbers and not all(map(_MISSING.fullmatch, cells))


def _objective_columns(names: list[str], rows: list[Row]) -> Sequence[str]:
    """Those that have intervals, as in our own files, or else all that hold numbers."""
    cells = {name: [row.cells[column] for row in rows] for column, name in enumerate(names) if name}
    numeric = [
        name
        for name in cells
        if name not in _GROUPS and not _SETTING.fullmatch(name) and not _is_words(cells[name])
    ]
    if len(measured := [name for name in numeric if f"{name}_ci95" in cells]) > 1:
        return measured
    counts = [list(map(str, range(first, first + len(rows)))) for first in (0, 1)]
    doubtful = [
        name
        for name in numeric
        if _COUNTER.fullmatch(name)
        or (len(numeric) > 2 and len(rows) > 2 and cells[name] in counts)
        or (name not in _USUAL and set(_USUAL) <= set(numeric))
    ]
    if doubtful:
        rest = ",".join(name for name in numeric if name not in doubtful)
        raise InputError(
            f"is the column {doubtful[0]!r} an objective? Choose with --columns, such as "
            f"--columns {rest or ','.join(numeric)}"
        )
    if len(numeric) < 2 and len(cells) == sum(map(bool, names)):
        raise InputError("it has no two columns of objectives; name them with --columns")
    return numeric


def _numbers(rows: list[Row], columns: dict[str, int]) -> Points:
    cells = [row.cells[column] for row in rows for column in columns.values()]
    try:
        return as_points(np.reshape(read_numbers(cells), (len(rows), len(columns))))
    except UnreadableCellError as error:
        row, column = divmod(error.index, len(columns))
        place = f"line {rows[row].line}, column {list(columns)[column]!r}"
        raise InputError(f"{place}: {cells[error.index][:40]!r} {error}") from error


def _alike(name: str, other: str) -> bool:
    """
    >>> _alike("empty_distance", "dist_m"), _alike("idle_min", "makespan_min")
    (True, False)
    """
    words, others = (
        set(re.findall(r"[^\W_]{4,}", each)) - {"mean", "total"} for each in (name, other)
    )
    return name == other or any(a.startswith(b) or b.startswith(a) for a in words for b in others)


def _aligned(front: Front, first: Front) -> Front:
    """Columns are matched by name. Any others go by position, unless their sizes say otherwise."""
    if len(front.columns) != len(first.columns):
        raise InputError(
            f"it has {len(front.columns)} objectives, and {first.name} has {len(first.columns)}"
        )
    places, free = {}, list(range(len(front.columns)))
    for matches in (str.__eq__, _alike):
        for place, name in enumerate(first.columns):
            found = [column for column in free if matches(name, front.columns[column])]
            if place not in places and len(found) == 1:
                places[place] = free.pop(free.index(found[0]))
    left = [place for place in range(len(first.columns)) if place not in places]
    ours, theirs = (np.abs(each.points).mean(axis=0) for each in (first, front))
    if np.argsort(ours[left]).tolist() != np.argsort(theirs[free]).tolist():
        raise InputError(
            f"its columns {', '.join(front.columns)} don't match {', '.join(first.columns)} in "
            f"{first.name}, by name or by size; give them the same names"
        )
    order = [column for _, column in sorted((places | dict(zip(left, free, strict=True))).items())]
    return Front(front.name, tuple(front.columns[at] for at in order), front.points[:, order])

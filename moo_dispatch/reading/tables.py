"""Tables with named columns, in CSV files or workbooks. A cell stays text until it is asked for."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.errors import InputError, look_up
from moo_dispatch.reading import workbooks
from moo_dispatch.reading.rows import DELIMITERS, Row, csv_rows, identity, plain, read_text
from moo_dispatch.reading.written_numbers import UnreadableCellError, read_numbers
from moo_dispatch.terminal.scenario import MAX_TASKS

MAX_BYTES = 256 * 2**20
HEADER_WITHIN = 50  # filled rows from the top
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
# What a spreadsheet or a typist leaves where a name should be.
_NOT_NAMES = {
    re.escape(workbooks.UNSAVED): "is a formula with no saved value; open the workbook and save it",
    r"#(N/A|[A-Z/0_]+[!?]|#+)": "is a spreadsheet's error",
    rf"\d{{4}}-\d\d-\d\d( \d\d:[\d:.]+)?|\d\d?/\d\d?/\d{{4}}|\d\d?-{_MONTH}(-\d+)?": (
        "is a date, which a spreadsheet may have made of a name; format the column as text"
    ),
    "[\"\u3003\u201d]+|''": "is a ditto mark; write the value out",
}
_NOT_A_NAME = re.compile("|".join(_NOT_NAMES), re.IGNORECASE)


class Form(NamedTuple):
    """A kind of table."""

    fields: Mapping[str, Sequence[str]]  # each with the other headings that it goes by, best first
    needs: Sequence[Sequence[str]]  # any one of these sets of fields will do


def flaw(cell: str) -> str | None:
    """Why this cell can't be a name, if it can't."""
    if not _NOT_A_NAME.fullmatch(cell):
        return None
    why = next(why for each, why in _NOT_NAMES.items() if re.fullmatch(each, cell, re.IGNORECASE))
    return why if cell == workbooks.UNSAVED else f"{cell[:40]!r} {why}"


@dataclass
class Table:
    lines: list[int]
    columns: dict[str, list[str]]
    headings: dict[str, str]  # of the fields, as the file spells them
    unused: list[str] = field(default_factory=list)  # its other headings

    def refuse(self, index: int, reason: str) -> InputError:
        return InputError(f"row {self.lines[index]}: {reason}")

    def refuse_cell(self, field: str, cell: str, reason: str) -> InputError:
        reason = (cell.startswith("#") and flaw(cell)) or f"{cell[:40]!r} {reason}"
        return self.refuse(self.columns[field].index(cell), f"its {spoken(field)} {reason}")

    def has(self, *fields: str) -> bool:
        """Whether these columns are there, and each holds something."""
        return all(any(self.columns.get(field, ())) for field in fields)

    def leave(self, *fields: str) -> None:
        """Count these columns among the unused."""
        for each in fields:
            if self.columns.pop(each, None) is not None:
                self.unused.append(self.headings[each])

    def keep(self, rows: Iterable[bool]) -> None:
        rows = list(rows)
        self.lines = list(compress(self.lines, rows))
        self.columns = {name: list(compress(cells, rows)) for name, cells in self.columns.items()}

    def text(self, field: str) -> list[str]:
        """A column of names that every row must fill."""
        cells = self.columns[field]
        for cell in dict.fromkeys(cells):
            if why := flaw(cell) if cell else "is empty":
                raise self.refuse(cells.index(cell), f"its {spoken(field)} {why}")
        return cells

    def numbers(self, field: str) -> NDArray[np.float64]:
        """NaN for an empty cell, or for all if there is no such column."""
        cells = self.columns.get(field, [""] * len(self.lines))
        distinct = [cell for cell in dict.fromkeys(cells) if cell]
        try:
            known = dict(zip(distinct, read_numbers(distinct), strict=True))
        except UnreadableCellError as error:
            raise self.refuse_cell(field, distinct[error.index], str(error)) from error
        return np.array([known.get(cell, np.nan) for cell in cells])


def spoken(field: str) -> str:
    return field.replace("_", " ")


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", identity(heading)) or heading


class _Header:
    def __init__(self, form: Form, given: Mapping[str, str], usual: Mapping[str, str]) -> None:
        for name in given:
            look_up("field in --columns:", name, form.fields)
        self.form, self.given, self.nearest = form, given, Row(0, [])
        claimed = {_key(heading) for heading in given.values()}
        own = {name: [usual[name]] for name in usual if _key(usual[name]) not in claimed}
        claimed |= {_key(usual[name]) for name in own if name in form.fields}
        self.keys = {
            name: [_key(given[name])]
            if name in given
            else [_key(heading) for heading in own.get(name, ())]
            + [key for key in map(_key, (name, *others)) if key not in claimed]
            for name, others in form.fields.items()
        }

    def _places(self, row: Row) -> dict[str, int]:
        keys = list(map(_key, row.cells))
        best = {name: [key for key in each if key in keys] for name, each in self.keys.items()}
        return {name: keys.index(found[0]) for name, found in best.items() if found}

    def _missing(self, row: Row) -> list[str]:
        found = self._places(row)
        wanted = (dict.fromkeys([*needs, *self.given]) for needs in self.form.needs)
        return min(([name for name in each if name not in found] for each in wanted), key=len)

    def find(self, rows: Iterator[Row]) -> Row | None:
        """Skips any title. Leaves `rows` just after the header."""
        for row in islice(rows, HEADER_WITHIN):
            if not self._missing(row):
                return row
            self.nearest = min(self.nearest, row, key=lambda r: (len(self._missing(r)), -r.filled))
        return None

    def not_found(self) -> InputError:
        missing = [self.given.get(name, spoken(name)) for name in self._missing(self.nearest)]
        seen = ", ".join(filter(None, self.nearest.cells))[:200]
        return InputError(
            f"no header row has the column {' and '.join(map(repr, missing))}"
            + (f"; row {self.nearest.line} has: {seen}" if seen else "")
            + "; name yours with --columns FIELD=HEADING"
        )

    def read(self, header: Row, rows: Iterator[Row], ragged: bool) -> Table:
        places, width = self._places(header), len(header.cells)
        header.check_quotes(width)
        keys = list(map(_key, header.cells))
        for name, column in places.items():
            if keys.count(keys[column]) > 1:
                raise InputError(f"row {header.line} has two columns for {name!r}; rename one")
        table = Table(
            [],
            {name: [] for name in places},
            {name: header.cells[column] for name, column in places.items()},
            [cell for at, cell in enumerate(header.cells) if cell and at not in places.values()],
        )
        for row in islice(rows, MAX_TASKS + 1):
            cells = row.cells
            if row.widths or row.left_open:
                row.check_quotes(width)
            if not ragged and any(cells[width:]):
                raise InputError(f"row {row.line} has more values than the header has names")
            if cells != header.cells:  # reports repeat it on each page
                table.lines.append(row.line)
                cells.extend([""] * (width - len(cells)))
                for name, column in places.items():
                    table.columns[name].append(cells[column])
        return table


def _read_workbook(path: Path, header: _Header) -> Table:
    tables = {
        name: header.read(found, rows, ragged=True)
        for name, rows in workbooks.workbook_rows(path)
        if (found := header.find(rows))
    }
    filled = [name for name, table in tables.items() if table.lines]
    if len(filled) > 1:
        raise InputError(f"the sheets {', '.join(filled)} all hold such a table; hide all but one")
    if not tables:
        raise header.not_found()
    return tables[(filled or list(tables))[0]]


def _read_csv(path: Path, header: _Header) -> Table:
    text = read_text(path, MAX_BYTES)
    if text.count("\n") > 2 * MAX_TASKS:
        raise InputError(f"it has more than {MAX_TASKS:,} rows")
    for delimiter in DELIMITERS:
        if found := header.find(rows := csv_rows(text, delimiter)):
            return header.read(found, rows, ragged=False)
    raise header.not_found()


def read_table(
    path: Path,
    form: Form,
    given: Mapping[str, str] | None = None,
    usual: Mapping[str, str] | None = None,
) -> Table:
    """This file has the headings that are `given` for fields, and may have the `usual` ones."""
    if path.suffix.lower() == ".numbers":
        raise InputError("save it as xlsx or CSV")
    read = _read_workbook if path.suffix.lower() in workbooks.SUFFIXES else _read_csv
    given, usual = ({plain(k): v for k, v in (each or {}).items()} for each in (given, usual))
    table = read(path, _Header(form, given, usual))
    if not 0 < len(table.lines) <= MAX_TASKS:
        raise InputError(f"it must have from 1 to {MAX_TASKS:,} rows under its header")
    return table

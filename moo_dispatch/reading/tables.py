"""Tables with named columns, in CSV or xlsx files. Every cell stays text until it is asked for."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.errors import InputError, look_up
from moo_dispatch.reading.rows import Row, csv_rows, plain, read_text, workbook_rows
from moo_dispatch.reading.written_numbers import UnreadableNumberError, read_numbers
from moo_dispatch.terminal.scenario import MAX_TASKS

MAX_BYTES = 256 * 2**20
HEADER_WITHIN = 50  # filled rows from the top


class Form(NamedTuple):
    """A kind of table."""

    fields: Mapping[str, Sequence[str]]  # each with the other headings that it goes by
    needs: Sequence[Sequence[str]]  # any one of these sets of fields will do


@dataclass(frozen=True)
class Table:
    lines: list[int]
    columns: dict[str, list[str]]

    def refuse(self, index: int, reason: str) -> InputError:
        return InputError(f"row {self.lines[index]}: {reason}")

    def text(self, field: str) -> list[str]:
        """A column that every row must fill."""
        cells = self.columns[field]
        if "" in cells:
            raise self.refuse(cells.index(""), f"its {field.replace('_', ' ')} is empty")
        return cells

    def numbers(self, field: str) -> NDArray[np.float64]:
        """NaN for an empty cell, or for all if there is no such column."""
        cells, values = self.columns.get(field, []), np.full(len(self.lines), np.nan)
        filled = [index for index, cell in enumerate(cells) if cell]
        distinct = list(dict.fromkeys(cells[index] for index in filled))
        try:
            known = dict(zip(distinct, read_numbers(distinct), strict=True))
        except UnreadableNumberError as error:
            cell = distinct[error.index]
            reason = f"its {field.replace('_', ' ')} {cell[:40]!r} {error}"
            raise self.refuse(cells.index(cell), reason) from error
        values[filled] = [known[cells[index]] for index in filled]
        return values


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", plain(heading))


class _Header:
    def __init__(self, form: Form, mapping: Mapping[str, str]) -> None:
        mapped = {plain(field): heading for field, heading in mapping.items()}
        for field in mapped:
            look_up("column", field, form.fields)
        self.form, self.mapped, self.nearest = form, mapped, Row(0, [])
        self.fields = {
            _key(heading): field
            for field, others in form.fields.items()
            if field not in mapped
            for heading in (field, *others)
        } | {_key(heading): field for field, heading in mapped.items()}

    def _found(self, row: Row) -> list[str | None]:
        return [self.fields.get(_key(cell)) for cell in row.cells]

    def _missing(self, row: Row) -> list[str]:
        found = self._found(row)
        wanted = (dict.fromkeys([*needs, *self.mapped]) for needs in self.form.needs)
        return min(([field for field in each if field not in found] for each in wanted), key=len)

    def find(self, rows: Iterator[Row]) -> Row | None:
        """Skips any title. Leaves `rows` just after the header."""
        for row in islice(rows, HEADER_WITHIN):
            if not self._missing(row):
                return row
            self.nearest = min(self.nearest, row, key=lambda r: (len(self._missing(r)), -r.filled))
        return None

    def not_found(self) -> InputError:
        missing = [self.mapped.get(f, f.replace("_", " ")) for f in self._missing(self.nearest)]
        seen = ", ".join(filter(None, self.nearest.cells))[:200]
        return InputError(
            f"no header row has the column {' and '.join(map(repr, missing))}"
            + (f"; row {self.nearest.line} has: {seen}" if seen else "")
            + "; name yours with --columns FIELD=HEADING"
        )

    def read(self, header: Row, rows: Iterator[Row], ragged: bool) -> Table:
        found, width = self._found(header), len(header.cells)
        places = {field: column for column, field in enumerate(found) if field}
        for field in places:
            if found.count(field) > 1:
                raise InputError(
                    f"row {header.line} has two columns for {field!r}; rename one, or choose with "
                    f"--columns {field}=HEADING"
                )
        table = Table([], {field: [] for field in places})
        for line, cells in islice(rows, MAX_TASKS + 1):
            if not ragged and any(cells[width:]):
                raise InputError(f"row {line} has more values than the header has names")
            table.lines.append(line)
            cells.extend([""] * (width - len(cells)))
            for field, column in places.items():
                table.columns[field].append(cells[column])
        if not 0 < len(table.lines) <= MAX_TASKS:
            raise InputError(f"it must have from 1 to {MAX_TASKS:,} rows under its header")
        return table


def _read_workbook(path: Path, header: _Header) -> Table:
    try:
        tables = {
            name: header.read(found, rows, ragged=True)
            for name, rows in workbook_rows(path)
            if (found := header.find(rows))
        }
    except (BadZipFile, KeyError, SyntaxError) as error:
        raise InputError("not an xlsx workbook") from error
    if len(tables) > 1:
        raise InputError(f"the sheets {', '.join(tables)} all hold such a table; keep just one")
    if not tables:
        raise header.not_found()
    return tables.popitem()[1]


def _read_csv(path: Path, header: _Header) -> Table:
    text = read_text(path, MAX_BYTES)
    if text.count("\n") > 2 * MAX_TASKS:
        raise InputError(f"it has more than {MAX_TASKS:,} rows")
    for delimiter in ",;\t|":
        if found := header.find(rows := csv_rows(text, delimiter)):
            return header.read(found, rows, ragged=False)
    raise header.not_found()


def read_table(path: Path, form: Form, mapping: Mapping[str, str]) -> Table:
    """`mapping` gives fields the headings that they have in this file."""
    read: Callable[[Path, _Header], Table] = _read_csv
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        read = _read_workbook
    elif path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError("save it as xlsx or CSV")
    return read(path, _Header(form, mapping))

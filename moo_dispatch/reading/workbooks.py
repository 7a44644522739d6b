"""The filled rows of a workbook's sheets, as text."""

import re
from collections.abc import Iterator
from datetime import timedelta
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any
from xml.etree import ElementTree as ET
from zipfile import BadZipFile, ZipFile, is_zipfile

lazy from python_calamine import (
    CalamineError,
    CalamineSheet,
    SheetTypeEnum,
    SheetVisibleEnum,
    load_workbook,
)

from moo_dispatch.errors import InputError
from moo_dispatch.reading.rows import Row, cell_text

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_UNPACKED_BYTES = 2**30
MAX_CELLS = 50_000_000  # between a sheet's corners, filled or not: calamine holds them all
UNSAVED = "#UNSAVED!"  # stands for a formula that was saved without its value

Cell = tuple[int, int]


def _position(name: str) -> Cell:
    """
    >>> _position("AB3")
    (2, 27)
    """
    letters = name.rstrip("0123456789")
    column = sum(26**power * (ord(c) - 64) for power, c in enumerate(reversed(letters)))
    return int(name[len(letters) :]) - 1, column - 1


def _sheets_xml(archive: ZipFile) -> Iterator[tuple[str, bytes]]:
    parts = {PurePosixPath(part).name: part for part in archive.namelist()}
    if "workbook.xml" in parts:
        links = ET.fromstring(archive.read(parts["workbook.xml.rels"]))
        targets = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
        for sheet in ET.fromstring(archive.read(parts["workbook.xml"])).iterfind(".//{*}sheet"):
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            yield sheet.attrib["name"], archive.read(parts[targets[link]])


def _unsaved_formulas(xml: bytes) -> Iterator[Cell]:
    """calamine gives these as empty cells, so rows would be lost unseen."""
    if re.search(rb"<(\w+:)?f[ >]", xml):
        for _, row in ET.iterparse(BytesIO(xml)):
            if row.tag.endswith("}row"):
                for cell in row.iterfind("{*}c[{*}f][@r]"):
                    if not cell.findtext("{*}v") and cell.get("t") not in ("str", "inlineStr"):
                        yield _position(cell.attrib["r"])
                row.clear()


def _check_extent(name: str, xml: bytes) -> None:
    far = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', xml))
    last = re.search(rb'(?s).*<c r="[A-Z]+(\d+)"[^>/]*>', xml)
    if far and last:
        corner = (max(far, key=lambda letters: (len(letters), letters)) + last[1]).decode()
        rows, columns = _position(corner)
        if rows * columns > MAX_CELLS:
            raise InputError(f"the sheet {name!r} reaches to {corner}; delete its stray cells")


def _inspect(path: Path) -> dict[str, list[Cell]]:
    """Each sheet's unsaved formulas. A workbook that is too large is refused before it is read."""
    if not is_zipfile(path):
        return {}
    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"larger than {MAX_UNPACKED_BYTES >> 20} MB once unpacked")
        unsaved = {}
        for name, xml in _sheets_xml(archive):
            _check_extent(name, xml)
            unsaved[name] = list(_unsaved_formulas(xml))
        return unsaved


def _text(value: object) -> str:
    if isinstance(value, timedelta):  # a time of day, in the format [h]:mm
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, float) and value.is_integer():
        return f"{value:.0f}"
    return cell_text(str(getattr(value, "value", value)))  # an error has its text as its value


def _rows(sheet: CalamineSheet, merged: bool, unsaved: list[Cell]) -> Iterator[Row]:
    values: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for row, column in unsaved:
        values.extend([] for _ in range(row + 1 - len(values)))
        values[row].extend([""] * (column + 1 - len(values[row])))
        values[row][column] = UNSAVED
    # Merged downwards, a value belongs to each of its rows. Merged across, it is only a title.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merged else ():
        for cells in values[top + 1 : bottom + 1]:
            if left < min(len(cells), len(values[top])) and any(cell != "" for cell in cells):
                cells[left] = values[top][left]
    rows = (Row(line, list(map(_text, cells))) for line, cells in enumerate(values, start=1))
    return (row for row in rows if any(row.cells))


def workbook_rows(path: Path) -> Iterator[tuple[str, Iterator[Row]]]:
    """The name and rows of each sheet that isn't hidden. A formula gives its saved value."""
    merged = path.suffix.lower() != ".ods"
    try:
        with path.open("rb") as file:
            unsaved, book = _inspect(path), load_workbook(file)
        for about in book.sheets_metadata:
            if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=merged)
                yield about.name, _rows(sheet, merged, unsaved.get(about.name, []))
    except (CalamineError, BadZipFile, KeyError, SyntaxError) as error:
        raise InputError(f"can't be read as a workbook ({error}); save it again") from error

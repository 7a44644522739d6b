"""The filled rows of CSV text and of workbooks, as text, each with its number in the file."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from moo_dispatch.errors import InputError, one_line

MAX_UNPACKED_BYTES = 2**30


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def plain(name: str) -> str:
    """A heading without its spelling.

    >>> plain(" Source-Bay ")
    'source_bay'
    """
    return re.sub(r"[\s-]+", "_", name.strip().lower())


@lru_cache(maxsize=2**14)
def identity(name: str) -> str:
    """What tells two names apart: not letter case, spacing, or how an accent is encoded.

    >>> identity("Quay\\u00a0 1\\0") == identity("QUAY 1")
    True
    """
    return " ".join(unicodedata.normalize("NFKC", name).replace("\0", "").casefold().split())


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Whatever goes wrong inside is put down to this file."""
    try:
        yield
    except (OSError, ValueError, csv.Error, RecursionError) as error:
        raise InputError(f"{path}: {one_line(error)}") from error


def read_text(path: Path, max_bytes: int) -> str:
    if path.stat().st_size > max_bytes:
        raise InputError(f"larger than {max_bytes >> 20} MB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("not UTF-8 text; save it as UTF-8 (in Excel, as CSV UTF-8)") from error


def csv_rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = (Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return (row for row in rows if any(row.cells))


def _cell_text(value: object) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else f"{value:.0f}" if whole else str(value).strip()


def workbook_rows(path: Path) -> Iterator[tuple[str, Iterator[Row]]]:
    """Each sheet's name and rows. A formula gives the value that was saved with it."""
    import openpyxl

    with path.open("rb") as file:
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"larger than {MAX_UNPACKED_BYTES >> 20} MB once unpacked")
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # exports often state them wrongly
            numbered = enumerate(sheet.iter_rows(values_only=True), start=1)
            rows = (Row(line, list(map(_cell_text, values))) for line, values in numbered)
            yield sheet.title, (row for row in rows if any(row.cells))

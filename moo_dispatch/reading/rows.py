"""The filled rows of CSV text, each with its number in the file, and what tells names apart."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from moo_dispatch.errors import InputError, one_line

DELIMITERS = ",;\t|"
_UNSEEN = dict.fromkeys(map(ord, "\0\x1a\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_END = "\uffff"  # fed in after the last line: only a quote that is still open takes it in


class Row(NamedTuple):
    line: int
    cells: list[str]
    widths: tuple[int, ...] = ()  # if a quote runs over several lines: each one's values, unquoted
    left_open: bool = False

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    def check_quotes(self, width: int) -> None:
        """A remark may run over lines, but a stray quote would take in whole rows unseen."""
        if self.left_open or sum(each >= width for each in self.widths) > 1:
            raise InputError(
                f'row {self.line}: a quotation mark (") there takes in the rows after it; '
                "remove it, or close it on its own line"
            )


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
    return " ".join(unicodedata.normalize("NFKC", name).translate(_UNSEEN).casefold().split())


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


def cell_text(cell: str) -> str:
    """Without what is put around a name so that a spreadsheet keeps it as text.

    >>> cell_text(" '=QC1"), cell_text('="007"')
    ('=QC1', '007')
    """
    cell = (cell if cell.isprintable() else cell.translate(_UNSEEN)).strip()
    if cell[:1] in ("'", "="):
        return re.sub(r"""^'\s*(?=[-+=@])|^="(.*)"$""", r"\1", cell)
    return cell


def csv_rows(text: str, delimiter: str) -> Iterator[Row]:
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in chain(io.StringIO(text), [_END]):
            taken.append(line)
            yield line

    reader, line = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            spanned = [each for each in taken if each is not _END and each.strip()]
            ended, taken[:] = taken[-1] is _END, []
            cells = [cell_text(cell.removesuffix(_END)) for cell in cells]
            if len(spanned) > 1:
                yield Row(line, cells, tuple(each.count(delimiter) + 1 for each in spanned), ended)
            elif any(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:  # a cell too long for the csv module
        if len(taken) < 2:
            raise
        yield Row(line, [taken[0]], left_open=True)

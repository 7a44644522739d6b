"""Numbers as spreadsheets write them, with either decimal mark and perhaps thousands separators."""

import math
import re
from collections.abc import Sequence

_SPACES = " \u00a0\u202f'\u2019"


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"([1-9]\d{{0,2}}([{thousands}{_SPACES}]\d{{3}})+|\d+)"
    return re.compile(rf"[+-]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?")


_STYLES = {
    ".": (_pattern(".", ","), str.maketrans("", "", "," + _SPACES)),
    ",": (_pattern(",", "."), str.maketrans(",", ".", "." + _SPACES)),
}


class UnreadableCellError(ValueError):
    def __init__(self, index: int, reason: str) -> None:
        super().__init__(reason)
        self.index = index


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern, _ in _STYLES.values())


def _read(cells: Sequence[str], decimal: str) -> tuple[list[float], list[int]]:
    pattern, plain = _STYLES[decimal]
    values = [float(c.translate(plain)) if pattern.fullmatch(c) else math.nan for c in cells]
    return values, [index for index, value in enumerate(values) if not math.isfinite(value)]


def read_numbers(cells: Sequence[str]) -> list[float]:
    """Read all cells with one decimal mark: the point, unless only the comma fits them.

    >>> read_numbers(["1.554,5", "2,25"]), read_numbers(["1,554.5", "2.25"])
    ([1554.5, 2.25], [1554.5, 2.25])
    """
    values, bad = _read(cells, ".")
    comma = next((index for index, cell in enumerate(cells) if "," in cell), None)
    if comma is not None:
        with_comma, bad_with_comma = _read(cells, ",")
        if not bad and not bad_with_comma:
            raise UnreadableCellError(comma, "is ambiguous; write it with a decimal point")
        if len(bad_with_comma) < len(bad):
            values, bad = with_comma, bad_with_comma
    if bad:
        raise UnreadableCellError(bad[0], "is not a finite number")
    return values

"""Dates and times of day, as people and their systems write them."""

import math
import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from dateutil.parser import parse

from moo_dispatch.arrays import Array
from moo_dispatch.reading.rows import identity
from moo_dispatch.reading.written_numbers import UnreadableCellError

DAY_S = 86_400
LONGEST_GUESS_DAYS = 14  # of the readings of an unclear date, only one may be this compact
_MOMENT = re.compile(
    r"(?:(?P<date>.*?[\d.a-z])(?:,? (?:at )?|t))?"
    r"(?P<h>\d\d?)(?:(?:[:.h]|(?<=\d\d))(?P<m>[0-5]\d)|(?= ?[ap]\.?m))"
    r"(?::?(?P<s>[0-5]\d(?:[.,]\d+)?))? ?(?:(?P<half>[ap])\.?m\.?|hrs?|h|lt)?"
    r" ?(?:z|utc|gmt)?(?:(?P<sign>[+-])(?P<zone_h>\d\d)(?::?(?P<zone_m>\d\d)|(?<! ...)))?"
    r" ?(?:\(?\+(?P<days>\d{1,3})d?\)?)?"
)
_MIDNIGHT = re.compile(r"\d{4}-\d\d-\d\d")  # as a workbook gives it
_SERIAL = re.compile(r"([3-7]\d{4})([.,]\d+)?")  # a spreadsheet's days, with the format lost
_SERIAL_ZERO = datetime(1899, 12, 30).toordinal()


class Moments(NamedTuple):
    """Seconds from the midnight before the earliest date, with NaN for what can't be read."""

    seconds: Array
    dated: NDArray[np.bool_]


def _split(cell: str, zones: list[int]) -> tuple[str, float]:
    """Its date as text, if it has one, and its seconds from that day's start.

    The clock is that of the first time zone met, which is kept in `zones`.
    """
    if _MIDNIGHT.fullmatch(cell):
        return cell, 0.0
    if _SERIAL.fullmatch(cell):
        days, share = divmod(float(cell.replace(",", ".")), 1)
        return str(datetime.fromordinal(_SERIAL_ZERO + int(days)).date()), round(share * DAY_S)
    if cell.startswith("0."):  # a spreadsheet's share of a day, or else minutes past midnight
        return "", math.nan
    if not (at := _MOMENT.fullmatch(cell)) or (at["half"] and not 0 < int(at["h"]) <= 12):
        return "", math.nan
    hours = int(at["h"]) % 12 + 12 * (at["half"] == "p") if at["half"] else int(at["h"])
    seconds = 3600 * hours + 60 * int(at["m"] or 0) + float((at["s"] or "0").replace(",", "."))
    zone_s = 3600 * int(at["zone_h"] or 0) + 60 * int(at["zone_m"] or 0)
    if at["date"] and seconds > DAY_S:
        return "", math.nan
    zone_s *= -1 if at["sign"] == "-" else 1
    if at["sign"] or cell.endswith(("z", "utc", "gmt")):
        zones[:] = zones or [zone_s]
        zone_s -= zones[0]
    return at["date"] or "", seconds - zone_s + DAY_S * int(at["days"] or 0)


def _day(text: str, order: str) -> float:
    """The day's number, read with its parts in that order."""
    numbers = re.findall(r"\d+", text)
    if not numbers or (
        len(numbers) < 2 and len(numbers[0]) < 8 and not re.search("[a-z]{3}", text)
    ):
        return math.nan
    if len(numbers[0]) >= 4:
        order = "ymd"
    try:
        usual = datetime(2000, 1, 1)
        day = parse(text, default=usual, dayfirst=order == "dmy", yearfirst=order == "ymd")
    except ValueError, OverflowError:
        return math.nan
    # The parser swaps the day and the month where that makes a date, which would hide a mixture.
    spelt = dict(zip(order, map(int, numbers), strict=False))
    if len(numbers) == 3 and (spelt["d"], spelt["m"]) != (day.day, day.month):
        return math.nan
    return float(day.toordinal())


def _days(dates: list[str]) -> Array:
    """In the order of day, month and year that reads most of them, and puts them closest."""
    readings = [np.array([_day(date, order) for date in dates]) for order in ("dmy", "mdy", "ymd")]
    most = max(np.isfinite(days).sum() for days in readings)
    if not most:
        return readings[0]
    fitting = [days - np.nanmin(days) for days in readings if np.isfinite(days).sum() == most]
    best, *others = sorted(fitting, key=np.nanmax)
    for other in others:
        if np.nanmax(best) > LONGEST_GUESS_DAYS and not np.allclose(best, other, equal_nan=True):
            reason = "could have the day or the month first; write dates as 2027-01-31"
            raise UnreadableCellError(int(np.nanargmax(np.abs(best - other))), reason)
    return np.asarray(best)


def read_moments(cells: Sequence[str]) -> Moments:
    """
    >>> read_moments(["31/01/2027 23:00", "1 Feb 2027 1:30 am", "0600", "soon"]).seconds / 3600
    array([23. , 25.5,  6. ,  nan])
    """
    zones: list[int] = []
    parts = {cell: _split(identity(cell), zones) for cell in dict.fromkeys(cells)}
    dates = list(dict.fromkeys(date for date, _ in parts.values() if date))
    try:
        days = dict(zip(dates, _days(dates).tolist(), strict=True)) | {"": 0.0}
    except UnreadableCellError as error:
        index = next(at for at, cell in enumerate(cells) if parts[cell][0] == dates[error.index])
        raise UnreadableCellError(index, str(error)) from error
    seconds = {cell: DAY_S * days[date] + since_s for cell, (date, since_s) in parts.items()}
    return Moments(
        np.array([seconds[cell] for cell in cells]),
        np.array([bool(parts[cell][0]) for cell in cells]),
    )


def clock_time(seconds: float) -> str:
    """From the first day's midnight.

    >>> clock_time(6 * 3600), clock_time(25.5 * 3600)
    ('06:00', '01:30 +1')
    """
    days, minutes = divmod(round(seconds / 60), 24 * 60)
    return f"{minutes // 60:02}:{minutes % 60:02}" + (f" {days:+}" if days else "")

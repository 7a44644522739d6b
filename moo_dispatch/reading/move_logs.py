"""Logs of past moves: who did each, and when."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moo_dispatch.reading.forms import MOVE_LOG, TIMES
from moo_dispatch.reading.places import Moves, with_moves
from moo_dispatch.reading.rows import identity, naming
from moo_dispatch.reading.spelling import Spelling, read_bays
from moo_dispatch.reading.tables import Table
from moo_dispatch.reading.written_numbers import is_number
from moo_dispatch.terminal.scenario import Scenario

NEEDED = ("dispatched", "quay_start", "quay_end", "yard_start", "yard_end")
LONGEST_MOVE_S = 12 * 3600


def _moments(cells: pd.Series, day_first: bool) -> pd.Series:
    """Seconds, or NaN for a cell that isn't a date and time read that way round."""
    dated = cells.str.contains(r"\d:\d") & cells.str.contains(r"\d[-/.]\d+[-/.]\d|[A-Za-z]{3}")
    iso = cells.str.match(r"\d{4}\D")
    parts = [
        pd.to_datetime(
            cells[dated & kind], format="mixed", dayfirst=first, errors="coerce", utc=True
        )
        for kind, first in ((iso, False), (~iso, day_first))
    ]
    since = [(part - pd.Timestamp(0, tz="UTC")).dt.total_seconds() for part in parts]
    return pd.concat(since).reindex(cells.index)


def _dated(table: Table, fields: list[str]) -> NDArray[np.float64]:
    """Dates may put the day or the month first, if that makes no difference or only one fits."""
    cells = pd.Series([cell for field in fields for cell in table.columns[field]])
    firsts, seconds = cells.str.extract(r"^(\d{1,2})[-/.](\d{1,2})[-/.]").astype(float).max().gt(12)
    readings = [
        _moments(cells, first) for first in (True, False) if (seconds, firsts)[not first] == 0
    ]
    if not readings:
        raise table.refuse(0, "some dates put the day first and some the month")
    for index in np.flatnonzero(readings[0].isna() & (cells != ""))[:1]:
        reason = "is neither seconds nor a date and time, such as 2027-01-31 14:05:00"
        raise table.refuse(index % len(table.lines), f"{cells[index][:40]!r} {reason}")
    # Within one day both readings agree; over several, the wrong one spreads them over months.
    spans = [reading.max() - reading.min() for reading in readings]
    if 14 * 86_400 < min(spans) < max(spans):
        raise table.refuse(0, "the day and the month can't be told apart; write 2027-01-31")
    return readings[int(np.argmin(spans))].to_numpy().reshape(len(fields), -1)


def _times(table: Table) -> pd.DataFrame:
    """Seconds from the first dispatch."""
    fields = [field for field in TIMES if field in table.columns]
    for field in NEEDED:
        table.text(field)
    first = table.columns["quay_end"][0]
    numeric = is_number(first) or not re.search(r"\d[-/:]\d", first)
    values = np.array(list(map(table.numbers, fields))) if numeric else _dated(table, fields)
    times = pd.DataFrame(dict(zip(fields, values, strict=True))).reindex(columns=list(TIMES))
    return times.sub(float(times["dispatched"].min()))


def _check_order(table: Table, times: pd.DataFrame, is_load: NDArray[np.bool_]) -> None:
    quay, yard = (times[[f"{s}_arrival", f"{s}_start", f"{s}_end"]] for s in ("quay", "yard"))
    stops = np.where(is_load[:, None], np.hstack([yard, quay]), np.hstack([quay, yard]))
    course = np.column_stack([times["dispatched"], stops])
    for row in np.flatnonzero((np.fmax.accumulate(course, axis=1) > course).any(axis=1))[:1]:
        raise table.refuse(row, "its times are out of order")
    for row in np.flatnonzero(course[:, -1] - course[:, 0] > LONGEST_MOVE_S)[:1]:
        raise table.refuse(row, f"it takes over {LONGEST_MOVE_S // 3600} hours")
    if np.median(times["quay_end"] - times["quay_start"]) < 10:
        raise table.refuse(0, "quay moves take under 10 s; times must be seconds, or dates")


def read_move_log(
    path: Path, scenario: Scenario, spelling: Spelling
) -> tuple[Scenario, pd.DataFrame]:
    """The scenario with the logged tasks and fleet, and a row of times for each of its tasks."""
    with naming(path):
        table = spelling.read(path, MOVE_LOG)
        times = _times(table)
        is_load = (times["yard_start"] < times["quay_start"]).to_numpy()
        _check_order(table, times, is_load)
        bays = read_bays(table, "vessel_bay"), read_bays(table, "block_bay")
        places = table.text("crane"), table.text("block"), [""] * len(is_load)
        moves = Moves(table, *places, is_load, *bays, times["quay_start"].to_numpy())
        scenario, order = with_moves(scenario, moves, spelling)
        times["truck"] = pd.factorize(pd.Series(table.text("truck")).map(identity))[0]
        return scenario.resized(times["truck"].nunique()), times.iloc[order].reset_index(drop=True)

"""Logs of past moves, as terminals keep them: who did each, and from one to seven of its times."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError
from moo_dispatch.reading import log_screening
from moo_dispatch.reading.forms import COURSE_TIMES, MOVE_LOG, STOP_TIMES
from moo_dispatch.reading.places import Moves, finder, with_moves
from moo_dispatch.reading.rows import identity, naming
from moo_dispatch.reading.spelling import Spelling, position_pattern, read_bays, read_types
from moo_dispatch.reading.tables import Table, flaw, spoken
from moo_dispatch.reading.work_lists import describe
from moo_dispatch.reading.written_numbers import UnreadableCellError, is_number, read_numbers
from moo_dispatch.reading.written_times import DAY_S, read_moments
from moo_dispatch.terminal.scenario import Scenario

Flags = NDArray[np.bool_]
# A move's course. A LOAD is picked up in the yard, and a DISCHARGE at the quay.
COURSE = (
    "dispatched",
    *(f"{stop}_{event}" for stop in ("pickup", "dropoff") for event in ("arrival", "start", "end")),
)
_YARD_WORK = re.compile(r"rec(eival|eive|v)|deliver.*|dlvr|(gate|rail|yard)\b.*|shft|rlod|rdsc")
_BLOCKS_IF_NONE = 12
MOST_SET_ASIDE = 0.25


@dataclass(frozen=True)
class MoveLog:
    scenario: Scenario  # with the logged tasks and fleet
    # A row for each of its tasks: the truck, and the course in seconds of a clock that stops for
    # breaks. A row that was set aside keeps its place, with no times.
    times: pd.DataFrame
    other_work: pd.DataFrame  # the block and the end of each gate, rail or yard move
    names_blocks: bool
    resolution_s: int
    breaks: Array  # rows of (start, end), in the file's own seconds
    is_timed_by_clock: bool
    set_aside: dict[int, str]  # by row
    found: str


def _numeric(cells: list[str]) -> Array:
    distinct = [cell for cell in dict.fromkeys(cells) if is_number(cell)]
    try:
        known = dict(zip(distinct, read_numbers(distinct), strict=True))
    except UnreadableCellError as error:
        raise UnreadableCellError(cells.index(distinct[error.index]), str(error)) from error
    return np.array([known.get(cell, np.nan) for cell in cells])


def _by_clock(cells: list[str]) -> Array:
    """With no dates, the log is taken to start after its longest silence, and may pass midnight."""
    seconds, dated = read_moments(cells)
    if dated.sum() > np.isfinite(seconds).sum() / 2:
        return np.where(dated, seconds, np.nan)
    known = np.unique(seconds[np.isfinite(seconds) & ~dated])
    start_s = known[np.diff(known, prepend=known[-1] - DAY_S).argmax()] if len(known) else 0
    return np.where(dated, np.nan, seconds + DAY_S * (seconds < start_s))


def _read_times(table: Table) -> tuple[dict[str, Array], bool]:
    """Seconds, with NaN for what can't be read; and whether they came from clock times."""
    fields = [field for field in (*STOP_TIMES, *COURSE_TIMES) if table.has(field)]
    cells = [cell for field in fields for cell in table.columns[field]]
    if not (sample := list(filter(None, cells))[:1000]):
        raise InputError("it has no times")
    try:
        by_clock = sum(map(is_number, sample)) < len(sample) / 2
        values = _by_clock(cells) if by_clock else _numeric(cells)
        if not by_clock and np.nanmedian(values) > 30_000 and np.nanstd(values) < 100:
            by_clock, values = True, _by_clock(cells)  # a spreadsheet's days
    except UnreadableCellError as error:
        field = fields[error.index // len(table.lines)]
        raise table.refuse_cell(field, cells[error.index], str(error)) from error
    if np.isnan(values).all():
        reason = "is neither seconds nor a time, such as 2027-01-31 14:05"
        raise table.refuse_cell(fields[0], sample[0], reason)
    return dict(zip(fields, values.reshape(len(fields), -1), strict=True)), by_clock


def _cells(table: Table, field: str) -> NDArray[np.object_]:
    cells = table.columns.get(field, [""] * len(table.lines))
    flawed = {cell for cell in set(cells) if flaw(cell)}
    return np.array(["" if cell in flawed else cell for cell in cells], object)


def _kinds(table: Table, times: dict[str, Array], spelling: Spelling) -> tuple[Flags, Flags]:
    """Which rows are loads, and which are moves at the quay at all."""
    codes, loads = list(map(identity, _cells(table, "type"))), spelling.loads
    known = np.array([code in loads for code in codes])
    is_load = np.array([loads.get(code, False) for code in codes])
    skips = set(map(identity, spelling.skip_codes))
    other = np.array([code in skips or bool(_YARD_WORK.fullmatch(code)) for code in codes])
    stops = [[times[f] for f in times if f.startswith(side)] for side in ("yard", "quay")]
    if all(stops):  # the order of the two stops gives the type
        yard_s, quay_s = (np.fmin.reduce(each) + np.fmax.reduce(each) for each in stops)
        return np.where(known, is_load, yard_s < quay_s), ~other
    if "type" not in table.columns:
        raise InputError("with these times it needs a type; name it with --columns type=HEADING")
    unclear = ~known & ~other & (_cells(table, "truck") != "")
    if unclear.sum() > known.sum() / 5:
        table.keep(unclear)
        read_types(table, spelling)
    return is_load, known | unclear


def _course(times: dict[str, Array], is_load: Flags) -> Array:
    blank, columns = np.full(len(is_load), np.nan), []
    for name in COURSE:
        stop, _, event = name.partition("_")
        yard, quay = (times.get(f"{side}_{event}", blank) for side in ("yard", "quay"))
        column = np.where(is_load == (stop == "pickup"), yard, quay)
        for field in (field for field in times if COURSE_TIMES.get(field) == name):
            column = np.where(np.isnan(column), times[field], column)
        columns.append(column)
    return np.column_stack(columns)


def _blocks(
    table: Table, from_yard: Flags, at_quay: Flags, scenario: Scenario, spelling: Spelling
) -> tuple[NDArray[np.object_], bool]:
    """Each row's block, and whether it is the real one. A yard crane's name is next best."""
    names = scenario.terminal.layout.blocks.names if scenario.terminal else []
    by_crane = table.has("fetch_che", "put_che")
    by_position = table.has("source", "destination") and (spelling.positions or not by_crane)
    if table.has("block") or not by_position:
        table.leave("source", "destination")
    if table.has("block"):
        return _cells(table, "block"), True
    if by_position:
        return np.where(from_yard, _cells(table, "source"), _cells(table, "destination")), True
    cells = np.where(from_yard, _cells(table, "fetch_che"), _cells(table, "put_che"))
    if by_crane and (
        not names or set(map(identity, cells[at_quay])) - {""} <= set(map(identity, names))
    ):
        return cells, bool(names)
    names = names or [str(number + 1) for number in range(_BLOCKS_IF_NONE)]
    numbers = pd.factorize(cells)[0] if by_crane else np.arange(len(cells))
    return np.array(names, object)[numbers % len(names)], False


def _unreadable(table: Table, times: dict[str, Array], is_load: Flags, at_quay: Flags) -> Array:
    """For each row, which time is missing that most moves of its type have."""
    reasons = np.full(len(is_load), "", object)
    for field, seconds in times.items():
        for rows in (at_quay & is_load, at_quay & ~is_load):
            usual = np.isfinite(seconds[rows]).sum() > rows.sum() / 2
            for row in np.flatnonzero(rows & np.isnan(seconds) & usual):
                cell = table.columns[field][row]
                what = f"{cell[:40]!r} is no time" if cell else "is empty"
                reasons[row] = f"its {spoken(field)} {what}"
    return reasons


def _quay_turns(course: Array, is_load: Flags) -> Array:
    """About when each move's quay crane finished with it, from whatever times it has."""
    quay_end = np.where(is_load, course[:, 6], course[:, 3])
    quay_start = np.where(is_load, course[:, 5], course[:, 2])
    guess = pd.DataFrame(course).median(axis=1).to_numpy() + np.where(is_load, 180, -180)
    turn = np.where(np.isnan(quay_end), quay_start + 90, quay_end)
    return np.where(np.isnan(turn), guess, turn + 1e-6 * np.nan_to_num(quay_start - turn))


def _in_a_frame(
    table: Table, times: dict[str, Array], scenario: Scenario, spelling: Spelling
) -> tuple[pd.DataFrame, bool]:
    """Every row of the file, and whether its blocks are the real ones."""
    is_load, at_quay = _kinds(table, times, spelling)
    kinds, cranes = _cells(table, "type"), _cells(table, "crane")
    by_che = np.where(is_load, _cells(table, "put_che"), _cells(table, "fetch_che"))
    leaves = np.array([identity(kind).startswith(("deliver", "dlvr")) for kind in kinds])
    blocks, names_blocks = _blocks(table, is_load | leaves, at_quay, scenario, spelling)
    codes, by_stops = spelling.loads, {"yard", "quay"} <= {field[:4] for field in times}
    rows = pd.DataFrame(_course(times, is_load), columns=list(COURSE)).assign(
        kind=kinds,
        is_typed=[by_stops or identity(kind) in codes for kind in kinds],
        is_load=is_load,
        at_quay=at_quay,
        crane=np.where(cranes != "", cranes, by_che),
        block=blocks,
        truck=list(map(identity, _cells(table, "truck"))),
        end=np.fmax.reduce(list(times.values())),
        is_twin=_cells(table, "containers") == "2",
        fault=_unreadable(table, times, is_load, at_quay),
    )
    return rows, names_blocks


def _screened(rows: pd.DataFrame, breaks: Array, resolution_s: int) -> pd.DataFrame:
    """Moves at the quay, each with its `fault`, if any, and whether it `is_placed` even so."""
    course, faults = rows[list(COURSE)].to_numpy(), rows["fault"].to_numpy(object, copy=True)
    faults[rows["truck"] == ""] = "its truck is empty"
    unbroken = log_screening.without_breaks(course, breaks)
    long_s = log_screening.overlong(unbroken, rows["is_load"].to_numpy(), resolution_s)
    for row in np.flatnonzero(long_s):
        faults[row] = f"one of its stages takes {long_s[row] / 60:,.0f} min"
    faults[log_screening.out_of_order(course)] = "its times are out of order"
    is_placed = np.ones(len(rows), np.bool_)
    for unplaced, fault in (
        (~rows["is_typed"], "its type is neither LOAD nor DISCHARGE"),
        (rows["block"] == "", "it names no block"),
        (rows["crane"] == "", "it names no crane"),
        (log_screening.strays(course), "it lies hours away from every other move"),
        (np.isnan(course).all(axis=1), "it has no times"),
    ):
        faults[unplaced], is_placed[unplaced] = fault, False
    times = dict(zip(COURSE, unbroken.T, strict=True))
    return rows.assign(**times, fault=faults, is_placed=is_placed)


def _without_seconds_of_twins(moves: pd.DataFrame) -> pd.DataFrame:
    """A log has a row for each container, so a twin lift has two."""
    lifts, sound = moves[["crane", "truck", "end"]], moves["fault"] == ""
    moves = moves.assign(is_twin=moves["is_twin"] | (lifts.duplicated(keep=False) & sound))
    return moves[~(lifts.duplicated() & sound)]


def _with_tasks(
    scenario: Scenario, table: Table, moves: pd.DataFrame, spelling: Spelling
) -> tuple[Scenario, pd.DataFrame]:
    """The scenario with these moves as its tasks, and the moves in the order of those."""
    table, is_load = replace(table), moves["is_load"].to_numpy()
    table.keep(np.isin(np.arange(len(table.lines)), moves.index))
    names = moves["crane"].tolist(), moves["block"].tolist(), [""] * len(moves)
    bays = read_bays(table, "vessel_bay"), read_bays(table, "block_bay")
    turns = _quay_turns(moves[list(COURSE)].to_numpy(), is_load)
    scenario, order = with_moves(scenario, Moves(table, *names, is_load, *bays, turns), spelling)
    moves = moves.iloc[order].reset_index(drop=True)
    if scenario.work and moves["is_twin"].any():
        work = replace(scenario.work, is_twin=tuple(moves["is_twin"].tolist()))
        scenario = replace(scenario, work=work)
    return scenario, moves


def _other_work(rows: pd.DataFrame, scenario: Scenario, positions: str | None) -> pd.DataFrame:
    """A block that the terminal doesn't have is -1."""
    assert scenario.terminal
    rows = rows[[bool(_YARD_WORK.fullmatch(identity(kind))) for kind in rows["kind"]]]
    find, pattern = finder(scenario.terminal.layout.blocks), position_pattern(positions or "block")
    blocks = [find(at["block"]) if (at := pattern.match(name)) else -1 for name in rows["block"]]
    return pd.DataFrame({"block": blocks, "end": rows["end"].to_numpy()}).dropna()


def _read(path: Path, scenario: Scenario, spelling: Spelling) -> MoveLog:
    table = spelling.read(path, MOVE_LOG)
    table.leave("id", "vessel")
    times, by_clock = _read_times(table)
    rows, names_blocks = _in_a_frame(table, times, scenario, spelling)
    if not rows["at_quay"].any():
        raise InputError("it has no LOAD or DISCHARGE")
    stamps = rows[rows["at_quay"]][list(COURSE)].to_numpy()
    breaks, resolution_s = log_screening.find_breaks(stamps), log_screening.resolution_s(stamps)
    at_quay = _screened(rows[rows["at_quay"]], breaks, resolution_s)
    faults = at_quay["fault"][at_quay["fault"] != ""]
    set_aside = dict(zip(np.take(table.lines, faults.index).tolist(), faults, strict=True))
    if len(set_aside) > MOST_SET_ASIDE * len(at_quay):
        line, fault = next(iter(set_aside.items()))
        raise InputError(f"{len(set_aside):,} rows can't be used, such as row {line}: {fault}")
    lifts = _without_seconds_of_twins(at_quay)
    skipped = Counter(rows["kind"][~rows["at_quay"]])
    skipped += Counter({"second of a twin lift": len(at_quay) - len(lifts)})

    scenario, moves = _with_tasks(scenario, table, lifts[lifts["is_placed"]], spelling)
    course = moves[list(COURSE)].where(moves["fault"] == "")
    zero_s, trucks = float(course.min().min()), moves["truck"].mask(moves["truck"] == "")
    others = _other_work(rows, scenario, spelling.positions)
    others["end"] = log_screening.without_breaks(others["end"].to_numpy(), breaks) - zero_s
    return MoveLog(
        scenario.resized(trucks.nunique()),
        (course - zero_s).assign(truck=pd.factorize(trucks)[0]),
        others,
        names_blocks,
        resolution_s,
        breaks,
        by_clock,
        set_aside,
        describe(path, scenario, table, skipped, vessels=False),
    )


def read_move_log(path: Path, scenario: Scenario, spelling: Spelling) -> MoveLog:
    with naming(path):
        return _read(path, scenario, spelling)

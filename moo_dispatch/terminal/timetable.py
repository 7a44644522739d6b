"""A day's plan as the simulator's arrays: calls, each crane's way through them, and breaks."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.arrays import Array
from moo_dispatch.terminal.layout import Layout
from moo_dispatch.terminal.operations import Break, Call, Operations
from moo_dispatch.terminal.roads import gantry_m
from moo_dispatch.terminal.work_lists import WorkLists

NO_CALL = -1
CALL = np.dtype(
    [
        ("planned_s", "f8"),
        ("setup_s", "f8"),
        ("deadline_s", "f8"),
        ("tasks", "i4"),
        ("follows", "i4"),  # the call before it at its berth
    ]
)
# A task's place in its crane's list, which is the same in every instance.
MOVE = np.dtype(
    [
        ("stop_s", "f8"),  # before it: a hatch cover, or travel from another call
        ("call", "u4"),
        ("run_end", "i4"),  # the first task past this crane's run of tasks on the call
        ("stand", "u4"),  # the crane whose bays it is at: another's, at another berth
    ],
    align=True,
)


def call_table(calls: Sequence[Call], work: WorkLists) -> NDArray[np.void]:
    tasks = np.bincount(work.call)
    table = np.zeros(len(tasks), CALL)
    table["tasks"], table["deadline_s"], table["follows"] = tasks, np.inf, NO_CALL
    last_at: dict[str | None, int] = {}
    for index, call in enumerate(calls):
        follows = NO_CALL if call.berth is None else last_at.get(call.berth, NO_CALL)
        times_min = call.arrival_min, call.setup_min, call.deadline_min or np.inf
        table[index] = (*np.multiply(times_min, 60), tasks[index], follows)
        last_at[call.berth] = index
    return table


def move_table(
    layout: Layout, work: WorkLists, operations: Operations, gantry_s_per_m: float
) -> NDArray[np.void]:
    table, bay = np.zeros(len(work.call), MOVE), work.vessel_bay[0]
    table["call"], table["stand"] = work.call, work.stand
    same_crane, same_call = np.diff(work.crane) == 0, np.diff(work.call) == 0
    run_ends = np.append(np.flatnonzero(~(same_crane & same_call)) + 1, len(table))
    table["run_end"] = np.repeat(run_ends, np.diff(run_ends, prepend=0))
    table["stop_s"][1:] = operations.hatch_cover_s * (same_crane & same_call & (np.diff(bay) != 0))
    if operations.calls:
        road, at_m = layout.cranes.road[work.stand], layout.cranes.offset_m(work.stand, bay)
        for last in np.flatnonzero(same_crane & ~same_call):
            travel_m = gantry_m(layout.gaps, road[last], at_m[last], road[last + 1], at_m[last + 1])
            table["stop_s"][last + 1] = travel_m * gantry_s_per_m
    return table


def break_table(breaks: Iterable[Break]) -> Array:
    """Rows of (start, end) in seconds, in order, with those that touch joined."""
    spans: list[list[float]] = []
    for start, end in sorted((each.start_min, each.start_min + each.length_min) for each in breaks):
        if spans and start <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    return np.asarray(60 * np.reshape(spans, (-1, 2)), float)

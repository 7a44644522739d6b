"""Generated work lists for a schedule of calls."""

from collections.abc import Sequence

import numpy as np

from moo_dispatch.errors import InputError
from moo_dispatch.terminal.grid import GridMap
from moo_dispatch.terminal.operations import Operations
from moo_dispatch.terminal.work_lists import Storage, WorkLists, draw_blocks, stands

TASKS_PER_BAY = 40  # under one hatch cover, discharges and loads together
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly, with no random draw


def draw_call_lists(
    grid: GridMap,
    storage: Storage,
    operations: Operations,
    berths: Sequence[str],
    tasks: int,
    generators: Sequence[np.random.Generator],
) -> WorkLists:
    """A crane discharges each of its bays and then loads it. The calls' tasks scale to `tasks`."""
    calls, quay = operations.calls_in_order, grid.layout.cranes
    for idle in (call for call in calls if not call.cranes or max(call.cranes) >= len(quay)):
        raise InputError(f"the call {idle.name!r} needs tasks for some of the terminal's cranes")
    runs = sorted(
        (crane, index, sorted(call.cranes).index(crane), len(call.cranes), length)
        for index, call in enumerate(calls)
        for crane, length in zip(call.cranes, call.tasks, strict=True)
    )
    crane, call, rank, side_by_side, wanted = np.array(runs).T
    if tasks < len(runs):
        raise InputError(f"tasks: the calls need at least {len(runs)}")
    ends = np.rint(np.cumsum(wanted) * tasks / wanted.sum()).astype(np.int64)
    if not np.diff(ends, prepend=0).all():  # some run would be empty
        ends = np.arange(1, len(runs) + 1) + ends * (tasks - len(runs)) // tasks
    lengths, stand = np.diff(ends, prepend=0), stands(crane, call, calls, berths)

    run = np.repeat(np.arange(len(runs)), lengths)
    done = np.arange(tasks) - (ends - lengths)[run]
    per_bay = np.minimum(TASKS_PER_BAY, lengths)[run]
    # First bays differ in size, so that cranes don't all turn to loading together.
    bays_done, in_bay = np.divmod(done + (run * _GOLDEN % 1 * per_bay).astype(np.int64), per_bay)
    is_load = in_bay >= per_bay * (1 - np.array([each.load_share for each in calls]))[call[run]]
    # Each crane works to and fro along its own part of the vessel, so neighbours never cross.
    part = np.maximum(quay.bays[stand] // side_by_side, 1)[run]
    swing = np.abs((bays_done + part - 1) % np.maximum(2 * part - 2, 1) - (part - 1))
    vessel_bay = np.minimum(1 + rank[run] * part + swing, quay.bays[stand[run]])

    lists = np.repeat(stand, 2), np.tile([False, True], len(runs))
    block, block_bay = draw_blocks(grid, storage, *lists, 2 * run + is_load, generators)
    return WorkLists(
        np.searchsorted(crane[run], np.arange(len(quay) + 1)),
        np.broadcast_to(is_load, block.shape),
        block,
        np.broadcast_to(vessel_bay, block.shape),
        block_bay,
        call[run],
        stand[run],
    )

"""What a working day is assumed to be like, where nothing better is known."""

import math
from collections.abc import Sequence

import numpy as np

from moo_dispatch.terminal.equipment import KMH, Equipment, Move, Speed
from moo_dispatch.terminal.operations import Break, Call, Operations, Shift

PLANNED_MOVES_PER_H = 25.0
TWIN_SHARE = 0.1  # of tasks, which is 18% of containers
SHIFT_MIN, SHIFTS = 8 * 60, 7
# A call's tasks by crane. Stowage is never even, so one crane always has the longest list.
SPLITS = {1: (1.0,), 2: (0.62, 0.38), 3: (0.27, 0.42, 0.31), 4: (0.21, 0.32, 0.28, 0.19)}


def equipment(quay_s: float, yard_s: float, empty_kmh: float, gantry_mps: float) -> Equipment:
    return Equipment(
        quay_move=Move(0, 0, 0.25 * quay_s, 0.75 * quay_s),
        yard_move=Move(0, 0, 0.25 * yard_s, 0.75 * yard_s),
        empty=Speed(0.9 * empty_kmh * KMH, 1.1 * empty_kmh * KMH),
        loaded=Speed(0.65 * empty_kmh * KMH, 0.9 * empty_kmh * KMH),
        gantry=Speed(0.6 * gantry_mps, 1.4 * gantry_mps),
    )


def call(
    name: str, berth: str, hour: float, containers: int, cranes: Sequence[int], loads: float = 0.5
) -> Call:
    """It is due out when its longest list would end at the planned rate, with an hour to spare."""
    cranes = tuple(cranes[: max(SPLITS)])
    tasks = tuple(math.ceil(containers / (1 + TWIN_SHARE) * each) for each in SPLITS[len(cranes)])
    deadline_min = round(60 * (hour + 2 + max(tasks) / PLANNED_MOVES_PER_H))
    return Call(name, round(60 * hour), 60, deadline_min, berth, cranes, tasks, loads)


def _shifts(calls: Sequence[Call], trucks_per_crane: float) -> tuple[Shift, ...]:
    """Trucks for the cranes that should be at work. Half are kept on, in case the plan slips."""
    minutes = np.arange(SHIFTS * SHIFT_MIN)
    working = np.zeros(len(minutes))
    for each in calls:
        since_start = minutes - each.arrival_min - each.setup_min
        for tasks in each.tasks:
            working += (since_start >= 0) & (since_start < 60 * tasks / PLANNED_MOVES_PER_H)
    shifts, trucks = [], 0
    for number, cranes in enumerate(working.reshape(SHIFTS, -1)):
        at_a_typical_move = (cranes**2).sum() / max(cranes.sum(), 1)
        trucks = round(max(trucks_per_crane * max(at_a_typical_move, 1.5), trucks / 2))
        shifts.append(Shift(number * SHIFT_MIN, trucks))
    return tuple(shifts)


def operations(
    calls: Sequence[Call], blocks: int, trucks_per_crane: float, outside_share: float = 0.25
) -> Operations:
    """Every mechanic. Two blocks on a road share a yard crane; `outside_share` is of its moves."""
    ends_h = [each.arrival_min / 60 + max(each.tasks) / PLANNED_MOVES_PER_H for each in calls]
    tasks_per_h = sum(sum(each.tasks) for each in calls) / max(ends_h)
    outside_per_h = min(tasks_per_h * outside_share / (1 - outside_share), 3 * blocks)
    return Operations(
        calls=tuple(calls),
        late_chance=0.5,
        late_mean_min=20,
        max_trucks_per_crane=10,
        breaks=tuple(Break((shift + 0.5) * SHIFT_MIN, 30) for shift in range(SHIFTS)),
        hatch_cover_s=210,
        breakdown_every_h=40,
        yard_cranes=tuple(tuple(range(blocks)[first : first + 2]) for first in range(0, blocks, 2)),
        outside_trucks_per_h=round(outside_per_h, 1),
        twin_share=TWIN_SHARE,
        shifts=_shifts(calls, trucks_per_crane),
    )


def fleet(day: Operations) -> int:
    """The most trucks on any shift, or 0 if there are no shifts."""
    return max((shift.trucks for shift in day.shifts), default=0)

"""Giving a scenario its day: breaks and shifts by the clock, stoppages, and shared yard cranes."""

import math
from collections import Counter
from dataclasses import fields, replace
from itertools import dropwhile

from pydantic import ValidationError

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.reading.day_files import Day
from moo_dispatch.reading.places import finder
from moo_dispatch.reading.written_times import DAY_S, read_moments
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.operations import MAX_DAYS, MAX_PERIODS, Break, Operations, Shift
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream

DAY_MIN = DAY_S // 60
_WORKED_OUT = {"calls", "breaks", "shifts", "yard_cranes"}


def _minutes(key: str, texts: list[str], start_s: float | None) -> list[float]:
    """From the episode's start to these times of its first day, so perhaps below 0."""
    seconds, dated = read_moments(texts)
    for index, text in enumerate(texts):
        if math.isnan(seconds[index]) or dated[index]:
            raise InputError(
                f'day.{key}.{index}.start: {text!r} is no time of day, such as "14:00"'
            )
    if texts and start_s is None:
        raise InputError(f"day.{key} need a clock: give day.starts, or the vessels' arrivals")
    return [(each - (start_s or 0)) / 60 for each in seconds.tolist()]


def _days(scenario: Scenario, each_day: int) -> range:
    """From the day before, until the work would be over even at a quarter of the cranes' speed."""
    calls, work = scenario.operations.calls, scenario.work
    longest = (
        max(Counter(work.crane).values()) if work else scenario.tasks / scenario.working_cranes
    )
    work_min = 4 * longest * scenario.equipment.mean_s(scenario.equipment.quay_move) / 60
    last_min = max((max(c.arrival_min + work_min, c.deadline_min or 0) for c in calls), default=0)
    count = 1 + math.ceil(max(last_min, work_min) / DAY_MIN)
    return range(-1, min(count, MAX_DAYS - 1, MAX_PERIODS // max(each_day, 1) - 1))


def _breaks(scenario: Scenario, day: Day, start_s: float | None) -> tuple[Break, ...]:
    starts = _minutes("breaks", [each.start for each in day.breaks], start_s)
    spans = [
        (at := start % DAY_MIN + number * DAY_MIN, at + each.minutes, each)
        for number in _days(scenario, len(starts))
        for start, each in zip(starts, day.breaks, strict=True)
    ]
    return tuple(
        Break(max(start, 0), end - max(start, 0), each.cranes, each.trucks)
        for start, end, each in spans
        if end > 0
    )


def shift_starts(scenario: Scenario, day: Day, start_s: float | None) -> list[tuple[float, int]]:
    """Each shift's minute and trucks, from the one that is under way as the episode starts."""
    starts = _minutes("shifts", [each.start for each in day.shifts], start_s)
    trucks = [scenario.trucks if each.trucks is None else each.trucks for each in day.shifts]
    shifts = list(zip(starts, trucks, strict=True))
    if day.shifts_repeat:
        days = _days(scenario, len(starts))
        shifts = [(start % DAY_MIN + n * DAY_MIN, own) for n in days for start, own in shifts]
    if len(dict(shifts)) < len(shifts):
        raise InputError("day.shifts: two start at the same time")
    if shifts and not any(trucks):
        raise InputError("day.shifts: none has a truck")
    shifts.sort()
    return shifts[max(sum(start <= 0 for start, _ in shifts) - 1, 0) :]


def staffed(scenario: Scenario, shifts: list[tuple[float, int]]) -> Scenario:
    """The last shift that has trucks stays until the work is done."""
    shifts = list(dropwhile(lambda shift: not shift[1], shifts[::-1]))[::-1]
    if not shifts:
        return scenario
    shifts = [(0.0, 0)] * (shifts[0][0] > 0) + shifts
    own = tuple(Shift(max(start, 0), trucks) for start, trucks in shifts)
    operations = replace(scenario.operations, shifts=own if len(own) > 1 else ())
    return replace(scenario, operations=operations, trucks=max(each.trucks for each in own))


def _yard_cranes(scenario: Scenario, day: Day) -> tuple[tuple[int, ...], ...]:
    if not day.yard_cranes:
        return ()
    find = finder(scenario.map.layout.blocks)
    partial = scenario.terminal and scenario.terminal.laid_out  # it has only the list's blocks
    for index, names in enumerate(day.yard_cranes):
        for name in (name for name in names if find(name) < 0 and not partial):
            raise InputError(f"day.yard_cranes.{index}: there is no block {name!r}")
    served = (tuple(find(name) for name in own if find(name) >= 0) for own in day.yard_cranes)
    return tuple(filter(None, served))


def with_equipment_of(scenario: Scenario, day: Day) -> Scenario:
    """With the day's stoppages, yard cranes and other traffic, which need no clock."""
    names = {field.name for field in fields(Operations)} - _WORKED_OUT
    given = day.model_dump(include=names, exclude_none=True)
    try:
        operations = replace(scenario.operations, **given, yard_cranes=_yard_cranes(scenario, day))
    except ValidationError as error:
        raise InputError(f"day.{one_line(error)}") from error
    return replace(scenario, operations=operations)


def with_day(scenario: Scenario, day: Day, start_s: float | None) -> Scenario:
    """`scenario` has its calls and its fleet already."""
    scenario = with_equipment_of(scenario, day)
    operations = replace(scenario.operations, breaks=_breaks(scenario, day, start_s))
    scenario = staffed(
        replace(scenario, operations=operations), shift_starts(scenario, day, start_s)
    )
    if scenario.operations != Operations():
        draw_instances(scenario, Stream.FITTING, [0])  # it checks that the parts fit together
    return scenario

"""Vessels' calls, from a work list's columns and a scenario file's `[day]`."""

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from moo_dispatch.errors import InputError, look_up
from moo_dispatch.reading.day_files import Day, Visit
from moo_dispatch.reading.places import finder
from moo_dispatch.reading.rows import identity
from moo_dispatch.reading.tables import Table
from moo_dispatch.reading.written_numbers import UnreadableCellError
from moo_dispatch.reading.written_times import DAY_S, read_moments
from moo_dispatch.terminal.operations import MAX_CALLS, MAX_DAYS, Call
from moo_dispatch.terminal.own import WorkList
from moo_dispatch.terminal.scenario import Scenario

_TIMES = ("arrival", "deadline")


class Written(NamedTuple):
    """A value as it was written, and where."""

    text: str
    place: str


Facts = dict[str, dict[str, Written]]  # by vessel, then by arrival, deadline and berth


def _same(field: str, one: str, other: str) -> bool:
    if field in _TIMES and len(set(read_moments([one, other]).seconds)) == 1:
        return True
    return identity(one) == identity(other)


def listed_facts(table: Table, vessels: list[str]) -> Facts:
    """One row of a vessel's is enough to say, but two must agree."""
    facts: Facts = {vessel: {} for vessel in vessels}
    for field in (*_TIMES, "berth"):
        cells = table.columns.get(field, [])
        rows = zip(vessels, cells, table.lines, strict=False)
        firsts = {(vessel, cell): line for vessel, cell, line in reversed(list(rows)) if cell}
        for (vessel, cell), line in sorted(firsts.items(), key=lambda item: item[1]):
            first = facts[vessel].setdefault(field, Written(cell, f"row {line}"))
            if not _same(field, first.text, cell):
                raise InputError(
                    f"row {line}: the {field} of {vessel!r} is {cell[:40]!r}, but "
                    f"{first.text[:40]!r} in {first.place}; each call needs a Vessel of its own"
                )
    return facts


def _merged(day: Day, listed: Facts | None) -> tuple[Facts, dict[str, Visit]]:
    """A work list is newer than a scenario, so its word stands."""
    facts, visits = dict(listed or {}), dict[str, Visit]()
    names = {identity(name): name for name in facts}
    for index, visit in enumerate(day.calls):
        if listed is not None and identity(visit.vessel) not in names:
            raise InputError(f"it has no task for {visit.vessel!r}, of the scenario's day.calls")
        name = names.setdefault(identity(visit.vessel), visit.vessel)
        if visits.setdefault(name, visit) is not visit:
            raise InputError(f"day.calls: two are named {name!r}")
        given = visit.model_dump(include={*_TIMES, "berth"}, exclude_none=True)
        own = {field: Written(text, f"day.calls.{index}") for field, text in given.items()}
        facts[name] = own | facts.get(name, {})
    return facts, visits


def _seconds(written: dict[Any, Written]) -> dict[Any, tuple[float, bool]]:
    """From the first day's midnight, and whether a date was given."""
    entries = list(written.values())
    try:
        seconds, dated = read_moments([entry.text for entry in entries])
        for index in np.flatnonzero(np.isnan(seconds))[:1]:
            raise UnreadableCellError(index, "is no time, such as 2027-01-31 14:05 or 14:05")
        for index in np.flatnonzero(seconds > (MAX_DAYS - 1) * DAY_S)[:1]:
            raise UnreadableCellError(index, "is a year or more after another time")
    except UnreadableCellError as error:
        text, place = entries[error.index]
        raise InputError(f"{place}: {text[:40]!r} {error}") from error
    return dict(zip(written, zip(seconds.tolist(), dated.tolist(), strict=True), strict=True))


def _timed(facts: Facts, day: Day) -> tuple[dict[str, tuple[float, float | None]], float | None]:
    """Each vessel's arrival and deadline in minutes from the start, and the start on the clock."""
    written = {(name, f): own[f] for name, own in facts.items() for f in _TIMES if f in own}
    if opening := day.starts or next((shift.start for shift in day.shifts), None):
        written["", "start"] = Written(opening, "day.starts" if day.starts else "day.shifts.0")
    if not written:
        return dict.fromkeys(facts, (0.0, None)), None
    read = _seconds(written)
    arrivals = {name: read[name, "arrival"][0] for name in facts if (name, "arrival") in read}
    # A vessel with no arrival is alongside when the day starts.
    starts = [*arrivals.values()]
    if not arrivals or (day.starts and len(arrivals) < len(facts)):
        if not opening:
            place = next(iter(written.values())).place
            raise InputError(f"{place}: a deadline needs an Arrival, or a scenario's day.starts")
        starts.append(read["", "start"][0])
    start_s, times = min(starts), {}
    for name, own in facts.items():
        arrival_s = arrivals.get(name, start_s)
        deadline_s, dated = read.get((name, "deadline"), (None, True))
        if deadline_s is not None and deadline_s <= arrival_s:
            if dated:
                text, place = own["deadline"]
                raise InputError(
                    f"{place}: the deadline of {name!r}, {text}, is before its arrival"
                )
            deadline_s += DAY_S * (1 + (arrival_s - deadline_s) // DAY_S)
        times[name] = (arrival_s - start_s) / 60, deadline_s and (deadline_s - start_s) / 60
    return times, start_s % DAY_S


def _berths(scenario: Scenario, facts: Facts, cranes: dict[str, Counter[int]]) -> dict[str, str]:
    """Where none is given, a vessel lies at the berth whose cranes do most of its work.

    It waits for an earlier one there only if one of them needs all of the other's cranes.
    """
    known = {identity(berth): berth for berth in scenario.berths}
    described = not (scenario.terminal and scenario.terminal.laid_out)
    berths, last = {}, dict[str, set[int]]()
    for name, own in cranes.items():
        if given := facts[name].get("berth"):
            if described and identity(given.text) not in known:
                look_up(f"berth in {given.place}:", given.text, dict.fromkeys(scenario.berths))
            berth = known.setdefault(identity(given.text), given.text)
        elif described and own:
            tasks = Counter[str]()
            for crane, count in own.items():
                tasks[scenario.berths[crane]] += count
            berth = tasks.most_common(1)[0][0]
            earlier = last.get(berth, set())
            if not (earlier <= own.keys() or earlier >= own.keys()):
                continue
        else:
            continue
        berths[name], last[berth] = berth, set(own)
    return berths


def _cranes(
    scenario: Scenario, visits: dict[str, Visit], names: list[str]
) -> dict[str, Counter[int]]:
    cranes = {name: Counter[int]() for name in names}
    if work := scenario.work:
        for (name, crane), count in Counter(zip(work.vessels, work.crane, strict=True)).items():
            cranes[name][crane] = count
        return cranes
    find = finder(scenario.map.layout.cranes)
    for name, visit in visits.items():
        if not visit.tasks:
            raise InputError(f"day.calls: {name!r} needs tasks for its cranes, or a --work-list")
        for given, count in visit.tasks.items():
            if find(given) < 0:
                raise InputError(f"day.calls: {name!r} has tasks for an unknown crane {given!r}")
            cranes[name][find(given)] += count
    return cranes


def _in_order_of(work: WorkList, names: list[str]) -> WorkList:
    turn = {name: index for index, name in enumerate(names)}
    rows = np.lexsort(([turn[name] for name in work.vessels], work.crane)).tolist()
    return taken(work, rows)


def taken(work: WorkList, rows: list[int]) -> WorkList:
    columns = (getattr(work, name) for name in work.__dataclass_fields__)
    return WorkList(*(own and tuple(own[row] for row in rows) for own in columns))


def with_calls(scenario: Scenario, day: Day, listed: Facts | None) -> tuple[Scenario, float | None]:
    """Also the time of day at which the episode starts, in seconds, if anything says."""
    facts, visits = _merged(day, listed)
    times, start_s = _timed(facts, day)
    is_timed = any(own.keys() & _TIMES for own in facts.values())
    if not (visits or is_timed or (facts and (day.setup_min or day.late_chance))):
        return replace(scenario, operations=replace(scenario.operations, calls=())), start_s
    if len(facts) > MAX_CALLS:
        raise InputError(f"it has {len(facts):,} vessels; the limit is {MAX_CALLS:,}")
    names = sorted(facts, key=lambda name: times[name][0])
    cranes, calls = _cranes(scenario, visits, names), []
    berths = _berths(scenario, facts, cranes)
    for name in names:
        visit, (arrival_min, deadline_min) = visits.get(name, Visit(vessel=name)), times[name]
        setup_min = day.setup_min if visit.setup_min is None else visit.setup_min
        own = {} if scenario.work else cranes[name]
        lists = tuple(own), tuple(own.values()), visit.load_share
        calls.append(Call(name, arrival_min, setup_min, deadline_min, berths.get(name), *lists))
    scenario = replace(
        scenario,
        operations=replace(scenario.operations, calls=tuple(calls)),
        work=scenario.work and _in_order_of(scenario.work, names),
        tasks=sum(own.total() for own in cranes.values()),
    )
    return scenario, start_s

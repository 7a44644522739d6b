"""Planning a day's fleet: the trucks on each shift, and the way to dispatch them.

Everything is chosen on validation episodes. The figures that are shown come from test episodes.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError
from moo_dispatch.planning.differences import Gain
from moo_dispatch.planning.documents import Document, open_document
from moo_dispatch.planning.goals import Goals
from moo_dispatch.planning.levers import Effect, levers
from moo_dispatch.planning.rosters import MAX_SHIFTS, Roster, Shifts, unstaffed
from moo_dispatch.planning.sizing import REACHES, Sizing, required_share, scaled
from moo_dispatch.planning.trials import GANGS, WAYS, Days, Dispatching, Trial, likely
from moo_dispatch.reading.day_files import Day, Prices
from moo_dispatch.reading.scenarios import with_list
from moo_dispatch.reading.spelling import Spelling
from moo_dispatch.terminal.scenario import MAX_TRUCKS, Scenario
from moo_dispatch.terminal.seeds import Stream

AMPLE_PER_CRANE = (6, 12)  # trucks
CLOSE = 1.03  # a way that needs this many times the best one's truck-hours may yet match it
HELD_UP = 1.05  # of a vessel's longest stay under gangs
CURVE = (0.7, 0.8, 0.9, 1.0, 1.15, 1.35)  # of the recommended trucks
SETTLED_TASKS, SHOWN_EPISODES = 1_280_000, 128  # a long list varies less from day to day
MAX_FLEETS, MAX_EPISODES = 100, 2_500


class Brief(NamedTuple):
    """What there is to plan."""

    scenario: Scenario
    day: Day = Day()
    start_s: float | None = None  # the first arrival's time of day
    prices: Prices | None = None
    document: Document | None = None
    found: str = ""

    def named(self, name: str) -> Brief:
        return self._replace(scenario=replace(self.scenario, name=name))


def read_brief(name: str | Path | None, work_list: Path, spelling: Spelling = Spelling()) -> Brief:
    document = open_document(name)
    base, file = document.build()
    scenario, found, start_s = with_list(base, file, work_list, spelling)
    return Brief(scenario, file.day, start_s, file.prices, document, found)


class Request(NamedTuple):
    finish_within_min: float | None = None
    most_trucks: int | None = None
    fleets: Sequence[int] = ()  # to show besides; they don't bear on the answer
    episodes: int | None = None
    seed: int = 0
    workers: int = 1

    def check(self) -> None:
        if (within := self.finish_within_min) is not None and not 0 < within < np.inf:
            raise InputError(f"--finish-within must be a positive number of minutes, not {within}")
        if len(self.fleets) > MAX_FLEETS:
            raise InputError(f"a plan is limited to {MAX_FLEETS} fleet sizes")
        for trucks in (*self.fleets, 1 if self.most_trucks is None else self.most_trucks):
            if not 1 <= trucks <= MAX_TRUCKS:
                raise InputError(f"a fleet has from 1 to {MAX_TRUCKS:,} trucks, not {trucks}")
        if (self.episodes or 0) > MAX_EPISODES:
            raise InputError(f"a plan is limited to --episodes {MAX_EPISODES}")

    def counts(self, tasks: int) -> tuple[int, int]:
        """The episodes that shape a roster, and those that settle it."""
        if self.episodes:
            return self.episodes, 4 * self.episodes
        many = 32 * int(np.clip(SETTLED_TASKS / tasks / 32, 1, 12))
        return max(many // 64 * 8, 8), many


class Option(NamedTuple):
    way: Dispatching
    roster: Roster
    truck_hours: float
    trial: Trial


class WhatIf(NamedTuple):
    brief: Brief
    same_roster: Trial
    needs: Option | None  # the least with which it meets the same goals


@dataclass(frozen=True)
class FleetPlan:
    brief: Brief
    request: Request
    goals: Goals
    shifts: Shifts
    days: Days  # the test episodes
    chosen: Option
    gangs: Option | None  # the least with which gangs meet the same goals
    soonest: Trial  # with trucks to spare
    effects: list[Effect]
    sweep: list[Option]
    fleets: list[Option]
    what_ifs: list[WhatIf]

    @property
    def recommended_trucks(self) -> int | None:
        """The most on any shift, unless there are deadlines and no fleet meets a single one."""
        due = np.isfinite(self.goals.due_min)
        return None if due.any() and self.goals.missed[due].all() else max(self.chosen.roster)

    @property
    def saved_truck_hours(self) -> float | None:
        return self.gangs and self.gangs.truck_hours - self.chosen.truck_hours


def _with_trucks_to_spare(days: Days, goals: Goals, most: int, few: int) -> tuple[Dispatching, int]:
    """Too many trucks jam the yard, so the largest fleet need not be the quickest."""

    def delay_min(choice: tuple[Dispatching, int]) -> tuple[float, float]:
        trial = days.play(choice[0], days.scenario.resized(choice[1]), few)
        late_min = np.maximum(likely(goals.past_due_min(trial)), 0)
        return int(np.count_nonzero(late_min)), trial.turnaround_min.mean()

    fleets = [min(each * days.scenario.working_cranes, most) for each in AMPLE_PER_CRANE]
    return min(((way, n) for way in WAYS[:3] for n in fleets), key=delay_min)


def _first_guess(sizing: Sizing) -> Roster:
    """Each vessel's tasks, spread evenly over its stay."""
    scenario, goals, edges = sizing.days.scenario, sizing.goals, np.array(sizing.shifts.edges_min)
    assert scenario.work
    tasks = np.bincount(scenario.work.call_numbers(scenario.operations.calls_in_order))
    starts, ends = goals.planned_min[:, None], np.minimum(goals.aim_min, edges[-1])[:, None]
    overlaps = np.maximum(np.minimum(ends, edges[1:]) - np.maximum(starts, edges[:-1]), 0)
    busy = np.minimum(overlaps.sum(axis=0), np.diff(edges))
    rates = (tasks[:, None] * overlaps / (ends - starts)).sum(axis=0) / np.maximum(busy, 1)
    return scaled(rates, min(math.ceil(12 * rates.max()), sizing.most_trucks))  # minutes a task


def _against_gangs(sizing: Sizing, gangs: Roster) -> Sizing:
    """Trucks must not be saved by holding up a vessel that has no deadline of its own."""
    goals, stays = sizing.goals, sizing.trial(GANGS, gangs, sizing.many).finish_min
    held = goals.planned_min + HELD_UP * (stays.max(axis=0) - goals.planned_min)
    return replace(
        sizing, goals=replace(goals, held_min=np.where(np.isinf(goals.deadline_min), held, np.inf))
    )


def _search(
    sizing: Sizing, quickest: Dispatching, ample: Roster
) -> tuple[Dispatching, Roster, Roster | None]:
    """The way to dispatch, its roster, and the roster that gangs need."""
    hours = sizing.shifts.truck_hours
    sizing.calibrate(quickest, ample)
    shape = sizing.shaped(GANGS, _first_guess(sizing))
    found = {}
    if gangs := sizing.settled(GANGS, shape):
        found[GANGS], shape = gangs, shape._replace(roster=gangs)
        sizing = _against_gangs(sizing, gangs)
        sizing.calibrate(GANGS, gangs)
    needs = {way: sizing.foreseen(way, shape, REACHES[0]) for way in WAYS[1:]}
    rivals = sorted(needs, key=lambda way: hours(needs[way]))
    for way in rivals[:1] if gangs else dict.fromkeys([rivals[0], quickest]):
        if way != GANGS and not (gangs and hours(needs[way]) > CLOSE * hours(gangs)):
            start = tuple(np.rint(needs[way]).astype(int).tolist())
            if own := sizing.settled(way, sizing.shaped(way, start, rounds=2)):
                found[way] = own
    found = found or {quickest: sizing.trimmed(quickest, ample)}
    roster = min(found.values(), key=hours)
    near = CLOSE * hours(roster) + sizing.shifts.hours.max()
    for way in (GANGS, *(way for way in rivals if hours(needs[way]) <= near)):
        if found.get(way) != roster and sizing.holds(way, roster):
            may_spare = way == GANGS or hours(needs[way]) < hours(roster)
            found[way] = sizing.trimmed(way, roster) if may_spare else roster

    def rank(way: Dispatching) -> tuple[float, float]:
        return hours(found[way]), sizing.trial(way, found[way], sizing.many).turnaround_min.mean()

    way, gangs = min(found, key=rank), found.get(GANGS)
    if gangs and way != GANGS and not _beats_gangs(sizing, way, found[way], gangs):
        way = GANGS
    return way, found[way], gangs


def _beats_gangs(sizing: Sizing, way: Dispatching, roster: Roster, gangs: Roster) -> bool:
    """Given no more truck-hours, gangs must do worse by more than noise."""
    hours, own = sizing.shifts.truck_hours, sizing.trial(way, roster, sizing.many)
    if hours(roster) >= hours(gangs):
        gain = Gain.of(sizing.trial(GANGS, gangs, sizing.many).turnaround_min, own.turnaround_min)
    else:
        fewer = scaled(gangs, math.ceil(max(gangs) * hours(roster) / hours(gangs)))
        fewer = roster if fewer == gangs else fewer
        theirs = sizing.overruns_min(sizing.trial(GANGS, fewer, sizing.many), fewer)
        gain = Gain.of(theirs.max(axis=1), sizing.overruns_min(own, roster).max(axis=1))
    return gain.is_clear and gain.mean > 0


def _sizing(brief: Brief, days: Days, goals: Goals, request: Request, ends: Array) -> Sizing:
    """A deadline far off is no reason to plan every shift until then."""
    scenario = days.scenario
    until_min = min(
        goals.aim_min.max(), max(ends.max(), 8 * (ends - goals.planned_min).max()) * 1.5
    )
    shifts = Shifts.of(brief.scenario, brief.day, brief.start_s, until_min)
    if len(shifts) > MAX_SHIFTS:
        raise InputError(f"the work spans {len(shifts):,} shifts; a plan has {MAX_SHIFTS} at most")
    most = request.most_trucks or 2 * max(AMPLE_PER_CRANE) * scenario.working_cranes
    most = min(most, scenario.tasks, MAX_TRUCKS)
    return Sizing(days, goals, shifts, *request.counts(scenario.tasks), most)


def plan_fleet(
    brief: Brief, request: Request = Request(), what_ifs: Sequence[Brief] = ()
) -> FleetPlan:
    request.check()
    if brief.scenario.work is None:
        raise InputError("a plan needs a work list")
    for other in (
        each for each in what_ifs if each.scenario.call_names != brief.scenario.call_names
    ):
        raise InputError(f"the what-if {other.scenario.name!r} has other vessels, or another order")
    few, many = request.counts(brief.scenario.tasks)
    shown = many if request.episodes else min(many, SHOWN_EPISODES)

    def days_of(scenario: Scenario, stream: Stream) -> Days:
        return Days(unstaffed(scenario), stream, request.seed, request.workers)

    days = days_of(brief.scenario, Stream.VALIDATION)
    goals = Goals.given(days.scenario, request.finish_within_min)
    quickest, ample = _with_trucks_to_spare(days, goals, request.most_trucks or MAX_TRUCKS, few)
    soonest = days.play(quickest, days.scenario.resized(ample), many)
    goals, ends = goals.within_reach(soonest, required_share(many)), soonest.cleared_min.max(axis=0)
    sizing = _sizing(brief, days, goals, request, ends)
    shifts = sizing.shifts
    way, roster, gangs = _search(sizing, quickest, (ample,) * len(shifts))
    test = days_of(brief.scenario, Stream.TEST)

    def option(
        way: Dispatching, roster: Roster, count: int, days: Days = test, shifts: Shifts = shifts
    ) -> Option:
        trial = days.play(way, shifts.staff(days.scenario, roster), count)
        return Option(way, roster, shifts.truck_hours(roster), trial)

    def what_if(other: Brief) -> WhatIf:
        own_goals = replace(goals, planned_min=Goals.given(other.scenario, None).planned_min)
        own = _sizing(other, days_of(other.scenario, Stream.VALIDATION), own_goals, request, ends)
        same, days = own.shifts.following(shifts, roster), days_of(other.scenario, Stream.TEST)
        before, least = sizing.trial(way, roster, many), same
        # A second search would differ by noise alone, and show that as the what-if's doing.
        if Gain.of(before.turnaround_min, own.trial(way, same, many).turnaround_min).is_clear:
            own.calibrate(way, same)
            least = own.settled(way, own.shaped(way, same, rounds=3)) or ()
        needs = option(way, least, shown, days, own.shifts) if least else None
        return WhatIf(other, option(way, same, shown, days, own.shifts).trial, needs)

    chosen, effects, some = option(way, roster, shown), [], max(shown // 4, min(shown, 8))
    for kind, change, scenario, trucks in levers(test.scenario, roster):
        after = option(way, trucks, some, days_of(scenario, Stream.TEST)).trial.turnaround_min
        gain = Gain.of(chosen.trial.turnaround_min[:some], after)
        effects.append(Effect(kind, change, after, gain))
    ways = {way: roster} | ({GANGS: gangs} if gangs else {})
    curve = dict.fromkeys(
        (each, scaled(own, min(max(round(share * max(own)), 1), MAX_TRUCKS)))
        for each, own in ways.items()
        for share in CURVE
    )
    curve[GANGS, roster] = None
    swept = shown if brief.scenario.tasks * shown < SETTLED_TASKS / 4 else some
    in_order = sorted(curve, key=lambda point: (point[0] != way, shifts.truck_hours(point[1])))
    return FleetPlan(
        brief,
        request,
        goals,
        shifts,
        test,
        chosen,
        option(GANGS, gangs, shown) if gangs else None,
        soonest,
        effects,
        [option(each, own, shown if own == ways.get(each) else swept) for each, own in in_order],
        [
            option(each, (n,) * len(shifts), swept)
            for n in sorted({*request.fleets})
            for each in ways
        ],
        list(map(what_if, what_ifs)),
    )

"""What happens by the clock: calls, shifts and breaks, and so which cranes may be given a truck."""

import numpy as np

from moo_dispatch.simulator.calendar import schedule
from moo_dispatch.simulator.jit import inline, routine
from moo_dispatch.simulator.state import FREE, TIMETABLE, Records, State
from moo_dispatch.terminal.instances import Site
from moo_dispatch.terminal.timetable import NO_CALL


@inline
def after_break_s(site: Site, when_s: float) -> float:
    """The first time from then on at which a crane may start a move."""
    for row in range(len(site.crane_breaks)):
        if when_s < site.crane_breaks[row, 1]:
            return site.crane_breaks[row, 1] if when_s >= site.crane_breaks[row, 0] else when_s
    return when_s


@inline
def working_s(site: Site, from_s: float, until_s: float) -> float:
    """The time between the two that lies outside the cranes' breaks."""
    seconds = until_s - from_s
    for row in range(len(site.crane_breaks)):
        start_s, end_s = site.crane_breaks[row, 0], site.crane_breaks[row, 1]
        seconds -= max(min(end_s, until_s) - max(start_s, from_s), 0.0)
    return max(seconds, 0.0)


@inline
def available_s(site: Site, state: State, task: int, free_s: float) -> float:
    """When a crane that is free at `free_s` could start `task`, if its truck were there."""
    move = site.moves[task]
    when_s: float = max(free_s + move["stop_s"], state.calls[move["call"]]["ready_s"])
    return when_s


@inline
def refresh_barrier(site: Site, state: State, index: int) -> None:
    clock, crane = state.clock[0], state.cranes[index]
    # Every crane gets its first truck before any gets a second (Eq. 3.10).
    has_had_its_turn = (clock["decisions"] < clock["opening_decisions"]) & (
        crane["last_chosen"] >= 0
    )
    is_open = (
        (crane["remaining"] > 0)
        & (crane["working"] < site.max_trucks_per_crane)
        & (state.calls[crane["call"]]["is_open"] > 0)
        & (not has_had_its_turn)
    )
    clock["open_cranes"] += int(is_open) - int(state.barriers[index] == 0)
    state.barriers[index] = 0.0 if is_open else np.inf


@inline
def refresh_barriers(site: Site, state: State) -> None:
    for index in range(len(state.cranes)):
        refresh_barrier(site, state, index)


@inline
def reset(site: Site, state: State) -> None:
    known_s = np.inf if site.has_calls else 0.0
    for index in range(len(state.calls)):
        call = state.calls[index]
        call["arrival_s"], call["ready_s"], call["finish_s"] = known_s, known_s, np.inf
        call["unserved"], call["is_open"] = site.calls[index]["tasks"], not site.has_calls
    state.clock[0]["resting"] = site.has_timetable  # until it has had its say on time 0
    if site.has_timetable:
        schedule(state.calendar, site.trucks + TIMETABLE, 0.0)
    refresh_barriers(site, state)


@inline
def wake_trucks(state: State) -> None:
    clock = state.clock[0]
    if clock["open_cranes"] > 0 and not clock["resting"]:
        for index in range(clock["on_duty"]):
            if state.trucks[index]["phase"] == FREE:
                schedule(state.calendar, index, clock["now_s"])


@inline
def count_move(site: Site, state: State, task: int) -> None:
    call, now_s = state.calls[site.moves[task]["call"]], state.clock[0]["now_s"]
    call["unserved"] -= 1
    if call["unserved"] == 0:
        call["finish_s"] = now_s
        if site.has_calls:  # another may be waiting for the berth
            schedule(state.calendar, site.trucks + TIMETABLE, now_s)


@inline
def _move_call_on(site: Site, noise: Records, state: State, index: int) -> float:
    """It arrives, berths and opens. Gives the time of its next such step, where one is set."""
    call, plan, now_s = state.calls[index], site.calls[index], state.clock[0]["now_s"]
    if call["arrival_s"] == np.inf:
        arrival_s: float = plan["planned_s"] + noise[index]["late_s"]
        if arrival_s > now_s:
            return arrival_s
        call["arrival_s"] = now_s
    if call["ready_s"] == np.inf:
        if plan["follows"] != NO_CALL and state.calls[plan["follows"]]["unserved"] > 0:
            return np.inf
        call["ready_s"] = now_s + plan["setup_s"]
    opens_s: float = call["ready_s"] - site.opens_before_s
    if opens_s > now_s:
        return opens_s
    call["is_open"] = 1
    state.clock[0]["changes"] += 1
    return np.inf


@inline
def _change_shift(site: Site, state: State) -> float:
    """Trucks that come on duty start from the depot. Gives the time of the next change."""
    clock, row = state.clock[0], 1
    while row < len(site.shifts) and site.shifts[row, 0] <= clock["now_s"]:
        row += 1
    on_duty = int(site.shifts[row - 1, 1])
    for index in range(clock["on_duty"], on_duty):
        truck = state.trucks[index]
        if truck["phase"] == FREE:
            truck["road"], truck["at_m"], truck["last_crane"] = site.depot_road, site.depot_m, -1
            truck["zone"] = site.depot_zone
    if on_duty != clock["on_duty"]:
        clock["on_duty"], clock["neighbours_at"] = on_duty, -2
    return site.shifts[row, 0] if row < len(site.shifts) else np.inf


@inline
def _rest_trucks(site: Site, state: State) -> float:
    clock = state.clock[0]
    clock["resting"] = 0
    for row in range(len(site.truck_breaks)):
        if clock["now_s"] < site.truck_breaks[row, 1]:
            clock["resting"] = clock["now_s"] >= site.truck_breaks[row, 0]
            return float(site.truck_breaks[row, clock["resting"]])
    return np.inf


@routine
def catch_up(site: Site, noise: Records, state: State) -> None:
    """Do all that is due by now, and set the time at which more will be."""
    next_s = min(_change_shift(site, state), _rest_trucks(site, state))
    for index in range(len(state.calls)):
        if not state.calls[index]["is_open"]:
            next_s = min(next_s, _move_call_on(site, noise, state, index))
    schedule(state.calendar, site.trucks + TIMETABLE, next_s)
    refresh_barriers(site, state)
    wake_trucks(state)

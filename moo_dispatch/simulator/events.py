"""The terminal's mechanics: start an episode, dispatch a truck, advance to the next decision."""

import numpy as np

from moo_dispatch.simulator import estimates, outside_trucks, timetable
from moo_dispatch.simulator.calendar import NEXT, clear, schedule
from moo_dispatch.simulator.estimates import yard_stop
from moo_dispatch.simulator.jit import inline, routine
from moo_dispatch.simulator.state import (
    AT_BLOCK,
    AT_QUAY,
    FIRST_YARD_CRANE,
    FREE,
    GATE,
    ON_ROAD,
    QUAY_SERVICE,
    TIMETABLE,
    TO_QUAY,
    TO_ROAD,
    YARD_SERVICE,
    Record,
    Records,
    State,
)
from moo_dispatch.terminal.equipment import KMH
from moo_dispatch.terminal.instances import Site


@inline
def _reset_yard(site: Site, state: State) -> None:
    for index in range(len(state.yard_cranes)):
        yard, plan = state.yard_cranes[index], site.yard_cranes[index]
        yard["road"] = site.served_blocks[plan["first_block"]]["road"]
        yard["gantry_m"], yard["expected_free_s"] = plan["start_m"], 0.0
        yard["booked_road"], yard["booked_m"] = yard["road"], yard["gantry_m"]
        yard["queue"] = yard["inbound"] = yard["waiting"] = 0
        yard["outside_came"] = yard["outside_begun"] = yard["serves_outside"] = 0
    for index in range(len(state.road_queues)):
        state.road_queues[index] = 0


@routine
def reset(site: Site, state: State) -> None:
    """All trucks ask for work at time 0. Homes go round the cranes that have any."""
    working_cranes = 0
    for index in range(len(state.cranes)):
        crane = state.cranes[index]
        crane["remaining"] = site.first_task[index + 1] - site.first_task[index]
        # `head` always indexes a real task, so features need no test for an empty list.
        crane["head"] = crane["serving"] = min(site.first_task[index], len(state.log) - 1)
        crane["call"] = site.moves[crane["head"]]["call"]
        crane["assigned"] = crane["working"] = crane["heading"] = crane["queue"] = crane["busy"] = 0
        crane["idle_since_s"] = crane["expected_free_s"] = crane["outlook_until_s"] = 0.0
        crane["idle_s"] = 0.0
        crane["last_chosen"], state.barriers[index] = -1, np.inf
        if crane["remaining"] > 0:
            if working_cranes < site.trucks:
                state.trucks[working_cranes]["home"] = index
            working_cranes += 1
    clear(state.calendar)
    for index in range(site.trucks):
        truck = state.trucks[index]
        truck["phase"], truck["road"], truck["at_m"] = FREE, site.depot_road, site.depot_m
        truck["home"], truck["last_crane"] = state.trucks[index % working_cranes]["home"], -1
        truck["zone"] = site.depot_zone
        schedule(state.calendar, index, 0.0)
    _reset_yard(site, state)
    clock = state.clock[0]
    clock["now_s"] = clock["idle_s"] = clock["empty_m"] = clock["longest_wait_s"] = 0.0
    clock["decisions"] = clock["finished"] = clock["open_cranes"] = clock["changes"] = 0
    clock["gangs_for"] = clock["priced_for"] = clock["priced_at"] = -1
    clock["neighbours_at"], clock["on_duty"] = -2, site.shifts[0, 1]
    clock["opening_decisions"] = 0 if site.has_calls else min(clock["on_duty"], working_cranes)
    timetable.reset(site, state)
    outside_trucks.reset(site, state)


@inline
def duration_s(phase: int, truck: Record, task: Record, noise: Record) -> float:
    if phase == QUAY_SERVICE:
        seconds = noise["quay_s"]
    elif phase == YARD_SERVICE:
        seconds = truck["span_m"] / noise["yard_gantry_mps"] + noise["yard_s"]
    elif phase == ON_ROAD:
        seconds = truck["span_m"] / truck["road_mps"]
    else:
        loaded = task["is_load"] == (phase == TO_QUAY)
        seconds = truck["span_m"] / (noise["loaded_mps"] if loaded else noise["empty_mps"])
    return float(seconds)


@inline
def _begin(
    tasks: Records, noise: Records, state: State, index: int, phase: int, span_m: float, at_s: float
) -> None:
    """`at_s` lies ahead if a crane has taken the truck, but has to wait before it can start."""
    truck = state.trucks[index]
    truck["phase"], truck["since_s"], truck["span_m"] = phase, at_s, span_m
    lasts_s = duration_s(phase, truck, tasks[truck["task"]], noise[truck["task"]])
    schedule(state.calendar, index, at_s + lasts_s)


@inline
def _wait(state: State, index: int, phase: int) -> None:
    state.trucks[index]["phase"] = phase
    schedule(state.calendar, index, np.inf)


@inline
def _expect_at_quay(tasks: Records, state: State, number: int, when_s: float) -> None:
    state.log[number]["expected_at_quay_s"] = when_s
    state.cranes[tasks[number]["crane"]]["outlook_until_s"] = 0.0


@inline
def _drive(
    tasks: Records, noise: Records, state: State, index: int, to_yard: bool, metres: float
) -> None:
    truck, now_s = state.trucks[index], state.clock[0]["now_s"]
    task = tasks[truck["task"]]
    if to_yard:
        yard = state.yard_cranes[task["yard_crane"]]
        yard["inbound"] += 1
        yard["booked_road"], yard["booked_m"] = yard_stop(task)
        # A truck that is already on its target road has less to go than the bay's offset.
        on_road_m = min(yard_stop(task)[1], metres)
        truck["on_road_m"] = on_road_m
        _begin(tasks, noise, state, index, TO_ROAD, metres - on_road_m, now_s)
    else:
        state.cranes[task["crane"]]["heading"] += 1
        _begin(tasks, noise, state, index, TO_QUAY, metres, now_s)


@inline
def dispatch(site: Site, tasks: Records, noise: Records, state: State, chosen: int) -> None:
    """Give the waiting truck the head task of crane `chosen`, which must be allowed."""
    clock, crane = state.clock[0], state.cranes[chosen]
    index, number, now_s = clock["truck"], crane["head"], clock["now_s"]
    truck, task, entry = state.trucks[index], tasks[number], state.log[number]
    yard = state.yard_cranes[task["yard_crane"]]
    empty_m = estimates.empty_m(site, truck, task)
    backlog_s = estimates.backlog_s(site, yard, task, now_s, yard["inbound"])
    arrival_s = estimates.arrival_s(site, task, empty_m, backlog_s)
    _expect_at_quay(tasks, state, number, now_s + arrival_s)
    entry["truck"], entry["decision"] = index, clock["decisions"]
    entry["dispatched_s"], entry["empty_m"] = now_s, empty_m

    crane["remaining"] -= 1
    crane["assigned"] += 1
    crane["working"] += 1
    crane["last_chosen"] = clock["decisions"]
    if crane["remaining"] > 0:
        crane["head"] += 1
    call = site.moves[crane["head"]]["call"]
    if crane["remaining"] == 0 or call != crane["call"]:
        crane["call"] = call
        clock["changes"] += 1
    clock["empty_m"] += empty_m
    clock["decisions"] += 1
    if clock["decisions"] == clock["opening_decisions"]:
        timetable.refresh_barriers(site, state)
    else:
        timetable.refresh_barrier(site, state, chosen)
    truck["last_crane"], truck["zone"] = chosen, task["dropoff_zone"]
    clock["last_truck"], clock["last_crane"] = index, chosen
    truck["task"], truck["road"], truck["at_m"] = number, task["dropoff_road"], task["dropoff_m"]
    _drive(tasks, noise, state, index, task["is_load"], empty_m)


@inline
def _enter_road(tasks: Records, noise: Records, state: State, index: int) -> None:
    truck = state.trucks[index]
    queued = state.road_queues[yard_stop(tasks[truck["task"]])[0]]
    truck["road_mps"] = max(30 - 2 * queued, 10) * KMH  # Eq. 3.18
    state.log[truck["task"]]["road_entry_s"] = state.clock[0]["now_s"]
    _begin(tasks, noise, state, index, ON_ROAD, truck["on_road_m"], state.clock[0]["now_s"])


@inline
def _serve_at_block(site: Site, tasks: Records, noise: Records, state: State, index: int) -> None:
    number = state.trucks[index]["task"]
    task, start_s = tasks[number], timetable.after_break_s(site, state.clock[0]["now_s"])
    yard, (road, bay_m) = state.yard_cranes[task["yard_crane"]], yard_stop(task)
    gantry_m = estimates.gantry_m(site.gaps, yard["road"], yard["gantry_m"], road, bay_m)
    free_s = start_s + gantry_m * site.gantry_s_per_m + estimates.yard_handling_s(site, task)
    free_s += estimates.twin_s(site, task)
    yard["road"], yard["gantry_m"], yard["expected_free_s"] = road, bay_m, free_s
    if task["is_load"]:
        _expect_at_quay(tasks, state, number, free_s + task["loaded_m"] * site.loaded_s_per_m)
    state.log[number]["yard_start_s"] = start_s
    _begin(tasks, noise, state, index, YARD_SERVICE, gantry_m, start_s)


@inline
def _reach_block(site: Site, tasks: Records, noise: Records, state: State, index: int) -> None:
    truck, now_s = state.trucks[index], state.clock[0]["now_s"]
    number = truck["task"]
    task = tasks[number]
    yard = state.yard_cranes[task["yard_crane"]]
    state.log[number]["yard_arrival_s"] = now_s
    if yard["queue"] == 0:
        _serve_at_block(site, tasks, noise, state, index)
    else:
        if task["is_load"]:
            turn_s = now_s + estimates.backlog_s(site, yard, task, now_s, 0)
            _expect_at_quay(tasks, state, number, turn_s + estimates.fetch_and_carry_s(site, task))
        if yard["waiting"] == 0:
            yard["first_waiting"] = index
        else:
            state.trucks[yard["last_waiting"]]["behind"] = index
        yard["last_waiting"], truck["outside_ahead"] = index, yard["outside_came"]
        yard["waiting"] += 1
        _wait(state, index, AT_BLOCK)
    yard["inbound"] -= 1
    yard["queue"] += 1
    state.road_queues[yard_stop(task)[0]] += 1


@inline
def _next_at_block(site: Site, tasks: Records, noise: Records, state: State, which: int) -> None:
    """Yard crane `which` has finished a move. Ours or from outside, the first to come is next."""
    yard = state.yard_cranes[which]
    yard["expected_free_s"], yard["serves_outside"] = state.clock[0]["now_s"], 0
    yard["queue"] -= 1
    if yard["queue"] > 0:
        first = yard["first_waiting"]
        if yard["waiting"] > 0 and state.trucks[first]["outside_ahead"] == yard["outside_begun"]:
            yard["first_waiting"] = state.trucks[first]["behind"]
            yard["waiting"] -= 1
            _serve_at_block(site, tasks, noise, state, first)
        else:
            outside_trucks.serve(site, noise, state, which)


@inline
def _leave_block(site: Site, tasks: Records, noise: Records, state: State, index: int) -> None:
    number, now_s = state.trucks[index]["task"], state.clock[0]["now_s"]
    task = tasks[number]
    state.log[number]["yard_end_s"] = now_s
    state.road_queues[yard_stop(task)[0]] -= 1
    _next_at_block(site, tasks, noise, state, task["yard_crane"])
    if task["is_load"]:
        _expect_at_quay(tasks, state, number, now_s + task["loaded_m"] * site.loaded_s_per_m)


@inline
def _serve_at_quay(site: Site, tasks: Records, noise: Records, state: State, index: int) -> None:
    clock, number = state.clock[0], state.trucks[index]["task"]
    crane, start_s = state.cranes[tasks[number]["crane"]], clock["now_s"]
    wait_s = start_s - crane["idle_since_s"]
    if not site.is_plain:
        available_s = timetable.available_s(site, state, number, crane["idle_since_s"])
        wait_s = timetable.working_s(site, available_s, start_s)
        start_s = timetable.after_break_s(site, max(start_s, available_s))
    clock["idle_s"] += wait_s
    crane["idle_s"] += wait_s
    clock["longest_wait_s"] = max(clock["longest_wait_s"], wait_s)
    crane["busy"], crane["expected_free_s"] = 1, start_s + site.quay_cycle_s
    state.log[number]["quay_start_s"], state.log[number]["idle_s"] = start_s, wait_s
    _begin(tasks, noise, state, index, QUAY_SERVICE, 0.0, start_s)


@inline
def _reach_quay(site: Site, tasks: Records, noise: Records, state: State, index: int) -> None:
    number, now_s = state.trucks[index]["task"], state.clock[0]["now_s"]
    crane = state.cranes[tasks[number]["crane"]]
    crane["heading"] -= 1
    crane["queue"] += 1
    state.log[number]["quay_arrival_s"] = now_s
    _expect_at_quay(tasks, state, number, now_s)
    if crane["serving"] == number:
        _serve_at_quay(site, tasks, noise, state, index)
    else:
        _wait(state, index, AT_QUAY)


@inline
def _leave_quay(site: Site, tasks: Records, noise: Records, state: State, index: int) -> None:
    number, now_s = state.trucks[index]["task"], state.clock[0]["now_s"]
    crane = state.cranes[tasks[number]["crane"]]
    state.log[number]["quay_end_s"] = crane["idle_since_s"] = crane["expected_free_s"] = now_s
    crane["busy"], crane["outlook_until_s"] = 0, 0.0
    crane["queue"] -= 1
    crane["assigned"] -= 1
    crane["serving"] += 1
    timetable.count_move(site, state, number)
    if crane["assigned"] > 0:
        next_in_order = state.log[crane["serving"]]["truck"]
        if state.trucks[next_in_order]["phase"] == AT_QUAY:
            _serve_at_quay(site, tasks, noise, state, next_in_order)


@routine
def _other_event(site: Site, tasks: Records, noise: Records, state: State, kind: int) -> None:
    if kind == TIMETABLE:
        timetable.catch_up(site, noise, state)
    elif kind == GATE:
        outside_trucks.arrive(site, noise, state)
    else:
        schedule(state.calendar, site.trucks + kind, np.inf)
        _next_at_block(site, tasks, noise, state, kind - FIRST_YARD_CRANE)


@inline
def _end_service(site: Site, tasks: Records, noise: Records, state: State, index: int) -> None:
    """The truck leaves a crane, loaded or free."""
    truck = state.trucks[index]
    task, at_quay = tasks[truck["task"]], truck["phase"] == QUAY_SERVICE
    if at_quay:
        _leave_quay(site, tasks, noise, state, index)
    else:
        _leave_block(site, tasks, noise, state, index)
    if task["is_load"] != at_quay:
        _drive(tasks, noise, state, index, at_quay, task["loaded_m"])
        return
    state.cranes[task["crane"]]["working"] -= 1
    state.clock[0]["finished"] += 1
    truck["phase"] = FREE
    if not site.is_plain:
        timetable.refresh_barrier(site, state, task["crane"])
        if index >= state.clock[0]["on_duty"]:  # another may take the place that it leaves
            timetable.wake_trucks(state)


@inline
def advance(site: Site, tasks: Records, noise: Records, state: State) -> bool:
    """Run until a truck needs a task. False means that the episode is over."""
    clock = state.clock[0]
    while clock["finished"] < len(tasks) and state.calendar[NEXT]["due_s"] < np.inf:
        index = state.calendar[NEXT]["truck"]
        clock["now_s"] = state.calendar[NEXT]["due_s"]
        if index >= site.trucks:
            _other_event(site, tasks, noise, state, index - site.trucks)
            continue
        truck = state.trucks[index]
        phase = truck["phase"]
        if phase == TO_ROAD:
            _enter_road(tasks, noise, state, index)
        elif phase == ON_ROAD:
            _reach_block(site, tasks, noise, state, index)
        elif phase == TO_QUAY:
            _reach_quay(site, tasks, noise, state, index)
        else:
            if phase != FREE:
                _end_service(site, tasks, noise, state, index)
                if truck["phase"] != FREE:
                    continue
            if clock["open_cranes"] > 0 and index < clock["on_duty"] and not clock["resting"]:
                clock["truck"], clock["dice"] = index, noise[clock["decisions"]]["dice"]
                return True
            _wait(state, index, FREE)
    return False

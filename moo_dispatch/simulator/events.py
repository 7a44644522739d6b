"""The terminal's mechanics: start an episode, dispatch a truck, advance to the next decision."""

import numpy as np

from moo_dispatch.simulator import estimates
from moo_dispatch.simulator.calendar import NEXT, clear, schedule
from moo_dispatch.simulator.jit import inline, routine
from moo_dispatch.simulator.state import (
    AT_BLOCK,
    AT_QUAY,
    FREE,
    ON_ROAD,
    QUAY_SERVICE,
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
def _allow_all_with_work(state: State) -> None:
    for index in range(len(state.cranes)):
        state.barriers[index] = 0.0 if state.cranes[index]["remaining"] > 0 else np.inf


@routine
def reset(site: Site, state: State) -> None:
    """All trucks ask for work at time 0. Homes go round the cranes that have any."""
    working_cranes = 0
    for index in range(len(state.cranes)):
        crane = state.cranes[index]
        crane["remaining"] = site.first_task[index + 1] - site.first_task[index]
        # `head` always indexes a real task, so features need no test for an empty list.
        crane["head"] = crane["serving"] = min(site.first_task[index], len(state.log) - 1)
        crane["assigned"] = crane["working"] = crane["heading"] = crane["queue"] = crane["busy"] = 0
        crane["idle_since_s"] = crane["expected_free_s"] = crane["outlook_until_s"] = 0.0
        crane["last_chosen"] = -1
        if crane["remaining"] > 0:
            if working_cranes < site.trucks:
                state.trucks[working_cranes]["home"] = index
            working_cranes += 1
    _allow_all_with_work(state)
    clear(state.calendar)
    for index in range(site.trucks):
        truck = state.trucks[index]
        truck["phase"], truck["road"], truck["at_m"] = FREE, site.depot_road, site.depot_m
        truck["home"] = state.trucks[index % working_cranes]["home"]
        schedule(state.calendar, index, 0.0)
    for index in range(len(state.blocks)):
        block = state.blocks[index]
        block["gantry_m"], block["expected_free_s"] = site.block_middle_m[index], 0.0
        block["queue"] = block["inbound"] = 0
    for index in range(len(state.road_queues)):
        state.road_queues[index] = 0
    clock = state.clock[0]
    clock["now_s"] = clock["idle_s"] = clock["empty_m"] = 0.0
    clock["decisions"], clock["neighbours_at"] = 0, -2
    clock["opening_decisions"] = min(site.trucks, working_cranes)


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
    tasks: Records, noise: Records, state: State, index: int, phase: int, span_m: float
) -> None:
    truck, now_s = state.trucks[index], state.clock[0]["now_s"]
    truck["phase"], truck["since_s"], truck["span_m"] = phase, now_s, span_m
    lasts_s = duration_s(phase, truck, tasks[truck["task"]], noise[truck["task"]])
    schedule(state.calendar, index, now_s + lasts_s)


@inline
def _wait(state: State, index: int, phase: int) -> None:
    state.trucks[index]["phase"] = phase
    schedule(state.calendar, index, np.inf)


@inline
def _expect_at_quay(tasks: Records, state: State, number: int, when_s: float) -> None:
    state.log[number]["expected_at_quay_s"] = when_s
    state.cranes[tasks[number]["crane"]]["outlook_until_s"] = 0.0


@inline
def _yard_stop(task: Record) -> tuple[int, float]:
    if task["is_load"]:
        return task["pickup_road"], task["pickup_m"]
    return task["dropoff_road"], task["dropoff_m"]


@inline
def _drive(
    tasks: Records, noise: Records, state: State, index: int, to_yard: bool, metres: float
) -> None:
    truck = state.trucks[index]
    task = tasks[truck["task"]]
    if to_yard:
        state.blocks[task["block"]]["inbound"] += 1
        # A truck that is already on its target road has less to go than the bay's offset.
        on_road_m = min(_yard_stop(task)[1], metres)
        truck["on_road_m"] = on_road_m
        _begin(tasks, noise, state, index, TO_ROAD, metres - on_road_m)
    else:
        state.cranes[task["crane"]]["heading"] += 1
        _begin(tasks, noise, state, index, TO_QUAY, metres)


@inline
def dispatch(site: Site, tasks: Records, noise: Records, state: State, chosen: int) -> None:
    """Give the waiting truck the head task of crane `chosen`, which must be allowed."""
    clock, crane = state.clock[0], state.cranes[chosen]
    index, number, now_s = clock["truck"], crane["head"], clock["now_s"]
    truck, task, entry = state.trucks[index], tasks[number], state.log[number]
    block = state.blocks[task["block"]]
    empty_m = estimates.empty_m(site, truck, task)
    backlog_s = estimates.backlog_s(site, block, task, now_s, block["inbound"])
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
    clock["empty_m"] += empty_m
    clock["decisions"] += 1
    # Every crane gets its first truck before any gets a second (Eq. 3.10).
    if clock["decisions"] == clock["opening_decisions"]:
        _allow_all_with_work(state)
    elif clock["decisions"] < clock["opening_decisions"] or crane["remaining"] == 0:
        state.barriers[chosen] = np.inf
    clock["last_truck"], clock["last_crane"] = index, chosen
    truck["task"], truck["road"], truck["at_m"] = number, task["dropoff_road"], task["dropoff_m"]
    _drive(tasks, noise, state, index, task["is_load"], empty_m)


@inline
def _enter_road(tasks: Records, noise: Records, state: State, index: int) -> None:
    truck = state.trucks[index]
    queued = state.road_queues[_yard_stop(tasks[truck["task"]])[0]]
    truck["road_mps"] = max(30 - 2 * queued, 10) * KMH  # Eq. 3.18
    state.log[truck["task"]]["road_entry_s"] = state.clock[0]["now_s"]
    _begin(tasks, noise, state, index, ON_ROAD, truck["on_road_m"])


@inline
def _serve_at_block(site: Site, tasks: Records, noise: Records, state: State, index: int) -> None:
    number, now_s = state.trucks[index]["task"], state.clock[0]["now_s"]
    task = tasks[number]
    block, bay_m = state.blocks[task["block"]], _yard_stop(task)[1]
    gantry_m = abs(bay_m - block["gantry_m"])
    free_s = now_s + gantry_m * site.gantry_s_per_m + estimates.yard_handling_s(site, task)
    block["gantry_m"], block["expected_free_s"] = bay_m, free_s
    if task["is_load"]:
        _expect_at_quay(tasks, state, number, free_s + task["loaded_m"] * site.loaded_s_per_m)
    state.log[number]["yard_start_s"] = now_s
    _begin(tasks, noise, state, index, YARD_SERVICE, gantry_m)


@inline
def _reach_block(site: Site, tasks: Records, noise: Records, state: State, index: int) -> None:
    number, now_s = state.trucks[index]["task"], state.clock[0]["now_s"]
    task = tasks[number]
    block = state.blocks[task["block"]]
    state.log[number]["yard_arrival_s"] = now_s
    if block["queue"] == 0:
        _serve_at_block(site, tasks, noise, state, index)
    else:
        if task["is_load"]:
            turn_s = now_s + estimates.backlog_s(site, block, task, now_s, 0)
            _expect_at_quay(tasks, state, number, turn_s + estimates.fetch_and_carry_s(site, task))
        state.trucks[block["last_in_queue"]]["behind"] = index
        _wait(state, index, AT_BLOCK)
    block["last_in_queue"] = index
    block["inbound"] -= 1
    block["queue"] += 1
    state.road_queues[_yard_stop(task)[0]] += 1


@inline
def _leave_block(site: Site, tasks: Records, noise: Records, state: State, index: int) -> None:
    truck, now_s = state.trucks[index], state.clock[0]["now_s"]
    number = truck["task"]
    task = tasks[number]
    block = state.blocks[task["block"]]
    state.log[number]["yard_end_s"] = block["expected_free_s"] = now_s
    block["queue"] -= 1
    state.road_queues[_yard_stop(task)[0]] -= 1
    if block["queue"] > 0:
        _serve_at_block(site, tasks, noise, state, truck["behind"])
    if task["is_load"]:
        _expect_at_quay(tasks, state, number, now_s + task["loaded_m"] * site.loaded_s_per_m)


@inline
def _serve_at_quay(site: Site, tasks: Records, noise: Records, state: State, index: int) -> None:
    clock, number = state.clock[0], state.trucks[index]["task"]
    crane = state.cranes[tasks[number]["crane"]]
    clock["idle_s"] += clock["now_s"] - crane["idle_since_s"]
    crane["busy"], crane["expected_free_s"] = 1, clock["now_s"] + site.quay_cycle_s
    state.log[number]["quay_start_s"] = clock["now_s"]
    _begin(tasks, noise, state, index, QUAY_SERVICE, 0.0)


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
    if crane["assigned"] > 0:
        next_in_order = state.log[crane["serving"]]["truck"]
        if state.trucks[next_in_order]["phase"] == AT_QUAY:
            _serve_at_quay(site, tasks, noise, state, next_in_order)


@inline
def advance(site: Site, tasks: Records, noise: Records, state: State) -> bool:
    """Run until a truck needs a task. False means that the episode is over."""
    clock = state.clock[0]
    while state.calendar[NEXT]["due_s"] < np.inf:
        index = state.calendar[NEXT]["truck"]
        clock["now_s"] = state.calendar[NEXT]["due_s"]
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
                task, at_quay = tasks[truck["task"]], phase == QUAY_SERVICE
                if at_quay:
                    _leave_quay(site, tasks, noise, state, index)
                else:
                    _leave_block(site, tasks, noise, state, index)
                if task["is_load"] != at_quay:  # it has just picked its container up
                    _drive(tasks, noise, state, index, at_quay, task["loaded_m"])
                    continue
                state.cranes[task["crane"]]["working"] -= 1
                truck["phase"] = FREE
            if clock["decisions"] < len(tasks):
                clock["truck"], clock["dice"] = index, noise[clock["decisions"]]["dice"]
                return True
            _wait(state, index, FREE)
    return False


@inline
def idle_so_far_s(state: State) -> float:
    """Idle time up to now, counting the waits that are still going on."""
    clock = state.clock[0]
    idle_s: float = clock["idle_s"]
    for index in range(len(state.cranes)):
        crane = state.cranes[index]
        if not crane["busy"] and crane["remaining"] + crane["assigned"] > 0:
            idle_s += clock["now_s"] - crane["idle_since_s"]
    return idle_s

"""Playing a decision forward over imagined futures. The episode's own noise never comes here."""

from typing import Any

import numpy as np

from moo_dispatch.simulator import outside_trucks
from moo_dispatch.simulator.calendar import schedule
from moo_dispatch.simulator.events import duration_s
from moo_dispatch.simulator.jit import inline, kernel
from moo_dispatch.simulator.kernels import Workspace, play_on
from moo_dispatch.simulator.prices import DROPOFF_M, PICKUP_M
from moo_dispatch.simulator.program import Programs, unpack
from moo_dispatch.simulator.state import (
    FREE,
    TIMETABLE,
    TO_ROAD,
    Record,
    Records,
    State,
    episode_of,
)
from moo_dispatch.simulator.timetable import available_s, working_s
from moo_dispatch.terminal.instances import Site

NEXT_TRUCK_S = 200.0  # until a truck that has yet to be sent is at the quay


@inline
def _copy(source: Any, target: Any) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@inline
def _copy_state(source: State, target: State) -> None:
    _copy(source.clock, target.clock)
    _copy(source.trucks, target.trucks)
    _copy(source.cranes, target.cranes)
    _copy(source.barriers, target.barriers)
    _copy(source.yard_cranes, target.yard_cranes)
    _copy(source.calls, target.calls)
    for row in range(len(source.prices)):
        _copy(source.prices[row], target.prices[row])
    for row in range(len(source.slow)):
        _copy(source.slow[row], target.slow[row])
    _copy(source.road_queues, target.road_queues)
    _copy(source.calendar, target.calendar)
    for index in range(len(source.trucks)):  # only the tasks under way are ever read again
        truck = source.trucks[index]
        if truck["phase"] != FREE:
            target.log[truck["task"]] = source.log[truck["task"]]


@inline
def _redraw_operations(
    site: Site, tasks: Records, futures: Records, future: int, state: State
) -> None:
    """Give every operation under way a new end, given that it has not ended yet."""
    now_s = state.clock[0]["now_s"]
    for index in range(len(state.trucks)):
        truck = state.trucks[index]
        if truck["phase"] >= TO_ROAD:
            for attempt in range(len(futures)):
                noise = futures[(future + attempt) % len(futures), truck["task"]]
                lasts_s = duration_s(truck["phase"], truck, tasks[truck["task"]], noise)
                if truck["since_s"] + lasts_s >= now_s:
                    break
            schedule(state.calendar, index, max(truck["since_s"] + lasts_s, now_s))
    if site.has_timetable:  # its next event may be a late call's real arrival
        schedule(state.calendar, site.trucks + TIMETABLE, now_s)
    outside_trucks.redraw(site, futures[future], state)


@inline
def _idle_s(site: Site, state: State, crane: Record) -> float:
    """What it has had, and what it can no longer escape, by mean times."""
    now_s, idle_s = state.clock[0]["now_s"], float(crane["idle_s"])
    free_s = max(crane["expected_free_s"], now_s) if crane["busy"] else crane["idle_since_s"]
    for task in range(crane["serving"] + crane["busy"], crane["serving"] + crane["assigned"]):
        free_s = available_s(site, state, task, free_s)
        comes_s = max(state.log[task]["expected_at_quay_s"], now_s)
        idle_s += working_s(site, free_s, comes_s)
        free_s = max(free_s, comes_s) + site.quay_cycle_s
    if crane["remaining"] > 0:
        free_s = available_s(site, state, crane["head"], free_s)
        idle_s += working_s(site, free_s, now_s + NEXT_TRUCK_S)
    return idle_s


@inline
def _waste_m(tasks: Records, start: State, trial: State) -> float:
    """The trial's empty driving, less what its tasks would cost anyway at the start's prices."""
    clock, pickup_m, dropoff_m = trial.clock[0], start.prices[PICKUP_M], start.prices[DROPOFF_M]
    waste_m: float = clock["empty_m"]
    for index in range(len(start.cranes)):
        crane = start.cranes[index]
        for ahead in range(crane["remaining"] - trial.cranes[index]["remaining"]):
            task = tasks[crane["head"] + np.uint32(ahead)]
            waste_m -= task["pickup_m"] + pickup_m[task["pickup_zone"]]
            waste_m -= dropoff_m[task["dropoff_zone"]] - task["dropoff_m"]
            waste_m -= start.clock[0]["mean_price_m"]
    used_again = min((len(tasks) - clock["decisions"]) / clock["on_duty"], 1.0)
    for index in range(len(trial.trucks)):
        truck = trial.trucks[index]
        waste_m += used_again * (dropoff_m[truck["zone"]] - truck["at_m"])
    return waste_m


@kernel
def play_futures(
    site: Site,
    tasks: Records,
    futures: Records,
    chosen_futures: Any,
    live: State,
    episode: int,
    spares: State,
    programs: Programs,
    room: Workspace,
    candidates: Any,
    horizon_s: float,
    per_idle_s: Any,
    per_empty_m: float,
    costs: Any,
) -> None:
    """Fill `costs[future, candidate]`. `per_idle_s` has a weight for each crane.

    Costs only compare candidates: each includes much that is the same for all. `live` needs prices.
    """
    program = unpack(programs, 0, room.registers)
    start, trial = episode_of(spares, 0), episode_of(spares, 1)
    _copy_state(episode_of(live, episode), start)
    clock = start.clock[0]
    clock["is_imagined"] = 1
    for row in range(len(chosen_futures)):
        _redraw_operations(site, tasks, futures, chosen_futures[row], start)
        for column in range(len(candidates)):
            _copy_state(start, trial)
            noise, until_s = futures[chosen_futures[row]], clock["now_s"] + horizon_s
            play_on(site, tasks, noise, trial, program, room, candidates[column], until_s)
            cost = per_empty_m * _waste_m(tasks, start, trial)
            for index in range(len(trial.cranes)):
                cost += per_idle_s[index] * _idle_s(site, trial, trial.cranes[index])
            costs[row, column] = cost

"""Computing features for the truck that is waiting. Only those asked for are computed."""

from typing import Any

import numpy as np

from moo_dispatch.simulator import estimates, priced
from moo_dispatch.simulator.dice import uniform
from moo_dispatch.simulator.estimates import distance_m
from moo_dispatch.simulator.features import CROWDED, PRICES_AND_LISTS, TIMING, Feature, feature_bits
from moo_dispatch.simulator.gangs import observe_gangs
from moo_dispatch.simulator.jit import inline
from moo_dispatch.simulator.neighbours import refresh_onward, refresh_rivals
from moo_dispatch.simulator.state import Record, Records, State
from moo_dispatch.simulator.timetable import available_s
from moo_dispatch.terminal.instances import Site

# Features that share most of their work are computed together.
_COUNTS = feature_bits(["remaining", "working", "heading", "crane_queue"])
_ROTA = feature_bits(["last_chosen", "is_home"])
_TASK = feature_bits(["is_load", "is_discharge", "block_queue"])
_ROUTE = feature_bits(["loaded_m", "pickup_offset_m"])
_NEXT_LOADED, _NEXT_EMPTY = feature_bits(["next_loaded_m"]), feature_bits(["next_empty_m"])
_CRANE_DISTANCE = feature_bits(["crane_distance_m"])
_SLOW, _TIMING = feature_bits(PRICES_AND_LISTS), feature_bits(TIMING)
_CROWDED = feature_bits([CROWDED])
_EMPTY = feature_bits(["empty_m", "empty_s", "arrival_s"]) | _SLOW | _TIMING
_ARRIVAL = feature_bits(["arrival_s", "block_backlog_s"]) | _TIMING
_OUTLOOK = feature_bits(["supply", "demand", "workload_s", "cycle_s"]) | _TIMING
_GANGS = feature_bits(["gang_need", "gang_share", "gang_pace", "was_last"])
_ONWARD, _RIVAL, _DRAW = (feature_bits([name]) for name in ("onward_m", "rival_m", "draw"))


@inline
def _refresh_outlook(site: Site, state: State, crane: Record) -> None:
    """Recount a crane's supply, and work out when its assigned tasks should be done.

    Both hold until one of its trucks has news, or the next one comes into the window.
    """
    now_s = state.clock[0]["now_s"]
    supply, covered_until_s, until_s = crane["busy"], crane["expected_free_s"], np.inf
    for position in range(crane["busy"], crane["assigned"]):
        expected_s = state.log[crane["serving"] + position]["expected_at_quay_s"]
        if not site.is_plain:
            covered_until_s = available_s(site, state, crane["serving"] + position, covered_until_s)
        covered_until_s = max(covered_until_s, expected_s) + site.quay_cycle_s
        counts_from_s = expected_s - site.supply_window_s
        supply += counts_from_s <= now_s
        until_s = min(until_s, counts_from_s if counts_from_s > now_s else np.inf)
    crane["supply"], crane["covered_until_s"] = supply, covered_until_s
    crane["outlook_until_s"] = until_s


@inline
def _counts(state: State, out: Any) -> None:
    for column in range(len(state.cranes)):
        crane = state.cranes[column]
        out[Feature.remaining.value, column] = crane["remaining"]
        out[Feature.working.value, column] = crane["working"]
        out[Feature.heading.value, column] = crane["heading"]
        out[Feature.crane_queue.value, column] = crane["queue"]


@inline
def _rota(cranes: Records, truck: Record, out: Any) -> None:
    for column in range(len(cranes)):
        out[Feature.last_chosen.value, column] = cranes[column]["last_chosen"]
        out[Feature.is_home.value, column] = column == truck["home"]


@inline
def _head_task(tasks: Records, state: State, out: Any) -> None:
    for column in range(len(state.cranes)):
        task = tasks[state.cranes[column]["head"]]
        out[Feature.is_load.value, column] = task["is_load"]
        out[Feature.is_discharge.value, column] = not task["is_load"]
        out[Feature.block_queue.value, column] = state.yard_cranes[task["yard_crane"]]["queue"]


@inline
def _route(tasks: Records, cranes: Records, out: Any) -> None:
    for column in range(len(cranes)):
        task = tasks[cranes[column]["head"]]
        out[Feature.loaded_m.value, column] = task["loaded_m"]
        out[Feature.pickup_offset_m.value, column] = task["pickup_m"]


@inline
def _second_task(crane: Record) -> tuple[int, bool]:
    """The head task stands in where none follows it."""
    exists = crane["remaining"] > 1
    return crane["head"] + np.uint32(exists), exists


@inline
def _next_loaded(tasks: Records, cranes: Records, out: Any) -> None:
    for column in range(len(cranes)):
        number, exists = _second_task(cranes[column])
        out[Feature.next_loaded_m.value, column] = tasks[number]["loaded_m"] * exists


@inline
def _next_empty(site: Site, tasks: Records, cranes: Records, truck: Record, out: Any) -> None:
    for column in range(len(cranes)):
        number, exists = _second_task(cranes[column])
        out[Feature.next_empty_m.value, column] = (
            estimates.empty_m(site, truck, tasks[number]) * exists
        )


@inline
def _crane_distance(site: Site, tasks: Records, cranes: Records, truck: Record, out: Any) -> None:
    for column in range(len(cranes)):
        task = tasks[cranes[column]["head"]]
        road = task["dropoff_road"] if task["is_load"] else task["pickup_road"]
        bay_m = task["dropoff_m"] if task["is_load"] else task["pickup_m"]
        metres = distance_m(site.gaps, truck["road"], truck["at_m"], road, bay_m)
        out[Feature.crane_distance_m.value, column] = metres


@inline
def _empty_leg(site: Site, tasks: Records, cranes: Records, truck: Record, out: Any) -> None:
    for column in range(len(cranes)):
        empty_m = estimates.empty_m(site, truck, tasks[cranes[column]["head"]])
        out[Feature.empty_m.value, column] = empty_m
        out[Feature.empty_s.value, column] = empty_m * site.empty_s_per_m


@inline
def _arrival(site: Site, tasks: Records, state: State, out: Any) -> None:
    now_s = state.clock[0]["now_s"]
    for column in range(len(state.cranes)):
        task, empty_m = tasks[state.cranes[column]["head"]], out[Feature.empty_m.value, column]
        yard = state.yard_cranes[task["yard_crane"]]
        backlog_s = estimates.backlog_s(site, yard, task, now_s, yard["inbound"])
        out[Feature.block_backlog_s.value, column] = backlog_s
        out[Feature.arrival_s.value, column] = estimates.arrival_s(site, task, empty_m, backlog_s)


@inline
def _outlook(site: Site, state: State, out: Any) -> None:
    now_s, moves_per_window = state.clock[0]["now_s"], site.supply_window_s / site.quay_cycle_s
    for column in range(len(state.cranes)):
        crane = state.cranes[column]
        if crane["outlook_until_s"] <= now_s:
            _refresh_outlook(site, state, crane)
        unserved = float(crane["remaining"] + crane["assigned"])
        back_to_back_s = (crane["assigned"] - crane["busy"]) * site.quay_cycle_s
        out[Feature.supply.value, column] = crane["supply"]
        out[Feature.demand.value, column] = min(moves_per_window, unserved)
        out[Feature.workload_s.value, column] = max(
            crane["covered_until_s"] - now_s, back_to_back_s
        )
        out[Feature.cycle_s.value, column] = site.quay_cycle_s


@inline
def _draws(state: State, out: Any) -> None:
    for column in range(len(state.cranes)):
        out[Feature.draw.value, column] = uniform(state.clock[0]["dice"], column)


@inline
def observe(site: Site, tasks: Records, state: State, wanted: int, out: Any) -> None:  # noqa: C901
    """Fill `out[feature, crane]`. Columns of cranes with nothing left mean nothing."""
    clock = state.clock[0]
    truck = state.trucks[clock["truck"]]
    if wanted & _COUNTS:
        _counts(state, out)
    if wanted & _ROTA:
        _rota(state.cranes, truck, out)
    if wanted & _TASK:
        _head_task(tasks, state, out)
    if wanted & _ROUTE:
        _route(tasks, state.cranes, out)
    if wanted & _NEXT_LOADED:
        _next_loaded(tasks, state.cranes, out)
    if wanted & _NEXT_EMPTY:
        _next_empty(site, tasks, state.cranes, truck, out)
    if wanted & _CRANE_DISTANCE:
        _crane_distance(site, tasks, state.cranes, truck, out)
    if wanted & _EMPTY:
        _empty_leg(site, tasks, state.cranes, truck, out)
    if wanted & _ARRIVAL:
        _arrival(site, tasks, state, out)
    if wanted & _OUTLOOK:
        _outlook(site, state, out)
    if wanted & _ONWARD:
        refresh_onward(site, tasks, state, out[Feature.onward_m.value])
    if wanted & _RIVAL:
        refresh_rivals(site, tasks, state, out[Feature.rival_m.value])
    clock["neighbours_at"] = clock["decisions"]
    if wanted & _SLOW:
        priced.observe_slow(site, tasks, state, out)
    if wanted & _TIMING:
        priced.observe_timing(site, tasks, state, out)
    if wanted & _CROWDED:
        priced.observe_crowding(state, out)
    if wanted & _GANGS:
        observe_gangs(site, tasks, state, out)
    if wanted & _DRAW:
        _draws(state, out)

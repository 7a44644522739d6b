"""Computing features for the truck that is waiting. Only those asked for are computed."""

from typing import Any

import numpy as np

from moo_dispatch.simulator import estimates
from moo_dispatch.simulator.estimates import distance_m
from moo_dispatch.simulator.features import Feature, feature_bits
from moo_dispatch.simulator.jit import inline
from moo_dispatch.simulator.neighbours import refresh_onward, refresh_rivals
from moo_dispatch.simulator.state import Record, Records, State
from moo_dispatch.terminal.instances import Site

# Features that share most of their work are computed together.
_COUNTS = feature_bits(["remaining", "working", "heading", "crane_queue", "last_chosen", "is_home"])
_TASK = feature_bits(["is_load", "is_discharge", "loaded_m", "block_queue", "gantry_m"])
_SECOND_TASK = feature_bits(["next_loaded_m", "next_backlog_s", "next_reach_m"])
_ARRIVAL = feature_bits(["arrival_s", "block_backlog_s", "slack_s"])
_EMPTY = feature_bits(["empty_m", "empty_s", "arrival_s", "slack_s"])
_OUTLOOK = feature_bits(["supply", "demand", "workload_s", "slack_s"])
_SAME_FOR_ALL = feature_bits(["cycle_s", "progress"])


@inline
def _refresh_outlook(site: Site, state: State, crane: Record) -> None:
    """Recount a crane's supply, and work out when its assigned tasks should be done.

    Both hold until one of its trucks has news, or the next one comes into the window.
    """
    now_s = state.clock[0]["now_s"]
    supply, covered_until_s, until_s = crane["busy"], crane["expected_free_s"], np.inf
    for position in range(crane["busy"], crane["assigned"]):
        expected_s = state.log[crane["serving"] + position]["expected_at_quay_s"]
        covered_until_s = max(covered_until_s, expected_s) + site.quay_cycle_s
        counts_from_s = expected_s - site.supply_window_s
        supply += counts_from_s <= now_s
        until_s = min(until_s, counts_from_s if counts_from_s > now_s else np.inf)
    crane["supply"], crane["covered_until_s"] = supply, covered_until_s
    crane["outlook_until_s"] = until_s


@inline
def _draw(dice: int, crane: int) -> float:
    """A hash to [0, 1). Its products fit 63 bits, so Python and Numba agree."""
    bits = (np.int64(dice) + crane * 0x9E3779B9) & 0xFFFFFFFF
    for _ in range(2):
        bits = (((bits >> 16) ^ bits) * 0x45D9F3B) & 0xFFFFFFFF
    return float((bits >> 16) ^ bits) / 2**32


@inline
def observe(site: Site, tasks: Records, state: State, wanted: int, out: Any) -> None:  # noqa: C901, PLR0912, PLR0915
    """Fill `out[feature, crane]`. Columns of cranes with nothing left mean nothing."""
    clock, cranes = state.clock[0], state.cranes
    truck, now_s = state.trucks[clock["truck"]], clock["now_s"]
    columns = range(len(cranes))
    if wanted & _COUNTS:
        for column in columns:
            crane = cranes[column]
            out[Feature.remaining.value, column] = crane["remaining"]
            out[Feature.working.value, column] = crane["working"]
            out[Feature.heading.value, column] = crane["heading"]
            out[Feature.crane_queue.value, column] = crane["queue"]
            out[Feature.last_chosen.value, column] = crane["last_chosen"]
            out[Feature.is_home.value, column] = column == truck["home"]
    if wanted & _TASK:
        for column in columns:
            task = tasks[cranes[column]["head"]]
            block = state.blocks[task["block"]]
            out[Feature.is_load.value, column] = task["is_load"]
            out[Feature.is_discharge.value, column] = not task["is_load"]
            out[Feature.loaded_m.value, column] = task["loaded_m"]
            out[Feature.block_queue.value, column] = block["queue"]
            bay_m = task["pickup_m"] if task["is_load"] else task["dropoff_m"]
            out[Feature.gantry_m.value, column] = abs(bay_m - block["gantry_m"])
    if wanted & _SECOND_TASK:
        for column in columns:
            exists = cranes[column]["remaining"] > 1
            task = tasks[cranes[column]["head"] + np.uint32(exists)]
            block = state.blocks[task["block"]]
            backlog_s = estimates.backlog_s(site, block, task, now_s, block["inbound"])
            out[Feature.next_loaded_m.value, column] = task["loaded_m"] * exists
            out[Feature.next_backlog_s.value, column] = backlog_s * exists
            out[Feature.next_reach_m.value, column] = estimates.empty_m(site, truck, task) * exists
    if wanted >> Feature.crane_distance_m.value & 1:
        for column in columns:
            task = tasks[cranes[column]["head"]]
            road = task["dropoff_road"] if task["is_load"] else task["pickup_road"]
            bay_m = task["dropoff_m"] if task["is_load"] else task["pickup_m"]
            out[Feature.crane_distance_m.value, column] = distance_m(
                site.gaps, truck["road"], truck["at_m"], road, bay_m
            )
    if wanted & _EMPTY:
        for column in columns:
            empty_m = estimates.empty_m(site, truck, tasks[cranes[column]["head"]])
            out[Feature.empty_m.value, column] = empty_m
            out[Feature.empty_s.value, column] = empty_m * site.empty_s_per_m
    if wanted & _ARRIVAL:
        for column in columns:
            task = tasks[cranes[column]["head"]]
            block = state.blocks[task["block"]]
            backlog_s = estimates.backlog_s(site, block, task, now_s, block["inbound"])
            out[Feature.block_backlog_s.value, column] = backlog_s
            out[Feature.arrival_s.value, column] = estimates.arrival_s(
                site, task, out[Feature.empty_m.value, column], backlog_s
            )
    if wanted & _OUTLOOK:
        moves_per_window = site.supply_window_s / site.quay_cycle_s
        for column in columns:
            crane = cranes[column]
            if crane["outlook_until_s"] <= now_s:
                _refresh_outlook(site, state, crane)
            unserved = float(crane["remaining"] + crane["assigned"])
            back_to_back_s = (crane["assigned"] - crane["busy"]) * site.quay_cycle_s
            workload_s = max(crane["covered_until_s"] - now_s, back_to_back_s)
            out[Feature.supply.value, column] = crane["supply"]
            out[Feature.demand.value, column] = min(moves_per_window, unserved)
            out[Feature.workload_s.value, column] = workload_s
            out[Feature.slack_s.value, column] = workload_s - out[Feature.arrival_s.value, column]
    if wanted >> Feature.onward_m.value & 1:
        refresh_onward(site, tasks, state)
        for column in columns:
            out[Feature.onward_m.value, column] = cranes[column]["onward_m"]
    if wanted >> Feature.rival_m.value & 1:
        refresh_rivals(site, tasks, state)
        for column in columns:
            out[Feature.rival_m.value, column] = cranes[column]["rival_m"]
    clock["neighbours_at"] = clock["decisions"]
    if wanted & _SAME_FOR_ALL:
        progress = clock["decisions"] / len(tasks)
        for column in columns:
            out[Feature.cycle_s.value, column] = site.quay_cycle_s
            out[Feature.progress.value, column] = progress
    if wanted >> Feature.draw.value & 1:
        for column in columns:
            out[Feature.draw.value, column] = _draw(clock["dice"], column)

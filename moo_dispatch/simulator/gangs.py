"""What gangs are sized by. They are dealt anew only when a crane starts or ends a call."""

from typing import Any

import numpy as np

from moo_dispatch.simulator import estimates
from moo_dispatch.simulator.features import Feature
from moo_dispatch.simulator.jit import inline, routine
from moo_dispatch.simulator.state import Record, Records, State
from moo_dispatch.terminal.instances import Site

SAMPLED_TASKS = 40  # of a crane's list, for its round trip
GROSS_OVER_NET = 1.25  # a crane that is never starved still stops, for hatches and breaks


@inline
def left_on_call(site: Site, crane: Record) -> int:
    """The crane's undispatched tasks on the call of its head task."""
    left: int = site.moves[crane["head"]]["run_end"] - crane["head"]
    return left if crane["remaining"] > 0 else 0


@inline
def _round_trip_s(site: Site, task: Record) -> float:
    back_m = estimates.distance_m(
        site.gaps, task["dropoff_road"], task["dropoff_m"], task["pickup_road"], task["pickup_m"]
    )
    yard_s = (
        site.yard_gantry_s + estimates.yard_handling_s(site, task) + estimates.twin_s(site, task)
    )
    driving_s: float = task["loaded_m"] * site.loaded_s_per_m + back_m * site.empty_s_per_m
    return driving_s + yard_s + site.quay_cycle_s


@routine
def _deal(site: Site, tasks: Records, state: State) -> None:
    for index in range(len(state.cranes)):
        state.calls[state.cranes[index]["call"]]["longest_dealt"] = 1
    for index in range(len(state.cranes)):
        crane = state.cranes[index]
        call = state.calls[crane["call"]]
        call["longest_dealt"] = max(call["longest_dealt"], left_on_call(site, crane))
    for index in range(len(state.cranes)):
        crane = state.cranes[index]
        left, trips_s = max(left_on_call(site, crane), 1), 0.0
        samples = min(left, SAMPLED_TASKS)
        for sample in range(samples):
            trips_s += _round_trip_s(site, tasks[int(crane["head"]) + sample * left // samples])
        crane["gang_need"] = trips_s / samples / site.quay_cycle_s
        crane["gang_share"] = left / state.calls[crane["call"]]["longest_dealt"]
        to_go_s = site.calls[crane["call"]]["deadline_s"] - state.clock[0]["now_s"]
        work_s = left * site.quay_cycle_s * GROSS_OVER_NET
        crane["gang_pace"] = (
            work_s / max(to_go_s, work_s) if to_go_s < np.inf else crane["gang_share"]
        )


@inline
def observe_gangs(site: Site, tasks: Records, state: State, out: Any) -> None:
    clock = state.clock[0]
    if clock["gangs_for"] != clock["changes"]:
        _deal(site, tasks, state)
        clock["gangs_for"] = clock["changes"]
    for column in range(len(state.cranes)):
        out[Feature.gang_need.value, column] = state.cranes[column]["gang_need"]
        out[Feature.gang_share.value, column] = state.cranes[column]["gang_share"]
        out[Feature.gang_pace.value, column] = state.cranes[column]["gang_pace"]
        out[Feature.was_last.value, column] = column == state.trucks[clock["truck"]]["last_crane"]

"""When trucks and cranes should be free, by mean times. Neither noise nor calendar comes here."""

from typing import Any, NamedTuple

import numpy as np

from moo_dispatch.simulator import estimates
from moo_dispatch.simulator.jit import inline, kernel
from moo_dispatch.simulator.state import (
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
    episode_of,
)
from moo_dispatch.simulator.timetable import after_break_s, available_s
from moo_dispatch.terminal.instances import Site

NONE = -1


def _table(**kinds: Any) -> np.dtype[np.void]:
    fields = [(name, kind) for kind, names in kinds.items() for name in names.split()]
    return np.dtype([(name, PLACE if kind == "place" else kind) for name, kind in fields], True)


# docs/python.md defines every field.
PLACE = np.dtype([("road", "i8"), ("at_m", "f8")])
TRUCK = _table(place="place", f8="free_s", i4="task crane", bool="on_duty")
CRANE = _table(f8="free_s", i4="remaining working awaited")
TASK = _table(
    place="pickup dropoff",
    f8="loaded_m need_s lead_s yard_free_s",
    i4="number call left_on_call block yard_crane containers",
    bool="exists is_open is_load",
)


class Forecast(NamedTuple):
    """Each has a leading axis of episodes."""

    trucks: Records
    cranes: Records
    yard_free_s: Any


@inline
def _put(place: Record, road: int, at_m: float) -> None:
    place["road"], place["at_m"] = road, at_m


@inline
def _yard_move_s(site: Site, task: Record) -> float:
    return site.yard_gantry_s + estimates.yard_handling_s(site, task) + estimates.twin_s(site, task)


@inline
def _clear_yard_queues(site: Site, tasks: Records, state: State, out: Records, free_s: Any) -> None:
    outside_s = site.yard_gantry_s + (site.yard_store_s + site.yard_fetch_s) / 2
    for which in range(len(state.yard_cranes)):
        yard = state.yard_cranes[which]
        end_s = max(yard["expected_free_s"], state.clock[0]["now_s"])
        index, served_outside = yard["first_waiting"], yard["outside_begun"]
        for _ in range(yard["waiting"]):
            truck = state.trucks[index]
            end_s += (truck["outside_ahead"] - served_outside) * outside_s
            end_s = after_break_s(site, end_s) + _yard_move_s(site, tasks[truck["task"]])
            out[index]["free_s"] = end_s
            index, served_outside = truck["behind"], truck["outside_ahead"]
        free_s[which] = end_s + (yard["outside_came"] - served_outside) * outside_s


@inline
def _drive_ends_s(site: Site, task: Record, truck: Record, now_s: float) -> float:
    loaded = task["is_load"] == (truck["phase"] == TO_QUAY)
    s_per_m = site.loaded_s_per_m if loaded else site.empty_s_per_m
    end_s: float = max(truck["since_s"] + truck["span_m"] * s_per_m, now_s)
    return end_s + (truck["on_road_m"] * s_per_m if truck["phase"] == TO_ROAD else 0.0)


@inline
def _through_yard(
    site: Site, tasks: Records, state: State, out: Records, free_s: Any, inbound: Any
) -> None:
    """Sets the `free_s` of each truck to when it leaves the yard, or else ends its drive."""
    now_s, count = state.clock[0]["now_s"], 0
    for index in range(len(state.trucks)):
        truck = state.trucks[index]
        task, phase = tasks[truck["task"]], truck["phase"]
        out[index]["free_s"] = now_s
        if phase == YARD_SERVICE:
            yard = state.yard_cranes[task["yard_crane"]]
            out[index]["free_s"] = max(yard["expected_free_s"], now_s)
        elif phase in (TO_QUAY, TO_ROAD, ON_ROAD):
            there_s = out[index]["free_s"] = _drive_ends_s(site, task, truck, now_s)
            if phase != TO_QUAY:  # sorted by hand, as compiled code can't allocate
                rank, count = count, count + 1
                while rank > 0 and out[inbound[rank - 1]]["free_s"] > there_s:
                    inbound[rank], rank = inbound[rank - 1], rank - 1
                inbound[rank] = index
    _clear_yard_queues(site, tasks, state, out, free_s)
    for rank in range(count):
        task, entry = tasks[state.trucks[inbound[rank]]["task"]], out[inbound[rank]]
        start_s = after_break_s(site, max(entry["free_s"], free_s[task["yard_crane"]]))
        entry["free_s"] = free_s[task["yard_crane"]] = start_s + _yard_move_s(site, task)


@inline
def _through_quay(
    site: Site, tasks: Records, state: State, crane: Record, out: Records, yard_free_s: Any
) -> float:
    """Takes the crane's trucks on to the ends of their tasks. Gives the end of its last move."""
    end_s: float = crane["expected_free_s"]
    for position in range(crane["assigned"]):
        number = crane["serving"] + position
        task, index = tasks[number], state.log[number]["truck"]
        phase, there_s = state.trucks[index]["phase"], out[index]["free_s"]
        carry_s = task["loaded_m"] * site.loaded_s_per_m
        if phase == QUAY_SERVICE:
            end_s = max(end_s, there_s)
        else:
            there_s += carry_s if task["is_load"] and phase not in (TO_QUAY, AT_QUAY) else 0.0
            start_s = max(available_s(site, state, number, end_s), there_s)
            end_s = after_break_s(site, start_s) + site.quay_cycle_s
        out[index]["free_s"] = end_s
        if not task["is_load"]:
            start_s = after_break_s(site, max(end_s + carry_s, yard_free_s[task["yard_crane"]]))
            out[index]["free_s"] = start_s + _yard_move_s(site, task)
    return end_s


@kernel
def forecast(
    site: Site, tasks: Records, states: State, episodes: Any, inbound: Any, out: Forecast
) -> None:
    for row in range(len(episodes)):
        state, own_tasks = episode_of(states, episodes[row]), tasks[episodes[row]]
        trucks, yard_free_s = out.trucks[row], out.yard_free_s[row]
        _through_yard(site, own_tasks, state, trucks, yard_free_s, inbound)
        for index in range(len(state.cranes)):
            crane, entry = state.cranes[index], out.cranes[row, index]
            entry["free_s"] = _through_quay(site, own_tasks, state, crane, trucks, yard_free_s)
            entry["remaining"], entry["working"] = crane["remaining"], crane["working"]
            entry["awaited"] = crane["assigned"] - crane["busy"]
        for index in range(len(state.trucks)):
            truck, entry = state.trucks[index], trucks[index]
            _put(entry["place"], truck["road"], truck["at_m"])
            entry["on_duty"] = index < state.clock[0]["on_duty"]
            entry["task"] = entry["crane"] = NONE
            if truck["phase"] != FREE:
                entry["task"], entry["crane"] = truck["task"], own_tasks[truck["task"]]["crane"]


@inline
def _describe(site: Site, task: Record, yard_free_s: Any, entry: Record) -> None:
    _put(entry["pickup"], task["pickup_road"], task["pickup_m"])
    _put(entry["dropoff"], task["dropoff_road"], task["dropoff_m"])
    entry["loaded_m"], entry["is_load"] = task["loaded_m"], task["is_load"]
    entry["block"], entry["yard_crane"] = task["block"], task["yard_crane"]
    entry["containers"], entry["yard_free_s"] = task["containers"], yard_free_s[task["yard_crane"]]
    entry["lead_s"] = estimates.fetch_and_carry_s(site, task) if task["is_load"] else 0.0


@kernel
def list_tasks(
    site: Site, tasks: Records, states: State, episodes: Any, known: Forecast, out: Records
) -> None:
    """Fill `out[episode, crane, depth]`, which comes as zeros."""
    for row in range(len(episodes)):
        state = episode_of(states, episodes[row])
        for index in range(len(state.cranes)):
            crane, free_s = state.cranes[index], known.cranes[row, index]["free_s"]
            for depth in range(min(out.shape[2], crane["remaining"])):
                number, entry = crane["head"] + depth, out[row, index, depth]
                move = site.moves[number]
                _describe(site, tasks[episodes[row], number], known.yard_free_s[row], entry)
                entry["number"], entry["exists"] = number, True
                entry["call"], entry["left_on_call"] = move["call"], move["run_end"] - number
                entry["is_open"] = state.calls[move["call"]]["is_open"] > 0
                ready_s = max(available_s(site, state, number, free_s), state.clock[0]["now_s"])
                entry["need_s"] = after_break_s(site, ready_s)
                free_s = entry["need_s"] + site.quay_cycle_s


@kernel
def measure(gaps: Any, origins: Records, destinations: Records, out: Any) -> None:
    for row in range(len(out)):
        for first in range(out.shape[1]):
            road, at_m = np.uint32(origins[row, first]["road"]), origins[row, first]["at_m"]
            for second in range(out.shape[2]):
                end = destinations[row, second]
                metres = estimates.distance_m(gaps, road, at_m, np.uint32(end["road"]), end["at_m"])
                out[row, first, second] = metres

"""The `priced` features. Each stays in one range, on any terminal and any length of list.

Prices and the comparisons between lists change slowly. They are renewed every few decisions, and
in between only for the crane that was chosen.
"""

from typing import Any

from moo_dispatch.simulator import estimates, prices
from moo_dispatch.simulator.features import Feature
from moo_dispatch.simulator.gangs import left_on_call
from moo_dispatch.simulator.jit import inline, routine
from moo_dispatch.simulator.prices import DROPOFF_M, PICKUP_M
from moo_dispatch.simulator.state import SLOW_ROWS, Record, Records, State
from moo_dispatch.simulator.timetable import available_s
from moo_dispatch.terminal.instances import Site

# The rows of `state.slow`. All but the last are features, in this order from `pickup_price_m`.
PICKUP, DROPOFF, ENDING, SHARE, EXCESS, CRITICAL, CALL_SIZE, ANYWAY_M = range(SLOW_ROWS)
RENEWALS_PER_ROUND, LEAST_RENEWAL_GAP = 20, 4  # a round is a decision for each truck
IMAGINED_GAPS = 5  # look-ahead renews that many times less often, to play more futures
LAST_TASKS = 12.0  # of the mean list, over which `ending` rises
MOST_EXCESS = 3.0
MOST_PRICE_M, MOST_WASTE_M, MOST_DRIVE_M = 1000.0, 1500.0, 2500.0
MOST_NEED_S, MOST_STARVE_S, MOST_BACKLOG_S, HALF_HUNGER_S = 2400.0, 600.0, 900.0, 200.0


@inline
def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inline
def _unserved(site: Site, crane: Record) -> int:
    left: int = left_on_call(site, crane) + crane["assigned"]
    return left


@inline
def _describe(site: Site, tasks: Records, state: State, column: int) -> None:
    clock, crane, slow = state.clock[0], state.cranes[column], state.slow
    task = tasks[crane["head"]]
    pickup_m = state.prices[PICKUP_M, task["pickup_zone"]]
    dropoff_m = state.prices[DROPOFF_M, task["dropoff_zone"]]
    slow[PICKUP, column] = _clip(pickup_m, -MOST_PRICE_M, MOST_PRICE_M)
    slow[DROPOFF, column] = _clip(dropoff_m, -MOST_PRICE_M, MOST_PRICE_M)
    slow[ANYWAY_M, column] = task["pickup_m"] + pickup_m
    call, left, mean = state.calls[crane["call"]], _unserved(site, crane), clock["mean_list"]
    longest = max(call["longest_list"], left, 1)
    slow[ENDING, column] = max(1 - mean / LAST_TASKS, 0.0)
    slow[SHARE, column] = left / longest
    slow[EXCESS, column] = _clip((left - mean) / (3 + 0.15 * mean), -MOST_EXCESS, MOST_EXCESS)
    slow[CRITICAL, column] = 1 / (1 + (longest - left) / (2 + 0.03 * longest))
    slow[CALL_SIZE, column] = call["unserved"] / (call["unserved"] + clock["mean_call"])


@routine
def _renew(site: Site, tasks: Records, state: State) -> None:
    clock, cranes = state.clock[0], state.cranes
    for column in range(len(cranes)):
        state.calls[cranes[column]["call"]]["longest_list"] = 0
    at_work = lists = calls = 0
    for column in range(len(cranes)):
        call, left = state.calls[cranes[column]["call"]], _unserved(site, cranes[column])
        if cranes[column]["remaining"] > 0 and call["is_open"]:
            call["longest_list"] = max(call["longest_list"], left)
            at_work, lists, calls = at_work + 1, lists + left, calls + call["unserved"]
    clock["mean_list"], clock["mean_call"] = lists / at_work, calls / at_work
    prices.renew(site, tasks, state, clock["on_duty"] / at_work)
    for column in range(len(cranes)):
        _describe(site, tasks, state, column)
    clock["priced_for"] = clock["changes"]


@inline
def observe_slow(site: Site, tasks: Records, state: State, out: Any) -> None:
    """It needs `empty_m` in `out`."""
    clock = state.clock[0]
    gap = max(clock["on_duty"] // RENEWALS_PER_ROUND, LEAST_RENEWAL_GAP)
    gap *= IMAGINED_GAPS if clock["is_imagined"] else 1
    if clock["priced_for"] != clock["changes"] or clock["decisions"] - clock["priced_at"] >= gap:
        _renew(site, tasks, state)
    else:
        _describe(site, tasks, state, clock["last_crane"])
    columns = range(out.shape[1])
    for row in range(ANYWAY_M):
        source, target = state.slow[row], out[Feature.pickup_price_m.value + row]
        for column in columns:
            target[column] = source[column]
    truck = state.trucks[clock["truck"]]
    own_m = clock["mean_price_m"] + state.prices[DROPOFF_M, truck["zone"]] - truck["at_m"]
    empty_m, waste_m = out[Feature.empty_m.value], out[Feature.waste_m.value]
    anyway_m = state.slow[ANYWAY_M]
    for column in columns:
        waste_m[column] = _clip(
            empty_m[column] - anyway_m[column] - own_m, -MOST_PRICE_M, MOST_WASTE_M
        )


@inline
def _need_s(site: Site, state: State, crane: Record, workload_s: float) -> float:
    """Its workload, and any stop or set-up before its head task."""
    now_s = state.clock[0]["now_s"]
    free_s = now_s + workload_s if crane["assigned"] else crane["idle_since_s"]
    seconds: float = available_s(site, state, crane["head"], free_s) - now_s
    return seconds


@inline
def observe_timing(site: Site, tasks: Records, state: State, out: Any) -> None:
    """It needs `empty_m`, `workload_s`, `arrival_s` and `block_backlog_s` in `out`."""
    need_s, workload_s = out[Feature.need_s.value], out[Feature.workload_s.value]
    columns = range(out.shape[1])
    if site.is_plain:
        for column in columns:
            need_s[column] = min(workload_s[column], MOST_NEED_S)
    else:
        for column in range(len(state.cranes)):
            seconds = _need_s(site, state, state.cranes[column], workload_s[column])
            need_s[column] = _clip(seconds, 0.0, MOST_NEED_S)
    early_s, starve_s = out[Feature.early_s.value], out[Feature.starve_s.value]
    for column in range(len(state.cranes)):
        task = tasks[state.cranes[column]["head"]]
        yard, (road, bay_m) = state.yard_cranes[task["yard_crane"]], estimates.yard_stop(task)
        gantry_m = estimates.gantry_m(site.gaps, yard["booked_road"], yard["booked_m"], road, bay_m)
        gantry_s = gantry_m * site.gantry_s_per_m
        backlog_s = out[Feature.block_backlog_s.value, column] + gantry_s
        out[Feature.backlog_s.value, column] = min(backlog_s, MOST_BACKLOG_S)
        sooner_s = (site.yard_gantry_s - gantry_s) * task["is_load"]
        early_s[column] = need_s[column] - out[Feature.arrival_s.value, column] + sooner_s
    for column in columns:
        starve_s[column] = _clip(-early_s[column], 0.0, MOST_STARVE_S)
    for column in columns:
        early_s[column] = max(early_s[column], 0.0)
    hunger, drive_m, empty_m = (
        out[Feature.hunger.value],
        out[Feature.drive_m.value],
        out[Feature.empty_m.value],
    )
    for column in columns:
        hunger[column] = HALF_HUNGER_S / (HALF_HUNGER_S + need_s[column])
    for column in columns:
        drive_m[column] = min(empty_m[column], MOST_DRIVE_M)


@inline
def observe_crowding(state: State, out: Any) -> None:
    """More than 2.5 times its share of the fleet. Some open crane always has less."""
    clock = state.clock[0]
    most = 5 * clock["on_duty"] // (2 * clock["open_cranes"])
    for column in range(len(state.cranes)):
        out[Feature.is_crowded.value, column] = state.cranes[column]["working"] > most

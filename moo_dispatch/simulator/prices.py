"""Prices: what a pick-up or a drop-off will cost in empty driving, whichever truck has it.

They are the duals of a transport problem, from where trucks will be free to the coming pick-ups.
It is smoothed, and solved by Sinkhorn's steps, each renewal going on from the last one's answer.
"""

import math
from typing import Any

import numpy as np

from moo_dispatch.simulator.gangs import left_on_call
from moo_dispatch.simulator.jit import inline
from moo_dispatch.simulator.state import PRICE_ROWS, Records, State
from moo_dispatch.terminal.instances import Site

SUPPLY, DEMAND, SUPPLY_SUMS, DEMAND_SUMS, DROPOFF_M, PICKUP_M = range(PRICE_ROWS)
ROUNDS = 6  # of the fleet: how far into the lists the problem looks
MOST_TRUCKS_EACH = 12.0  # in a round, for one crane
FIRST_STEPS = 30


@inline
def _count(site: Site, tasks: Records, state: State, trucks_each: float) -> None:
    supply, demand = state.prices[SUPPLY], state.prices[DEMAND]
    for zone in range(len(supply)):
        supply[zone] = demand[zone] = 0
    for index in range(state.clock[0]["on_duty"]):
        supply[state.trucks[index]["zone"]] += np.float32(1)
    each = math.ceil(min(trucks_each, MOST_TRUCKS_EACH))
    for index in range(len(state.cranes)):
        crane = state.cranes[index]
        if state.calls[crane["call"]]["is_open"]:
            coming = tasks[crane["head"] :][: min(each * ROUNDS, left_on_call(site, crane))]
            for ahead in range(len(coming)):
                demand[coming[ahead]["pickup_zone"]] += np.float32(1)
            for ahead in range(len(coming) - each):  # the last round's drop-offs feed nothing
                supply[coming[ahead]["dropoff_zone"]] += np.float32(1)


@inline
def _step(nearness: Any, masses: Any, sums: Any, out: Any) -> None:
    total = np.float32(0)
    for zone in range(len(masses)):
        total += masses[zone]
        out[zone] = 0
    for zone in range(len(masses)):
        if masses[zone] > 0:
            scale, row = masses[zone] / (total * sums[zone]), nearness[zone]
            for other in range(len(out)):
                out[other] += scale * row[other]


@inline
def _centred(masses: Any, sums: Any, smoothing_m: float, out: Any) -> float:
    """Fills in the prices less their mean, and gives that mean."""
    total = mean_m = 0.0
    for zone in range(len(out)):
        out[zone] = -smoothing_m * np.log(sums[zone])
        total, mean_m = total + masses[zone], mean_m + masses[zone] * out[zone]
    mean_m /= total
    for zone in range(len(out)):
        out[zone] -= mean_m
    return mean_m


@inline
def renew(site: Site, tasks: Records, state: State, trucks_each: float) -> None:
    clock, rows, zones = state.clock[0], state.prices, site.zones
    _count(site, tasks, state, trucks_each)
    afresh = clock["priced_at"] < 0
    if afresh:
        for zone in range(rows.shape[1]):
            rows[SUPPLY_SUMS, zone] = 1
    for _ in range(FIRST_STEPS if afresh else 1):
        _step(zones.nearness[0], rows[SUPPLY], rows[SUPPLY_SUMS], rows[DEMAND_SUMS])
        _step(zones.nearness[1], rows[DEMAND], rows[DEMAND_SUMS], rows[SUPPLY_SUMS])
    dropoff_m = _centred(rows[SUPPLY], rows[SUPPLY_SUMS], zones.smoothing_m, rows[DROPOFF_M])
    pickup_m = _centred(rows[DEMAND], rows[DEMAND_SUMS], zones.smoothing_m, rows[PICKUP_M])
    clock["mean_price_m"], clock["priced_at"] = dropoff_m + pickup_m, clock["decisions"]
    # Only the sum of two prices means anything, so this keeps the two sides from drifting apart.
    drift = np.float32(math.exp((dropoff_m - pickup_m) / (2 * zones.smoothing_m)))
    for zone in range(rows.shape[1]):
        rows[SUPPLY_SUMS, zone] *= drift

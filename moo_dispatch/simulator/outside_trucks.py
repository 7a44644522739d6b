"""Trucks from the gate, which come at random and queue with ours for the yard cranes."""

import math

import numpy as np

from moo_dispatch.simulator import estimates
from moo_dispatch.simulator.calendar import schedule
from moo_dispatch.simulator.dice import uniform
from moo_dispatch.simulator.jit import inline, routine
from moo_dispatch.simulator.state import FIRST_YARD_CRANE, GATE, Records, State
from moo_dispatch.simulator.timetable import after_break_s
from moo_dispatch.terminal.instances import Site

GAP, YARD_CRANE, BLOCK, BAY, HANDLING = range(DRAWS := 5)
RANDOM_SHARE = 0.25  # of a handling time is exponential, and the rest is fixed


@inline
def _draw(noise: Records, number: int, kind: int) -> float:
    return uniform(noise[number % len(noise)]["gate_dice"], number * DRAWS + kind)


@inline
def _move_number(state: State, which: int) -> int:
    """Of a yard crane's latest outside move. No policy changes it, so all meet the same noise."""
    return int(which + len(state.yard_cranes) * state.yard_cranes[which]["outside_begun"])


@inline
def _handling_s(site: Site) -> float:
    """Half of them fetch a container, and half bring one."""
    return (site.yard_store_s + site.yard_fetch_s) / 2


@inline
def _expect_next(site: Site, noise: Records, state: State) -> None:
    clock = state.clock[0]
    gap_s = -site.outside_gap_s * math.log(1 - _draw(noise, clock["outside_trucks"], GAP))
    schedule(state.calendar, site.trucks + GATE, clock["now_s"] + gap_s)


@inline
def _expect_end(site: Site, noise: Records, state: State, which: int) -> None:
    yard, chance = state.yard_cranes[which], _draw(noise, _move_number(state, which), HANDLING)
    handling_s = _handling_s(site) * (1 - RANDOM_SHARE - RANDOM_SHARE * math.log(1 - chance))
    end_s = yard["outside_since_s"] + yard["outside_span_m"] * site.gantry_s_per_m + handling_s
    due_s = max(end_s, state.clock[0]["now_s"])
    schedule(state.calendar, site.trucks + FIRST_YARD_CRANE + which, due_s)


@inline
def reset(site: Site, state: State) -> None:
    state.clock[0]["outside_trucks"] = -1  # the gate's first event only draws the first arrival
    if site.outside_gap_s < np.inf:
        schedule(state.calendar, site.trucks + GATE, 0.0)


@routine
def serve(site: Site, noise: Records, state: State, which: int) -> None:
    yard, plan = state.yard_cranes[which], site.yard_cranes[which]
    yard["outside_begun"] += 1
    number = _move_number(state, which)
    block = site.served_blocks[
        plan["first_block"] + int(_draw(noise, number, BLOCK) * plan["blocks"])
    ]
    bay_m = block["first_m"] + block["span_m"] * _draw(noise, number, BAY)
    span_m = estimates.gantry_m(site.gaps, yard["road"], yard["gantry_m"], block["road"], bay_m)
    start_s = after_break_s(site, state.clock[0]["now_s"])
    yard["road"], yard["gantry_m"], yard["serves_outside"] = block["road"], bay_m, 1
    yard["outside_since_s"], yard["outside_span_m"] = start_s, span_m
    yard["expected_free_s"] = start_s + span_m * site.gantry_s_per_m + _handling_s(site)
    _expect_end(site, noise, state, which)


@inline
def arrive(site: Site, noise: Records, state: State) -> None:
    clock = state.clock[0]
    if clock["outside_trucks"] >= 0:
        block = int(_draw(noise, clock["outside_trucks"], YARD_CRANE) * len(site.served_blocks))
        which = np.int64(site.served_blocks[block]["yard_crane"])
        yard = state.yard_cranes[which]
        yard["outside_came"] += 1
        yard["queue"] += 1
        if yard["queue"] == 1:
            serve(site, noise, state, int(which))
    clock["outside_trucks"] += 1
    _expect_next(site, noise, state)


@inline
def redraw(site: Site, noise: Records, state: State) -> None:
    """For an imagined future: new times for the next arrival, and for the moves under way."""
    if site.outside_gap_s < np.inf and state.clock[0]["outside_trucks"] >= 0:
        _expect_next(site, noise, state)
        for which in range(len(state.yard_cranes)):
            if state.yard_cranes[which]["serves_outside"]:
                _expect_end(site, noise, state, which)

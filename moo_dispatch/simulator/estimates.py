"""What a dispatcher can expect, from the plan and mean times. Nothing here is given any noise."""

from moo_dispatch.simulator.jit import inline
from moo_dispatch.simulator.state import Record
from moo_dispatch.terminal import roads
from moo_dispatch.terminal.instances import Site

distance_m, gantry_m = inline(roads.distance_m), inline(roads.gantry_m)


@inline
def empty_m(site: Site, truck: Record, task: Record) -> float:
    metres: float = distance_m(
        site.gaps, truck["road"], truck["at_m"], task["pickup_road"], task["pickup_m"]
    )
    return metres


@inline
def yard_stop(task: Record) -> tuple[int, float]:
    if task["is_load"]:
        return task["pickup_road"], task["pickup_m"]
    return task["dropoff_road"], task["dropoff_m"]


@inline
def yard_handling_s(site: Site, task: Record) -> float:
    return site.yard_fetch_s if task["is_load"] else site.yard_store_s


@inline
def twin_s(site: Site, task: Record) -> float:
    """A yard crane lifts the two containers of a twin lift one after the other."""
    return site.yard_store_s if task["containers"] > 1 else 0.0


@inline
def backlog_s(site: Site, yard: Record, task: Record, now_s: float, inbound: int) -> float:
    """Time for a yard crane to serve its queue and `inbound` more trucks, all like `task`."""
    to_serve = max(yard["queue"] - 1, 0) + inbound
    cycle_s = site.yard_gantry_s + yard_handling_s(site, task)
    seconds: float = max(yard["expected_free_s"] - now_s, 0.0) + to_serve * cycle_s
    return seconds


@inline
def fetch_and_carry_s(site: Site, task: Record) -> float:
    """From a yard crane turning to a LOAD task until its container is at the quay."""
    seconds: float = site.yard_gantry_s + site.yard_fetch_s + task["loaded_m"] * site.loaded_s_per_m
    return seconds + twin_s(site, task)


@inline
def arrival_s(site: Site, task: Record, drive_m: float, block_backlog_s: float) -> float:
    """From dispatch until the truck is at the quay crane."""
    drive_s = drive_m * site.empty_s_per_m
    by_way_of_yard_s = max(drive_s, block_backlog_s) + fetch_and_carry_s(site, task)
    return by_way_of_yard_s if task["is_load"] else drive_s

"""Two nearest-neighbour features, kept up from one decision to the next.

A decision moves one head task and one truck, so most cranes keep their neighbour. Both features
are capped at `FAR_M`, which also stands for no neighbour at all.
"""

from moo_dispatch.simulator.estimates import distance_m, empty_m
from moo_dispatch.simulator.jit import inline
from moo_dispatch.simulator.state import Record, Records, State
from moo_dispatch.terminal.instances import Site

FAR_M = 2000.0


@inline
def _link_m(site: Site, task: Record, after: Record) -> float:
    metres: float = distance_m(
        site.gaps, task["dropoff_road"], task["dropoff_m"], after["pickup_road"], after["pickup_m"]
    )
    return metres


@inline
def refresh_onward(site: Site, tasks: Records, state: State) -> None:
    """From each head task's drop-off to the nearest pick-up of another crane's head task."""
    clock, cranes = state.clock[0], state.cranes
    afresh = clock["neighbours_at"] != clock["decisions"] - 1
    moved = clock["last_crane"]
    for column in range(len(cranes)):
        crane = cranes[column]
        task = tasks[crane["head"]]
        first, stop = int(moved), moved + 1
        if afresh or column == moved or crane["onward_crane"] == moved:
            first, stop = 0, len(cranes)
            crane["onward_m"], crane["onward_crane"] = FAR_M, column
        for other in range(first, stop):
            metres = _link_m(site, task, tasks[cranes[other]["head"]])
            if (metres < crane["onward_m"]) & (other != column) & (cranes[other]["remaining"] > 0):
                crane["onward_m"], crane["onward_crane"] = metres, other


@inline
def refresh_rivals(site: Site, tasks: Records, state: State) -> None:
    """To each head task's pick-up from the nearest place where another truck will next be free."""
    clock, trucks = state.clock[0], state.trucks
    afresh = clock["neighbours_at"] != clock["decisions"] - 1
    waiting, moved = clock["truck"], clock["last_truck"]
    for column in range(len(state.cranes)):
        crane = state.cranes[column]
        task = tasks[crane["head"]]
        first, stop = int(moved), moved + 1
        if afresh or column == clock["last_crane"] or crane["rival_truck"] == waiting:
            first, stop = 0, len(trucks)
            crane["rival_m"], crane["rival_truck"] = FAR_M, len(trucks)
        for other in range(first, stop):
            metres = empty_m(site, trucks[other], task)
            if (metres <= crane["rival_m"]) & (other != waiting):
                crane["rival_m"], crane["rival_truck"] = metres, other

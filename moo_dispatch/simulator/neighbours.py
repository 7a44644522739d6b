"""Two nearest-neighbour features, kept up from one decision to the next.

A decision moves one head task and one truck, so most cranes keep their neighbour. Both features
are capped at `FAR_M`, which also stands for no neighbour at all.
"""

from typing import Any

from moo_dispatch.simulator.estimates import distance_m, empty_m
from moo_dispatch.simulator.jit import inline
from moo_dispatch.simulator.state import Record, Records, State
from moo_dispatch.terminal.instances import Site

FAR_M = 2000.0


@inline
def _onward_m(site: Site, tasks: Records, road: int, at_m: float, crane: Record) -> float:
    """To the pick-up of `crane`'s head task. A crane with none left is out of reach."""
    head, shut_m = tasks[crane["head"]], 0.0 if crane["remaining"] > 0 else FAR_M
    metres: float = distance_m(site.gaps, road, at_m, head["pickup_road"], head["pickup_m"])
    return metres + shut_m


@inline
def refresh_onward(site: Site, tasks: Records, state: State, out: Any) -> None:
    """From each head task's drop-off to the nearest pick-up of another crane's head task."""
    clock, cranes = state.clock[0], state.cranes
    afresh = clock["neighbours_at"] != clock["decisions"] - 1
    moved = int(clock["last_crane"])
    for column in range(len(cranes)):
        crane = cranes[column]
        task = tasks[crane["head"]]
        road, at_m = task["dropoff_road"], task["dropoff_m"]
        if afresh | (column == moved) | (crane["onward_crane"] == moved):
            nearest_m, nearest = FAR_M, column
            for other in range(len(cranes)):
                metres = _onward_m(site, tasks, road, at_m, cranes[other])
                if metres < nearest_m and other != column:
                    nearest_m, nearest = metres, other
        else:
            metres = _onward_m(site, tasks, road, at_m, cranes[moved])
            nearest = moved if metres < crane["onward_m"] else int(crane["onward_crane"])
            nearest_m = min(metres, crane["onward_m"])
        out[column] = crane["onward_m"] = nearest_m
        crane["onward_crane"] = nearest


@inline
def _nearest_truck(site: Site, trucks: Records, waiting: int, task: Record) -> tuple[float, int]:
    nearest_m, nearest = FAR_M, len(trucks)
    road, at_m = task["pickup_road"], task["pickup_m"]
    for other in range(len(trucks)):
        truck = trucks[other]
        metres = distance_m(site.gaps, truck["road"], truck["at_m"], road, at_m)
        if metres <= nearest_m and other != waiting:
            nearest_m, nearest = metres, other
    return nearest_m, nearest


@inline
def refresh_rivals(site: Site, tasks: Records, state: State, out: Any) -> None:
    """To each head task's pick-up from the nearest place where another truck will next be free."""
    clock = state.clock[0]
    trucks = state.trucks[: clock["on_duty"]]
    afresh = clock["neighbours_at"] != clock["decisions"] - 1
    waiting, moved = clock["truck"], int(clock["last_truck"])
    for column in range(len(state.cranes)):
        crane = state.cranes[column]
        task = tasks[crane["head"]]
        nearest_m, nearest = crane["rival_m"], int(crane["rival_truck"])
        if afresh | (column == clock["last_crane"]) | (nearest == waiting):
            nearest_m, nearest = _nearest_truck(site, trucks, waiting, task)
        elif moved != waiting:
            metres = empty_m(site, trucks[moved], task)
            nearest = moved if metres < nearest_m else nearest
            nearest_m = min(metres, nearest_m)
        out[column] = crane["rival_m"] = nearest_m
        crane["rival_truck"] = nearest

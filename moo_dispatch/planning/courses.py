"""A logged move's whole course: the times that the log has, and likely ones for the rest."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from moo_dispatch.reading.move_logs import COURSE, MoveLog
from moo_dispatch.terminal.equipment import KMH, Equipment
from moo_dispatch.terminal.instances import Site, draw_instances
from moo_dispatch.terminal.roads import distance_m
from moo_dispatch.terminal.seeds import Stream

BLOCK_ROAD_MPS = 28 * KMH  # a trip to a block ends on its road, at about this speed
PAUSE_S = 20 * 60  # a crane or truck that does nothing for longer is not at work
_EVENTS = ("arrival", "start", "end")


class Courses(NamedTuple):
    """Each has a row per task. Times go by stop (`pickup_end`) and by side (`quay_end`)."""

    tasks: pd.DataFrame
    logged: pd.DataFrame
    site: Site

    def trip_s(self, leg: str, equipment: Equipment) -> pd.Series:
        slow_m = self.tasks[f"slow_{leg}_m"]
        pace = float(getattr(equipment, leg).mean_s_per_m)
        return (self.tasks[f"{leg}_m"] - slow_m) * pace + slow_m / BLOCK_ROAD_MPS

    def likely(self, equipment: Equipment) -> pd.DataFrame:
        """Missing times are those of an untroubled move. Starts are not filled in."""
        times, loads = self.logged[list(COURSE)].copy(), self.tasks["is_load"]
        quay_s, yard_s = map(equipment.mean_s, (equipment.quay_move, equipment.yard_move))
        yard_s += self.site.yard_gantry_s
        pickup_s, dropoff_s = np.where(loads, yard_s, quay_s), np.where(loads, quay_s, yard_s)
        empty_s, loaded_s = self.trip_s("empty", equipment), self.trip_s("loaded", equipment)

        def fill(name: str, guess: pd.Series) -> None:
            times[name] = times[name].fillna(guess)

        fill("pickup_end", times["dropoff_arrival"] - loaded_s)
        fill("dropoff_end", times["pickup_end"] + loaded_s + dropoff_s)
        picked_by = times["pickup_end"].fillna(times["dropoff_end"] - dropoff_s - loaded_s)
        sent_by = picked_by - pickup_s - empty_s
        freed = before(times["dropoff_end"], self.tasks["truck"], times["dropoff_end"])
        fill("dispatched", freed.where(sent_by - freed < 2 * PAUSE_S).clip(upper=picked_by))
        fill("dispatched", sent_by)
        fill("pickup_arrival", (times["dispatched"] + empty_s).clip(upper=times["pickup_start"]))
        # Trucks do their waiting at the quay.
        soonest = (times["pickup_arrival"] + pickup_s).where(loads)
        fill("pickup_end", picked_by.clip(upper=soonest))
        fill("dropoff_arrival", (times["pickup_end"] + loaded_s).clip(upper=times["dropoff_start"]))
        return _by_side(times, loads)


def before(values: pd.Series, group: pd.Series, order: pd.Series) -> pd.Series:
    """Each row's value for the row of its group that comes before it in that order."""
    in_turn = order.dropna().sort_values(kind="stable").index
    return values[in_turn].groupby(group[in_turn]).shift().reindex(values.index)


def _by_side(times: pd.DataFrame, loads: pd.Series) -> pd.DataFrame:
    sides = {
        f"{side}_{event}": times[f"pickup_{event}"].where(first, times[f"dropoff_{event}"])
        for side, first in (("yard", loads), ("quay", ~loads))
        for event in _EVENTS
    }
    return times.assign(**sides)


def courses_of(log: MoveLog) -> Courses:
    assert log.scenario.work
    plan = draw_instances(log.scenario, Stream.FITTING, [0])
    tasks = pd.DataFrame(plan.tasks[0]).assign(truck=log.times["truck"])
    loads, turn = tasks["is_load"], log.times[list(COURSE)].max(axis=1)
    tasks["yard_m"] = tasks["pickup_m"].where(loads, tasks["dropoff_m"])
    tasks["has_bay"] = np.array(log.scenario.work.block_bay) > 0
    road, at_m = (before(tasks[at], tasks["truck"], turn) for at in ("dropoff_road", "dropoff_m"))
    pickups = tasks["pickup_road"].to_numpy(), tasks["pickup_m"].to_numpy()
    empty_m = distance_m(plan.site.gaps, road.fillna(0).to_numpy(int), at_m.to_numpy(), *pickups)
    tasks["has_origin"] = at_m.notna()
    tasks["empty_m"] = pd.Series(empty_m).fillna(tasks["loaded_m"].mean())
    for leg, to_yard in (("empty", loads), ("loaded", ~loads)):
        tasks[f"slow_{leg}_m"] = np.minimum(tasks["yard_m"], tasks[f"{leg}_m"]) * to_yard
    return Courses(tasks, _by_side(log.times[list(COURSE)], loads), plan.site)

"""Observations and actions as an outside learner has them: flat, bounded and perhaps scaled."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError
from moo_dispatch.simulator import priced
from moo_dispatch.simulator.neighbours import FAR_M
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream

Floats = NDArray[np.float32]
USUAL_SIZES = {"_m": 700.0, "_s": 400.0}  # by a feature's unit
USUAL_TRUCKS = 5.0
_LEAST = dict.fromkeys(("waste_m", "pickup_price_m", "dropoff_price_m"), -priced.MOST_PRICE_M) | {
    "list_excess": -priced.MOST_EXCESS
}


def _most(scenario: Scenario) -> dict[str, float]:
    """For the features that aren't shares or flags. Only a queue and its waits can pass theirs."""
    site, layout = draw_instances(scenario, Stream.TRAINING, [0]).site, scenario.map.layout
    road_m = max(road.length_m for road in layout.stops)
    far_m = site.gaps[np.isfinite(site.gaps)].max() + road_m
    tasks = np.diff(site.first_task).max()
    trucks = min(site.trucks, site.max_trucks_per_crane, tasks)
    queue = 2 * site.trucks + 2  # outside trucks join it too
    backlog_s = queue * (site.yard_gantry_s + site.yard_fetch_s) + far_m * site.gantry_s_per_m
    arrival_s = backlog_s + far_m * (site.empty_s_per_m + site.loaded_s_per_m)
    legs = ("crane_distance_m", "empty_m", "next_empty_m", "loaded_m", "next_loaded_m")
    return {
        **dict.fromkeys(legs, far_m),
        **dict.fromkeys(("working", "heading", "crane_queue", "supply"), trucks),
        **dict.fromkeys(("onward_m", "rival_m"), FAR_M),
        **dict.fromkeys(("pickup_price_m", "dropoff_price_m"), priced.MOST_PRICE_M),
        "remaining": tasks,
        "demand": site.supply_window_s / site.quay_cycle_s,
        "pickup_offset_m": road_m,
        "block_queue": queue,
        "block_backlog_s": backlog_s,
        "arrival_s": arrival_s,
        "workload_s": arrival_s + trucks * site.quay_cycle_s + site.moves["stop_s"].max(),
        "waste_m": priced.MOST_WASTE_M,
        "list_excess": priced.MOST_EXCESS,
        "need_s": priced.MOST_NEED_S,
        "early_s": priced.MOST_NEED_S + site.yard_gantry_s,
        "starve_s": priced.MOST_STARVE_S,
        "drive_m": priced.MOST_DRIVE_M,
        "backlog_s": priced.MOST_BACKLOG_S,
    }


class Encoding:
    """Each crane's features in turn, between `low` and `high`."""

    def __init__(self, scenario: Scenario, features: tuple[str, ...], scaled: bool) -> None:
        self.features, self.cranes, self.scaled = features, scenario.cranes, scaled
        most = dict.fromkeys(features, 1.0) | _most(scenario)
        usual = dict.fromkeys(features, USUAL_TRUCKS) | {"remaining": most["remaining"]}
        usual |= {name: USUAL_SIZES[name[-2:]] for name in features if name[-2:] in USUAL_SIZES}
        rows = [(_LEAST.get(name, 0), most[name], usual[name]) for name in features]
        least, self._most, sizes = np.tile(np.array(rows, np.float32).T.copy(), self.cranes)
        self._usual = np.minimum(sizes, self._most)
        self._bend = 1 - self._usual / self._most
        self.low, self.high = self(np.stack([least, self._most]))

    def __call__(self, values: NDArray[Any]) -> Floats:
        """A row for each episode.

        Scaling takes a feature's bound to 1, and bends so that usual values aren't tiny beside it.
        """
        flat: Floats = values.astype(np.float32).reshape(len(values), -1)
        np.minimum(flat, self._most, out=flat)
        if self.scaled:
            flat /= np.abs(flat) * self._bend + self._usual
            np.minimum(flat, 1, out=flat)  # rounding may pass it
        return flat


@cache
def _turns(cranes: int) -> Array:
    return ((np.arange(cranes) - np.arange(cranes)[:, None]) % cranes).astype(float)


def action_scores(actions: NDArray[Any], episodes: int, cranes: int) -> Array:
    """Lowest for each action's crane, then for those after it, round to the one before."""
    valid = actions.dtype.kind in "iu" and actions.shape == (episodes,)
    if not valid or actions.min() < 0 or actions.max() >= cranes:
        raise InputError(f"an action is a crane, from 0 to {cranes - 1}: {actions}")
    return np.asarray(_turns(cranes)[actions])

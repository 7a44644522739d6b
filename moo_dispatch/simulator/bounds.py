"""Lower bounds on an instance's results. They read its noise, so they hold for any policy."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError
from moo_dispatch.simulator.outcomes import Outcomes
from moo_dispatch.terminal.equipment import KMH
from moo_dispatch.terminal.instances import Instances, Site
from moo_dispatch.terminal.roads import distance_m

Records = NDArray[np.void]
MAX_BOUND_TASKS = 5_000  # the assignment problem is a square table of tasks


def _empty_legs(site: Site, tasks: Records) -> Array:
    """Metres to each task (columns) from each other's drop-off, then from the depot (last row)."""
    roads = np.append(tasks["dropoff_road"], site.depot_road)[:, None]
    offsets = np.append(tasks["dropoff_m"], site.depot_m)[:, None]
    legs: Array = distance_m(site.gaps, roads, offsets, tasks["pickup_road"], tasks["pickup_m"])
    crane, number = tasks["crane"], np.arange(len(tasks))
    position = number - site.first_task[crane]
    legs[:-1][(crane[:, None] == crane) & (number <= number[:, None])] = np.inf
    spare_trucks = site.trucks - np.count_nonzero(position == 0)
    legs[-1, position > max(spare_trucks, 0)] = np.inf
    if spare_trucks >= 0:
        legs[:-1, position == 0] = np.inf
    return legs


def _least_empty_m(site: Site, legs: Array) -> float:
    """Give each task a predecessor of its own, with every truck leaving the depot once."""
    tasks = legs.shape[1]
    costs = np.zeros((tasks + site.trucks,) * 2)
    costs[:tasks, :tasks], costs[tasks:, :tasks], costs[tasks:, tasks:] = (
        legs[:-1],
        legs[-1],
        np.inf,
    )
    return float(costs[linear_sum_assignment(costs)].sum())


def _least_times_s(site: Site, tasks: Records, noise: Records, legs: Array) -> tuple[Array, Array]:
    """The earliest end of each quay move, and of the first, second, ... crane to finish."""
    empty_s = legs.min(axis=0) / np.maximum(noise["empty_mps"], 30 * KMH)
    yard_s = tasks["loaded_m"] / np.maximum(noise["loaded_mps"], 30 * KMH) + noise["yard_s"]
    to_quay_s, worked_s = empty_s + yard_s * tasks["is_load"], noise["quay_s"].cumsum()
    lengths = np.diff(site.first_task)
    firsts, lasts = site.first_task[:-1][lengths > 0], site.first_task[1:][lengths > 0] - 1
    offsets_s = (to_quay_s + noise["quay_s"] - worked_s)[firsts]
    never_starved_s = worked_s + np.repeat(offsets_s, lengths[lengths > 0])
    # By then the fleet has done all those cranes' work, but for one trip to the yard per truck.
    work_s = np.add.reduceat(empty_s + yard_s + noise["quay_s"], firsts)
    unfinished_s = np.sort(yard_s * ~tasks["is_load"])[-site.trucks :].sum()
    by_fleet_s = (np.sort(work_s).cumsum() - unfinished_s) / site.trucks
    return never_starved_s, np.maximum(np.sort(never_starved_s[lasts]), by_fleet_s)


def lower_bounds(instances: Instances) -> Outcomes:
    site, totals = instances.site, []
    if instances.tasks.shape[1] > MAX_BOUND_TASKS:
        raise InputError(f"lower bounds are limited to {MAX_BOUND_TASKS} tasks")
    if not site.is_plain:
        raise InputError("lower bounds don't cover the mechanics of a working day, such as calls")
    for tasks, noise in zip(instances.tasks, instances.noise, strict=True):
        legs, calls_s = _empty_legs(site, tasks), np.zeros(len(site.calls))
        moves_s, finishes_s = _least_times_s(site, tasks, noise, legs)
        np.maximum.at(calls_s, site.moves["call"], moves_s)
        idle_s = finishes_s.sum() - noise["quay_s"].sum()
        mean_wait_s = idle_s / len(tasks)
        empty_m = _least_empty_m(site, legs)
        totals.append((idle_s, empty_m, finishes_s[-1], calls_s.sum(), mean_wait_s, 0.0))
    return Outcomes.of(np.array(totals), instances)

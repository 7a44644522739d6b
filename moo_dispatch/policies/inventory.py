"""Inventory-based dispatching: a reconstruction after Briskorn, Drexl and Hartmann (2006)."""

from typing import Annotated

import numpy as np
from pydantic import Field

from moo_dispatch.arrays import Array
from moo_dispatch.policies.matching import (
    Columns,
    Matching,
    commit,
    first_tasks,
    longest_on_call,
    next_trucks,
    pick,
)
from moo_dispatch.settings import settings
from moo_dispatch.simulator.episodes import Observation

TASKS_IN_SIGHT = 96  # shared among the cranes
LEAST_DEPTH, MOST_DEPTH = 4, 12
MOST_TRUCKS = 32
LIST_TIE_BREAK = 0.05  # levels tie all the time, and the longer list then goes first


@settings
class Inventory(Matching):
    """A crane's level is the trucks assigned to it that it hasn't yet received."""

    horizon_s: Annotated[float, Field(ge=0, le=1e6)] = 300.0  # within which a truck is nearly free
    loading: Annotated[float, Field(ge=0.01, le=100)] = 1.6  # divides a loading crane's level
    rank_weight: Annotated[float, Field(ge=0, le=1e6)] = 3.0
    list_weight: Annotated[float, Field(ge=0, le=16)] = 0.0  # favours a call's longest list

    @staticmethod
    def score_each(settings: Columns, seen: Observation) -> Array:
        depth = min(max(TASKS_IN_SIGHT // seen.allowed.shape[1], LEAST_DEPTH), MOST_DEPTH)
        view, tasks = seen.view, seen.view.tasks(depth)
        left, longest = longest_on_call(tasks[..., 0])
        level = view.cranes.awaited[..., None] + np.arange(depth)
        level = level / np.where(tasks.is_load, settings["loading"][..., None], 1.0)
        level += ((settings["list_weight"] + LIST_TIE_BREAK) * (1 - left / longest))[..., None]
        places, wait_s = next_trucks(view, MOST_TRUCKS)
        nearly_free = wait_s <= settings["horizon_s"]
        usable = tasks.is_open & seen.allowed[..., None]
        listed, count = first_tasks(level, usable, nearly_free.sum(axis=1))
        most = count.max()
        costs = view.distance_m(places[:, :most], pick(tasks.pickup, listed))
        costs *= view.means.empty_s_per_m
        costs += np.where(nearly_free, wait_s, 0)[:, :most, None]
        costs *= (settings["rank_weight"] * (count[:, None] - 1 - np.arange(most)) + 1)[:, None]
        return commit(costs, count, count, listed, tasks.shape)

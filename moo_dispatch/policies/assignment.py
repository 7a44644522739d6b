"""Rolling assignment: a reconstruction after Kim and Bae (2004)."""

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
from moo_dispatch.settings import Share, settings
from moo_dispatch.simulator.episodes import Observation
from moo_dispatch.simulator.state import Records

Weight = Annotated[float, Field(ge=-1e6, le=1e6)]
MOST_EXCESS = 4  # tasks; on long lists, an excess would otherwise outweigh all else


@settings
class Assignment(Matching):
    """The next trucks to be free, against each crane's next tasks. Costs are in metres."""

    m_per_s: Weight = 8.0  # what a second of urgency is worth
    discharge_distance: Weight = 1.5  # how many times a discharge's empty metres count
    lateness: Weight = 0.4  # against the time until a task is due
    yard_queue: Weight = 0.0  # the same, for the wait at its yard crane
    load_s: Weight = 0.0  # a load counts as due this much sooner
    excess_s: Weight = 0.0  # and any task, for each by which its list is longer than the mean
    longest_s: Weight = 0.0  # times its list's share of its call's longest
    short_call_s: Weight = 0.0  # times the share by which its call is shorter than the longest
    depth: Annotated[int, Field(ge=1, le=16)] = 2  # tasks a crane
    most_tasks: Annotated[int, Field(ge=1, le=512)] = 32  # the most urgent of those
    trucks_per_task: Share = 0.5

    @staticmethod
    def score_each(settings: Columns, seen: Observation) -> Array:
        view, depth = seen.view, int(settings["depth"].max())
        tasks, now_s = view.tasks(depth), view.now_s[:, None, None]
        deep = {name: column[..., None] for name, column in settings.items()}
        usable = tasks.is_open & seen.allowed[..., None] & (np.arange(depth) < deep["depth"])
        due_s = np.where(usable, tasks.need_s - tasks.lead_s - now_s, 0)
        urgency_s = (
            due_s
            + deep["yard_queue"] * (tasks.yard_free_s - now_s)
            - deep["load_s"] * tasks.is_load
            - _head_start_s(settings, seen, tasks[..., 0])[..., None]
        )
        listed, count = first_tasks(urgency_s, usable, settings["most_tasks"][:, 0])
        rows = np.maximum(settings["trucks_per_task"][:, 0] * count, 1).astype(int)
        rows = np.minimum(rows, view.trucks.on_duty.sum(axis=1))
        places, wait_s = next_trucks(view, rows.max())

        costs, due_s = view.distance_m(places, pick(tasks.pickup, listed)), pick(due_s, listed)
        times = np.where(pick(tasks.is_load, listed), 1.0, settings["discharge_distance"])
        own = settings["m_per_s"] * (pick(urgency_s, listed) - settings["lateness"] * due_s)
        # In place, for speed. Lateness is this less `due_s`, which `own` has taken off.
        start_s = costs * view.means.empty_s_per_m
        start_s += np.where(np.isfinite(wait_s), wait_s, 0)[..., None]
        np.maximum(start_s, due_s[:, None], out=start_s)
        start_s *= deep["m_per_s"] * deep["lateness"]
        costs *= times[:, None]
        costs += start_s
        costs += own[:, None]
        return commit(costs, rows, count, listed, tasks.shape)


def _head_start_s(settings: Columns, seen: Observation, heads: Records) -> Array:
    """How much sooner each crane's tasks count as due, for the work that it has left."""
    left, longest = longest_on_call(heads)
    mean = (left * seen.allowed).sum(axis=1) / seen.allowed.sum(axis=1)
    longest_of_all = (longest * seen.allowed).max(axis=1, keepdims=True)
    return np.asarray(
        settings["excess_s"] * np.clip(left - mean[:, None], -MOST_EXCESS, MOST_EXCESS)
        + settings["longest_s"] * left / longest
        + settings["short_call_s"] * (1 - longest / longest_of_all)
    )

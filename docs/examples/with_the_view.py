"""A policy that reads the dispatcher's view: it leaves a task to a truck that is better placed."""

import numpy as np


def considerate(seen):
    view = seen.view
    trucks, tasks = view.trucks, view.tasks(1)[..., 0]
    empty_m = view.distance_m(trucks.place, tasks.pickup)  # (episodes, trucks, cranes)
    there_s = trucks.free_s[..., None] + empty_m * view.means.empty_s_per_m
    due_s = tasks.need_s - tasks.lead_s
    in_time = trucks.on_duty[..., None] & (there_s <= due_s[:, None])
    own_m = empty_m[np.arange(len(empty_m)), view.truck]
    best_m = np.where(in_time, empty_m, own_m[:, None]).min(axis=1)
    return due_s + (1.1 - seen.idle_weight) * (own_m - best_m / 2)

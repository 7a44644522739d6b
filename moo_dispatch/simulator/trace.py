"""A finished episode as a table: one row per task, with all of its times."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.simulator.state import Records
from moo_dispatch.terminal.instances import Instances
from moo_dispatch.terminal.layout import Layout, Places
from moo_dispatch.terminal.own import WorkList

_TIMES = (
    "dispatched_s",
    "quay_arrival_s",
    "quay_start_s",
    "quay_end_s",
    "road_entry_s",
    "yard_arrival_s",
    "yard_start_s",
    "yard_end_s",
)


def _bays(places: Places, place: Any, offset_m: Any) -> Any:
    return 1 + np.rint((offset_m - places.first_bay_m[place]) / places.bay_m[place]).astype(int)


def _day_columns(instances: Instances, log: Records, row: int) -> dict[str, Any]:
    return {
        "containers": instances.tasks[row]["containers"],
        "yard_crane": instances.tasks[row]["yard_crane"] + 1,
        "crane_stop_s": instances.site.moves["stop_s"],
        "crane_idle_s": log["idle_s"],
        "breakdown_s": instances.noise[row]["breakdown_s"],
    }


def log_table(
    instances: Instances,
    log: Records,
    layout: Layout,
    work: WorkList | None = None,
    vessels: Sequence[str] = (),
    row: int = 0,
) -> pd.DataFrame:
    """Tasks come crane after crane, each crane's in the order of its list.

    `log` is that of instance `row`, and `vessels` are the scenario's `call_names`.
    """
    tasks, site = instances.tasks[row], instances.site
    names = work.vessels if work else np.take(vessels, site.moves["call"]) if vessels else None
    ends_m = np.array([tasks["pickup_m"], tasks["dropoff_m"]])
    quay_m, yard_m = np.where(tasks["is_load"], ends_m[::-1], ends_m)
    return pd.DataFrame(
        {
            "task": work.ids if work else range(1, len(tasks) + 1),
            "type": ["LOAD" if is_load else "DISCHARGE" for is_load in tasks["is_load"]],
            "crane": [layout.cranes.names[crane] for crane in tasks["crane"]],
            "block": [layout.blocks.names[block] for block in tasks["block"]],
            "truck": log["truck"] + 1,
            "decision": log["decision"] + 1,
            "empty_m": log["empty_m"],
            "loaded_m": tasks["loaded_m"],
            **{time: log[time] for time in _TIMES},
            "vessel_bay": _bays(layout.cranes, site.moves["stand"], quay_m),
            "block_bay": _bays(layout.blocks, tasks["block"], yard_m),
            **({} if names is None else {"vessel": names}),
            **({} if site.is_plain else _day_columns(instances, log, row)),
        }
    )


def trace_table(
    batch: Batch, layout: Layout, work: WorkList | None = None, vessels: Sequence[str] = ()
) -> pd.DataFrame:
    """The batch's first episode."""
    return log_table(batch.instances, batch.state.log[0], layout, work, vessels)


def call_table(batch: Batch, vessels: Sequence[str]) -> pd.DataFrame:
    """The calls of the batch's first episode, once it is over."""
    plan, calls = batch.instances.site.calls, batch.state.calls[0]
    return pd.DataFrame(
        {
            "vessel": vessels,
            "tasks": plan["tasks"],
            "planned_s": plan["planned_s"],
            "arrival_s": calls["arrival_s"],
            "berthed_s": calls["ready_s"] - plan["setup_s"],
            "ready_s": calls["ready_s"],
            "finish_s": calls["finish_s"],
            "deadline_s": np.where(np.isinf(plan["deadline_s"]), np.nan, plan["deadline_s"]),
        }
    )

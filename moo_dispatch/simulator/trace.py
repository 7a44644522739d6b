"""A finished episode as a table: one row per task, with all of its times."""

from typing import Any

import numpy as np
import pandas as pd

from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.simulator.state import Records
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


def log_table(tasks: Records, log: Records, layout: Layout, work: WorkList | None) -> pd.DataFrame:
    """Tasks come crane after crane, each crane's in the order of its list."""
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
            "vessel_bay": _bays(layout.cranes, tasks["crane"], quay_m),
            "block_bay": _bays(layout.blocks, tasks["block"], yard_m),
            **({"vessel": work.vessels} if work else {}),
        }
    )


def trace_table(batch: Batch, layout: Layout, work: WorkList | None = None) -> pd.DataFrame:
    """The batch's first episode."""
    return log_table(batch.instances.tasks[0], batch.state.log[0], layout, work)

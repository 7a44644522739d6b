"""A finished episode as a table: one row per task, with all of its times."""

import pandas as pd

from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.terminal.layout import Layout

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


def trace_table(batch: Batch, layout: Layout, episode: int = 0) -> pd.DataFrame:
    """Tasks come crane after crane, each crane's in the order of its list."""
    tasks, log = batch.instances.tasks[episode], batch.state.log[episode]
    return pd.DataFrame(
        {
            "task": range(1, len(tasks) + 1),
            "type": ["LOAD" if is_load else "DISCHARGE" for is_load in tasks["is_load"]],
            "crane": [layout.cranes.names[crane] for crane in tasks["crane"]],
            "block": [layout.blocks.names[block] for block in tasks["block"]],
            "truck": log["truck"] + 1,
            "decision": log["decision"] + 1,
            "empty_m": log["empty_m"],
            "loaded_m": tasks["loaded_m"],
            **{time: log[time] for time in _TIMES},
        }
    )

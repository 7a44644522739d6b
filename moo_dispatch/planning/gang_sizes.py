"""The size of each gang, read off a simulated day."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

SETTLING_S = 25 * 60  # after a change, until every truck has had a task from its new crane


def gang_sizes(schedule: pd.DataFrame, shift_starts_s: list[float]) -> list[dict[str, Any]]:
    """A row for each vessel at work, as each shift starts and as any vessel starts or ends.

    `schedule` is the table of an episode under `gangs`.
    """
    stays = schedule.groupby("vessel", sort=False)["dispatched_s"].agg(["min", "max"])
    changes = np.sort([*np.maximum(shift_starts_s, 0), *stays["min"], *stays["max"]])
    ends = schedule[["quay_end_s", "yard_end_s"]].max(axis=1)
    rows: list[dict[str, Any]] = []
    dealt: dict[Any, Any] = {}
    for start_s, until_s in pairwise(changes):
        sent = schedule["dispatched_s"]
        moments = sent[sent.between(start_s, until_s, inclusive="left")].sort_values()
        if moments.empty or (until_s - start_s < SETTLING_S and rows):
            continue
        # At a dispatch no truck is resting.
        now_s = moments.iloc[min(np.searchsorted(moments, start_s + SETTLING_S), len(moments) - 1)]
        at_work = schedule[(sent <= now_s) & (ends > now_s)]
        before, dealt = dealt, {}
        for vessel, own in at_work.groupby("vessel", sort=False):
            dealt[vessel] = own["crane"].value_counts(sort=False).to_dict()
        if dealt != before:
            rows += [{"from_min": start_s / 60, "vessel": v, "trucks": dealt[v]} for v in dealt]
    return rows

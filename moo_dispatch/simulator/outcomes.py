"""What episodes add up to."""

from typing import NamedTuple

import numpy as np

from moo_dispatch.arrays import Array
from moo_dispatch.terminal.instances import Instances

# The columns of the running totals that the compiled loop reports.
IDLE_S, EMPTY_M, NOW_S, TURNAROUND_S, LONGEST_WAIT_S, LATE_S = range(TOTALS := 6)


class Outcomes(NamedTuple):
    """Results of episodes, in arrays of one shape."""

    idle_total_s: Array
    idle_min_per_qc: Array
    empty_m_per_task: Array
    makespan_min: Array
    turnaround_min: Array
    longest_wait_min: Array
    late_min: Array

    @classmethod
    def of(cls, totals: Array, instances: Instances) -> Outcomes:
        idle_s, empty_m, end_s, turnaround_s, wait_s, late_s = np.moveaxis(totals.copy(), -1, 0)
        return cls(
            idle_s,
            idle_s / 60 / instances.working_cranes,
            empty_m / instances.tasks.shape[1],
            end_s / 60,
            turnaround_s / 60 / len(instances.site.calls),
            wait_s / 60,
            late_s / 60,
        )

"""The state of episodes in progress, in arrays with named fields."""

from typing import Any, NamedTuple

import numpy as np

from moo_dispatch.simulator.jit import inline
from moo_dispatch.terminal.instances import Instances

# One row of a structured array, and such an array. NumPy's types can't name their fields.
Record = Any
Records = Any

LANES = 32  # rows of cranes are padded to a multiple of this, to fill whole vectors

# What a truck is doing. Only the phases from TO_ROAD on end by themselves.
FREE, AT_BLOCK, AT_QUAY, TO_ROAD, ON_ROAD, YARD_SERVICE, TO_QUAY, QUAY_SERVICE = range(8)


def _record(floats: str = "", counts: str = "", indices: str = "") -> np.dtype[np.void]:
    kinds = ((floats, "f8"), (counts, "i4"), (indices, "u4"))
    return np.dtype([(name, kind) for names, kind in kinds for name in names.split()], align=True)


CLOCK = _record(
    floats="now_s idle_s empty_m",
    counts="decisions opening_decisions dice neighbours_at",
    indices="truck last_truck last_crane",
)
TRUCK = _record(
    # `road` and `at_m` are where the truck is next free; `span_m` is what this phase covers.
    floats="at_m since_s span_m on_road_m road_mps",
    counts="phase",
    indices="task road home behind",
)
CRANE = _record(
    floats="idle_since_s expected_free_s covered_until_s outlook_until_s onward_m rival_m",
    counts="remaining assigned working heading queue busy last_chosen supply",
    indices="head serving onward_crane rival_truck",
)
BLOCK = _record(floats="gantry_m expected_free_s", counts="queue inbound", indices="last_in_queue")
EVENT = _record(floats="due_s", counts="truck")
LOG = _record(
    floats="dispatched_s empty_m expected_at_quay_s quay_arrival_s quay_start_s quay_end_s "
    "road_entry_s yard_arrival_s yard_start_s yard_end_s",
    counts="decision",
    indices="truck",
)


class State(NamedTuple):
    """One episode, or with a leading axis, many. Only `calendar` knows anything of the future."""

    clock: Records
    trucks: Records
    cranes: Records
    barriers: Records  # the action mask, to add to scores: 0 if a crane is allowed, else infinite
    blocks: Records
    road_queues: Records
    calendar: Records
    log: Records


def padded(cranes: int) -> int:
    return -(-cranes // LANES) * LANES


def allocate(instances: Instances, episodes: int) -> State:
    site = instances.site
    leaves = 1 << (site.trucks - 1).bit_length()
    return State(
        clock=np.zeros((episodes, 1), CLOCK),
        trucks=np.zeros((episodes, site.trucks), TRUCK),
        cranes=np.zeros((episodes, instances.cranes), CRANE),
        barriers=np.full((episodes, padded(instances.cranes)), np.inf),
        blocks=np.zeros((episodes, len(site.block_middle_m)), BLOCK),
        road_queues=np.zeros((episodes, len(site.gaps)), np.int32),
        calendar=np.zeros((episodes, 2 * leaves), EVENT),
        log=np.zeros((episodes, instances.tasks.shape[1]), LOG),
    )


@inline
def episode_of(states: State, row: int) -> State:
    return State(
        states.clock[row],
        states.trucks[row],
        states.cranes[row],
        states.barriers[row],
        states.blocks[row],
        states.road_queues[row],
        states.calendar[row],
        states.log[row],
    )

"""The state of episodes in progress, in arrays with named fields."""

from typing import Any, NamedTuple

import numpy as np

from moo_dispatch.simulator.jit import inline
from moo_dispatch.terminal.instances import Instances

# One row of a structured array, and such an array. NumPy's types can't name their fields.
Record = Any
Records = Any

LANES = 32  # rows of cranes are padded to a multiple of this, to fill whole vectors
PRICE_ROWS, SLOW_ROWS = 6, 8

# What a truck is doing. Only the phases from TO_ROAD on end by themselves.
FREE, AT_BLOCK, AT_QUAY, TO_ROAD, ON_ROAD, YARD_SERVICE, TO_QUAY, QUAY_SERVICE = range(8)

# Past the trucks, the calendar has the timetable, the gate, and each yard crane's outside truck.
TIMETABLE, GATE, FIRST_YARD_CRANE = range(3)


def _record(floats: str = "", counts: str = "", indices: str = "") -> np.dtype[np.void]:
    kinds = ((floats, "f8"), (counts, "i4"), (indices, "u4"))
    return np.dtype([(name, kind) for names, kind in kinds for name in names.split()], align=True)


# `changes` counts the times that a crane has begun or ended a call.
CLOCK = _record(
    floats="now_s idle_s empty_m longest_wait_s mean_price_m mean_list mean_call",
    counts="decisions opening_decisions finished dice neighbours_at open_cranes on_duty resting "
    "outside_trucks changes gangs_for priced_for priced_at is_imagined",
    indices="truck last_truck last_crane",
)
TRUCK = _record(
    # `road` and `at_m` are where the truck is next free; `span_m` is what this phase covers.
    floats="at_m since_s span_m on_road_m road_mps",
    counts="phase outside_ahead last_crane",
    indices="task road zone home behind",
)
CRANE = _record(
    floats="idle_s idle_since_s expected_free_s covered_until_s outlook_until_s onward_m rival_m "
    "gang_need gang_share gang_pace",
    counts="remaining assigned working heading queue busy last_chosen supply",
    indices="head serving call onward_crane rival_truck",
)
YARD_CRANE = _record(
    # It is booked to go where the last of our trucks that set out for it is going.
    # `queue` counts outside trucks too, and `waiting` only our own that are not being served.
    floats="gantry_m booked_m expected_free_s outside_since_s outside_span_m",
    counts="queue inbound waiting outside_came outside_begun serves_outside",
    indices="road booked_road first_waiting last_waiting",
)
# Its times are infinite until they are known.
CALL = _record(
    floats="arrival_s ready_s finish_s", counts="unserved is_open longest_dealt longest_list"
)
EVENT = _record(floats="due_s", counts="truck")
LOG = _record(
    floats="dispatched_s empty_m expected_at_quay_s quay_arrival_s quay_start_s quay_end_s "
    "road_entry_s yard_arrival_s yard_start_s yard_end_s idle_s",
    counts="decision",
    indices="truck",
)


class State(NamedTuple):
    """One episode, or with a leading axis, many. Only `calendar` knows anything of the future."""

    clock: Records
    trucks: Records
    cranes: Records
    barriers: Records  # the action mask, to add to scores: 0 if a crane is allowed, else infinite
    yard_cranes: Records
    calls: Records
    prices: Records  # a column per zone
    slow: Records  # features that change slowly, with a column per crane
    road_queues: Records
    calendar: Records
    log: Records


def padded(cranes: int) -> int:
    return -(-cranes // LANES) * LANES


def allocate(instances: Instances, episodes: int) -> State:
    site = instances.site
    outside = 1 + len(site.yard_cranes) if site.outside_gap_s < np.inf else 0
    leaves = 1 << (site.trucks + (not site.is_plain) + outside - 1).bit_length()
    return State(
        clock=np.zeros((episodes, 1), CLOCK),
        trucks=np.zeros((episodes, site.trucks), TRUCK),
        cranes=np.zeros((episodes, instances.cranes), CRANE),
        barriers=np.full((episodes, padded(instances.cranes)), np.inf),
        yard_cranes=np.zeros((episodes, len(site.yard_cranes)), YARD_CRANE),
        calls=np.zeros((episodes, len(site.calls)), CALL),
        slow=np.zeros((episodes, SLOW_ROWS, padded(instances.cranes))),
        prices=np.zeros((episodes, PRICE_ROWS, site.zones.nearness.shape[1]), np.float32),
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
        states.yard_cranes[row],
        states.calls[row],
        states.prices[row],
        states.slow[row],
        states.road_queues[row],
        states.calendar[row],
        states.log[row],
    )

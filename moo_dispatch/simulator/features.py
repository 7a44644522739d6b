"""The names and meanings of everything that a policy can read about a candidate crane."""

from collections.abc import Iterable
from enum import IntEnum, auto

from moo_dispatch.errors import look_up


class Feature(IntEnum):
    """A feature's value is its row in the register file. docs/model.md defines each."""

    remaining = 0
    crane_distance_m = auto()
    empty_m = auto()
    next_loaded_m = auto()
    working = auto()
    heading = auto()
    crane_queue = auto()
    block_queue = auto()
    is_load = auto()
    is_discharge = auto()

    supply = auto()
    demand = auto()
    loaded_m = auto()
    arrival_s = auto()
    workload_s = auto()
    block_backlog_s = auto()
    onward_m = auto()
    rival_m = auto()
    next_empty_m = auto()
    pickup_offset_m = auto()

    cycle_s = auto()
    empty_s = auto()
    is_home = auto()
    last_chosen = auto()
    draw = auto()
    gang_need = auto()
    gang_share = auto()
    gang_pace = auto()
    was_last = auto()

    waste_m = auto()
    pickup_price_m = auto()
    dropoff_price_m = auto()
    ending = auto()
    list_share = auto()
    list_excess = auto()
    is_critical = auto()
    call_size = auto()
    need_s = auto()
    early_s = auto()
    starve_s = auto()
    hunger = auto()
    drive_m = auto()
    backlog_s = auto()
    is_crowded = auto()


FEATURES = tuple(Feature.__members__)
_THESIS = (
    "remaining", "crane_distance_m", "empty_m", "next_loaded_m", "working", "heading",
    "crane_queue", "block_queue", "is_load", "is_discharge",
)  # fmt: skip
_ESTIMATES = (
    "supply", "demand", "loaded_m", "arrival_s", "workload_s", "block_backlog_s", "onward_m",
    "rival_m", "next_empty_m", "pickup_offset_m",
)  # fmt: skip
PRICES_AND_LISTS = (
    "waste_m", "pickup_price_m", "dropoff_price_m", "ending", "list_share", "list_excess",
    "is_critical", "call_size",
)  # fmt: skip
TIMING = ("need_s", "early_s", "starve_s", "hunger", "drive_m", "backlog_s")
CROWDED = "is_crowded"  # a trained policy that has this feature never chooses such a crane
_PRICED = (*PRICES_AND_LISTS, *TIMING, CROWDED)
FEATURE_SETS: dict[str, tuple[str, ...]] = {
    "priced": ("is_load", *_PRICED),
    "extended": _THESIS + _ESTIMATES,
    "thesis": _THESIS,
    "all": _THESIS + _ESTIMATES + _PRICED,
}


def feature_rows(names: Iterable[str]) -> list[int]:
    return [int(look_up("feature", name, Feature.__members__)) for name in names]


def feature_bits(names: Iterable[str]) -> int:
    return sum(1 << row for row in set(feature_rows(names)))

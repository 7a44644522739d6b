"""Which yard crane serves which blocks."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.errors import InputError
from moo_dispatch.terminal.layout import Layout
from moo_dispatch.terminal.roads import gantry_m

YARD_CRANE = np.dtype([("start_m", "f8"), ("first_block", "u4"), ("blocks", "u4")])
SERVED_BLOCK = np.dtype([("first_m", "f8"), ("span_m", "f8"), ("road", "u4"), ("yard_crane", "u4")])


class Yard(NamedTuple):
    cranes: NDArray[np.void]
    blocks: NDArray[np.void]  # crane after crane
    crane_of: NDArray[np.int64]  # each of the layout's blocks
    mean_gantry_m: float  # from one move to the next


@lru_cache(maxsize=256)
def plan_yard(layout: Layout, served: Sequence[Sequence[int]]) -> Yard:
    """`served` holds each crane's blocks. Without it, every block has a crane of its own."""
    places = layout.blocks
    served = served or [[block] for block in range(len(places))]
    sizes, order = list(map(len, served)), np.array([b for each in served for b in each], np.int64)
    if 0 in sizes or order.max() >= len(places):
        raise InputError("every yard crane needs one or more of the terminal's blocks")
    cranes_at = np.bincount(order, minlength=len(places))
    for block in np.flatnonzero(cranes_at != 1):
        raise InputError(
            f"block {places.names[block]!r} has {cranes_at[block] or 'no'} yard cranes, not one"
        )
    cranes, blocks = np.zeros(len(served), YARD_CRANE), np.zeros(len(order), SERVED_BLOCK)
    cranes["blocks"], cranes["first_block"] = sizes, np.cumsum(sizes) - sizes
    cranes["start_m"] = places.middle_m[order[cranes["first_block"]]]
    blocks["first_m"], blocks["road"] = places.first_bay_m[order], places.road[order]
    blocks["span_m"] = (places.bay_m * (places.bays - 1))[order]
    blocks["yard_crane"] = np.repeat(np.arange(len(served)), sizes)

    def between_m(a: int, b: int) -> float:
        ends = places.road[a], places.middle_m[a], places.road[b], places.middle_m[b]
        return gantry_m(layout.gaps, *ends)

    # Two points drawn evenly along a block lie a third of its length apart, on average.
    within_m = float(np.mean(places.bays * places.bay_m)) / 3
    across_m = sum(
        max(between_m(a, b) - within_m, 0) / len(own) for own in served for a in own for b in own
    )
    crane_of = blocks["yard_crane"][order.argsort()].astype(np.int64)
    return Yard(cranes, blocks, crane_of, within_m + across_m / len(places))

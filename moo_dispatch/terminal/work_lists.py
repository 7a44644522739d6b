"""Work lists: which containers each quay crane moves, in order, and where they lie."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from moo_dispatch.settings import settings
from moo_dispatch.terminal.grid import CRANES_PER_BERTH, GridMap
from moo_dispatch.terminal.operations import Call

MOVES_PER_VESSEL_BAY = 10


class WorkLists(NamedTuple):
    """Tasks in flat arrays of shape (instances, tasks), crane after crane.

    Crane `c` owns tasks `first_task[c]` up to `first_task[c + 1]`, which may be none.
    """

    first_task: NDArray[np.int64]
    is_load: NDArray[np.bool_]
    block: NDArray[np.int64]
    vessel_bay: NDArray[np.int64]
    block_bay: NDArray[np.int64]
    # These are the same in every instance, so their shape is (tasks,).
    call: NDArray[np.int64]
    stand: NDArray[np.int64]  # the crane whose bays the task is at
    is_twin: NDArray[np.bool_] | None = None

    @property
    def crane(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self.first_task) - 1), np.diff(self.first_task))


@settings
class Storage:
    """How containers are spread over the yard and stacked in it."""

    blocks_per_crane: PositiveInt
    reach_m: PositiveFloat  # a block this far along the quay is e times less likely to be used
    same_block_chance: Annotated[float, Field(ge=0, lt=1)]
    mixed: bool
    relocations_per_load: NonNegativeFloat
    unused_blocks: NonNegativeInt = 0


def stands(
    crane: NDArray[np.int64], call: NDArray[np.int64], calls: Sequence[Call], berths: Sequence[str]
) -> NDArray[np.int64]:
    """A crane that works a call at another berth uses the bays of that berth's first crane."""
    if not calls:
        return crane
    berth_of = np.array([berths.index(name) for name in berths])
    host = np.array([berths.index(c.berth) if c.berth in berths else -1 for c in calls])[call]
    return np.where((host < 0) | (host == berth_of[crane]), crane, host)


def draw_blocks(
    grid: GridMap,
    storage: Storage,
    crane: NDArray[np.int64],
    loads: NDArray[np.bool_],
    group: NDArray[np.int64],
    generators: Sequence[np.random.Generator],
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Blocks and bays. The tasks of a `group` share a few blocks, which suit its crane and type."""
    # The lowest of exponential draws divided by weights are a weighted sample without repeats.
    rarity = np.exp(np.minimum(grid.along_quay_m[crane] / storage.reach_m, 500.0))
    if not storage.mixed:
        rarity[loads[:, None] != grid.block_is_export] = 1e300  # infinite keys would tie
    count, firsts = storage.blocks_per_crane, np.flatnonzero(np.diff(group, prepend=-1))
    keys, uniforms = (np.empty((len(generators), *s)) for s in (rarity.shape, (3, len(group))))
    for rng, own_keys, own_uniforms in zip(generators, keys, uniforms, strict=True):
        rng.standard_exponential(out=own_keys)
        rng.random(out=own_uniforms)
    keys *= rarity
    is_own = keys <= np.partition(keys, count - 1)[..., count - 1, None]
    own_blocks = np.flatnonzero(is_own) % keys.shape[-1]

    stay, jump, bay = uniforms.swapaxes(0, 1)
    steps = (stay >= storage.same_block_chance) * (1 + (jump * (count - 1)).astype(np.int64))
    steps[:, firsts] = jump[:, firsts] * count
    block = np.take_along_axis(
        own_blocks.reshape(len(generators), -1), group * count + steps.cumsum(1) % count, axis=1
    )
    return block, 1 + (bay * grid.layout.blocks.bays[block]).astype(np.int64)


def draw_work_lists(
    grid: GridMap, storage: Storage, tasks: int, generators: Sequence[np.random.Generator]
) -> WorkLists:
    """One set of lists per generator. Along each vessel, cranes load and discharge by turns."""
    quay = grid.layout.cranes
    cranes = np.arange(len(quay))
    lengths = tasks // len(quay) + (cranes < tasks % len(quay))
    first_task = np.concatenate([[0], np.cumsum(lengths)])
    crane = np.repeat(cranes, lengths)
    crane_loads = cranes % 2 == 0
    block, block_bay = draw_blocks(grid, storage, cranes, crane_loads, crane, generators)

    # Each crane works along its own quarter of the vessel, so neighbours never cross.
    quarter = np.maximum(quay.bays[crane] // CRANES_PER_BERTH, 1)
    moves_per_bay = np.maximum(MOVES_PER_VESSEL_BAY, -(-lengths[crane] // quarter))
    bays_done = (np.arange(tasks) - first_task[crane]) // moves_per_bay
    vessel_bay = np.minimum(1 + crane % CRANES_PER_BERTH * quarter + bays_done, quay.bays[crane])
    return WorkLists(
        first_task,
        np.broadcast_to(crane_loads[crane], block.shape),
        block,
        np.broadcast_to(vessel_bay, block.shape),
        block_bay,
        np.unique(np.take(grid.layout.vessels, crane), return_inverse=True)[1],
        crane,
    )

"""Instances: the arrays that the simulator reads, with the plan kept apart from the noise."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.terminal.equipment import Equipment
from moo_dispatch.terminal.layout import Layout
from moo_dispatch.terminal.noise import draw_noise
from moo_dispatch.terminal.roads import distance_m
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream, generators
from moo_dispatch.terminal.work_lists import WorkLists, draw_work_lists

# Indices are unsigned throughout: Numba then skips its check for negative ones.
TASK = np.dtype(
    [
        ("crane", "u4"),
        ("block", "u4"),
        ("pickup_road", "u4"),
        ("dropoff_road", "u4"),
        ("pickup_m", "f8"),
        ("dropoff_m", "f8"),
        ("loaded_m", "f8"),
        ("quay_gantry_m", "f8"),
        ("is_load", "?"),
    ],
    align=True,
)


class Site(NamedTuple):
    """What all instances of a scenario share. Its speeds and times are expected values."""

    trucks: int
    first_task: NDArray[np.int64]
    gaps: NDArray[np.float64]
    block_middle_m: NDArray[np.float64]
    depot_road: int
    depot_m: float
    empty_s_per_m: float
    loaded_s_per_m: float
    quay_cycle_s: float
    gantry_s_per_m: float
    yard_gantry_s: float
    yard_store_s: float
    yard_fetch_s: float
    supply_window_s: float


class Instances(NamedTuple):
    """`tasks` and `noise` have the shape (instances, tasks)."""

    site: Site
    tasks: NDArray[np.void]
    noise: NDArray[np.void]

    @property
    def size(self) -> int:
        return len(self.tasks)

    @property
    def cranes(self) -> int:
        return len(self.site.first_task) - 1

    @property
    def working_cranes(self) -> int:
        return int(np.count_nonzero(np.diff(self.site.first_task)))

    def take(self, rows: slice | NDArray[np.integer]) -> "Instances":
        return Instances(self.site, self.tasks[rows], self.noise[rows])


def locate_tasks(layout: Layout, work: WorkLists) -> NDArray[np.void]:
    crane = np.repeat(np.arange(len(layout.cranes)), np.diff(work.first_task))
    quay = layout.cranes.road[crane], layout.cranes.offset_m(crane, work.vessel_bay)
    yard = layout.blocks.road[work.block], layout.blocks.offset_m(work.block, work.block_bay)
    pickup = np.where(work.is_load, yard[0], quay[0]), np.where(work.is_load, yard[1], quay[1])
    dropoff = np.where(work.is_load, quay[0], yard[0]), np.where(work.is_load, quay[1], yard[1])
    tasks = np.zeros(work.block.shape, TASK)
    tasks["crane"], tasks["block"], tasks["is_load"] = crane, work.block, work.is_load
    tasks["pickup_road"], tasks["pickup_m"] = pickup
    tasks["dropoff_road"], tasks["dropoff_m"] = dropoff
    tasks["loaded_m"] = distance_m(layout.gaps, *pickup, *dropoff)
    tasks["quay_gantry_m"][:, 1:] = np.abs(np.diff(quay[1])) * (crane[1:] == crane[:-1])
    return tasks


def describe_site(
    layout: Layout,
    first_task: NDArray[np.int64],
    trucks: int,
    equipment: Equipment,
    relocations_per_load: float,
    supply_window_s: float,
) -> Site:
    store_s = equipment.mean_s(equipment.yard_move)
    # Two points drawn evenly along a block lie a third of its length apart, on average.
    gantry_m = float(np.mean(layout.blocks.bays * layout.blocks.bay_m)) / 3
    return Site(
        trucks=min(trucks, int(first_task[-1])),  # any more would never leave the depot
        first_task=first_task,
        gaps=layout.gaps,
        block_middle_m=layout.blocks.middle_m,
        depot_road=layout.depot_road,
        depot_m=layout.depot_m,
        empty_s_per_m=1 / equipment.empty.mean,
        loaded_s_per_m=1 / equipment.loaded.mean,
        quay_cycle_s=equipment.mean_s(equipment.quay_move),
        gantry_s_per_m=equipment.gantry.mean_s_per_m,
        yard_gantry_s=gantry_m * equipment.gantry.mean_s_per_m,
        yard_store_s=store_s,
        yard_fetch_s=store_s + relocations_per_load * equipment.relocation_s,
        supply_window_s=supply_window_s,
    )


def draw_instances(
    scenario: Scenario, stream: Stream, indices: Iterable[int], seed: int = 0
) -> Instances:
    """An instance is fixed by its stream, seed and index, and is the same for any fleet size."""
    rngs = generators(stream, seed, indices)
    layout, relocations = scenario.map.layout, scenario.storage.relocations_per_load
    if scenario.work:
        work = scenario.work.draw(layout, rngs)
    else:
        work = draw_work_lists(scenario.map, scenario.storage, scenario.tasks, rngs)
    tasks = locate_tasks(layout, work)
    site = describe_site(
        layout,
        work.first_task,
        scenario.trucks,
        scenario.equipment,
        relocations,
        scenario.supply_window_s,
    )
    return Instances(
        site, tasks, draw_noise(tasks, scenario.equipment, relocations, scenario.road_noise, rngs)
    )

"""Instances: the arrays that the simulator reads, with the plan kept apart from the noise."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.errors import InputError
from moo_dispatch.terminal.call_lists import draw_call_lists
from moo_dispatch.terminal.equipment import Equipment
from moo_dispatch.terminal.layout import Layout
from moo_dispatch.terminal.noise import draw_noise
from moo_dispatch.terminal.operations import Operations
from moo_dispatch.terminal.roads import distance_m
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream, generators
from moo_dispatch.terminal.timetable import break_table, call_table, move_table
from moo_dispatch.terminal.work_lists import WorkLists, draw_work_lists
from moo_dispatch.terminal.yard_cranes import plan_yard
from moo_dispatch.terminal.zones import Zones, plan_zones

MAX_OUTSIDE_LOAD = 0.8  # of a yard crane's time; near 1, its queue would grow without end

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
        ("yard_crane", "u4"),
        ("pickup_zone", "u2"),
        ("dropoff_zone", "u2"),
        ("is_load", "?"),
        ("containers", "u1"),
    ],
    align=True,
)


class Site(NamedTuple):
    """What all instances of a scenario share. Its speeds and times are expected values."""

    trucks: int
    first_task: NDArray[np.int64]
    gaps: NDArray[np.float64]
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
    zones: Zones
    depot_zone: int
    calls: NDArray[np.void]
    moves: NDArray[np.void]
    yard_cranes: NDArray[np.void]
    served_blocks: NDArray[np.void]
    shifts: NDArray[np.float64]  # rows of (start, trucks)
    crane_breaks: NDArray[np.float64]  # rows of (start, end)
    truck_breaks: NDArray[np.float64]
    has_calls: bool  # else `calls` are just vessels, all there from the start
    has_timetable: bool  # something happens at set times
    is_plain: bool  # none of the day's mechanics is on
    opens_before_s: float
    max_trucks_per_crane: int
    outside_gap_s: float  # between outside trucks; infinite if none come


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

    def take(self, rows: slice | NDArray[np.integer]) -> Instances:
        return Instances(self.site, self.tasks[rows], self.noise[rows])


def locate_tasks(
    layout: Layout, work: WorkLists, operations: Operations = Operations()
) -> NDArray[np.void]:
    crane = work.crane
    quay = layout.cranes.road[work.stand], layout.cranes.offset_m(work.stand, work.vessel_bay)
    yard = layout.blocks.road[work.block], layout.blocks.offset_m(work.block, work.block_bay)
    pickup = np.where(work.is_load, yard[0], quay[0]), np.where(work.is_load, yard[1], quay[1])
    dropoff = np.where(work.is_load, quay[0], yard[0]), np.where(work.is_load, quay[1], yard[1])
    tasks = np.zeros(work.block.shape, TASK)
    tasks["crane"], tasks["block"], tasks["is_load"] = crane, work.block, work.is_load
    tasks["pickup_road"], tasks["pickup_m"] = pickup
    tasks["dropoff_road"], tasks["dropoff_m"] = dropoff
    zones = plan_zones(layout)
    tasks["pickup_zone"], tasks["dropoff_zone"] = zones.at(*pickup), zones.at(*dropoff)
    tasks["loaded_m"] = distance_m(layout.gaps, *pickup, *dropoff)
    # Travel between calls is a stop, made before any truck comes.
    goes_on = (np.diff(crane) == 0) & ((np.diff(work.call) == 0) | (not operations.calls))
    tasks["quay_gantry_m"][:, 1:] = np.abs(np.diff(quay[1])) * goes_on
    tasks["yard_crane"] = plan_yard(layout, operations.yard_cranes).crane_of[work.block]
    tasks["containers"] = 1 if work.is_twin is None else 1 + work.is_twin
    return tasks


def describe_site(
    layout: Layout,
    work: WorkLists,
    trucks: int,
    equipment: Equipment,
    relocations_per_load: float,
    supply_window_s: float,
    operations: Operations = Operations(),
) -> Site:
    store_s = equipment.mean_s(equipment.yard_move)
    yard, outside_per_s = (
        plan_yard(layout, operations.yard_cranes),
        operations.outside_trucks_per_h / 3600,
    )
    trucks = min(trucks, len(work.call))  # any more would never leave the depot
    shifts = [(60 * each.start_min, min(each.trucks, trucks)) for each in operations.shifts]
    site = Site(
        trucks=trucks,
        first_task=work.first_task,
        gaps=layout.gaps,
        depot_road=layout.depot_road,
        depot_m=layout.depot_m,
        empty_s_per_m=1 / equipment.empty.mean,
        loaded_s_per_m=1 / equipment.loaded.mean,
        quay_cycle_s=equipment.mean_s(equipment.quay_move),
        gantry_s_per_m=equipment.gantry.mean_s_per_m,
        yard_gantry_s=yard.mean_gantry_m * equipment.gantry.mean_s_per_m,
        yard_store_s=store_s,
        yard_fetch_s=store_s + relocations_per_load * equipment.relocation_s,
        supply_window_s=supply_window_s,
        zones=plan_zones(layout),
        depot_zone=int(plan_zones(layout).first[layout.depot_road]),
        calls=call_table(operations.calls_in_order, work),
        moves=move_table(layout, work, operations, equipment.gantry.mean_s_per_m),
        yard_cranes=yard.cranes,
        served_blocks=yard.blocks,
        shifts=np.array(shifts or [(0, trucks)], float),
        crane_breaks=break_table(each for each in operations.breaks if each.cranes),
        truck_breaks=break_table(each for each in operations.breaks if each.trucks),
        has_calls=bool(operations.calls),
        has_timetable=bool(operations.calls or operations.shifts or operations.breaks),
        is_plain=operations == Operations(),
        opens_before_s=60 * operations.opens_before_min,
        max_trucks_per_crane=min(operations.max_trucks_per_crane or trucks + 1, trucks + 1),
        outside_gap_s=1 / outside_per_s if outside_per_s else np.inf,
    )
    busiest_per_s = outside_per_s * yard.cranes["blocks"].max() / len(yard.blocks)
    load = busiest_per_s * (site.yard_gantry_s + site.yard_fetch_s)
    if load > MAX_OUTSIDE_LOAD:
        raise InputError(
            f"outside trucks alone would take {load:.0%} of a yard crane's time; "
            f"the limit is {MAX_OUTSIDE_LOAD:.0%}"
        )
    return site


def _draw_work(scenario: Scenario, rngs: Sequence[np.random.Generator]) -> WorkLists:
    operations, storage = scenario.operations, scenario.storage
    if scenario.work:
        layout = scenario.map.layout
        return scenario.work.draw(layout, operations.calls_in_order, scenario.berths, rngs)
    if operations.calls:
        work = draw_call_lists(
            scenario.map, storage, operations, scenario.berths, scenario.tasks, rngs
        )
    else:
        work = draw_work_lists(scenario.map, storage, scenario.tasks, rngs)
    twins_so_far = np.floor(np.arange(scenario.tasks + 1) * operations.twin_share)
    return work._replace(is_twin=np.diff(twins_so_far) > 0)


def draw_instances(
    scenario: Scenario, stream: Stream, indices: Iterable[int], seed: int = 0
) -> Instances:
    """An instance is fixed by its stream, seed and index, and is the same for any fleet size."""
    rngs = generators(stream, seed, indices)
    layout, relocations = scenario.map.layout, scenario.storage.relocations_per_load
    work, equipment, operations = (
        _draw_work(scenario, rngs),
        scenario.equipment,
        scenario.operations,
    )
    tasks = locate_tasks(layout, work, operations)
    site = describe_site(
        layout, work, scenario.trucks, equipment, relocations, scenario.supply_window_s, operations
    )
    noise = draw_noise(tasks, equipment, relocations, scenario.road_noise, rngs, operations)
    return Instances(site, tasks, noise)

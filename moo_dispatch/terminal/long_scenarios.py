"""The scenarios of the `shift` and `day` tracks. A change needs a new problem version."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from moo_dispatch.terminal import days
from moo_dispatch.terminal.grid import Grid
from moo_dispatch.terminal.operations import Call, Operations
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.shapes import pier
from moo_dispatch.terminal.work_lists import Storage

_STORAGE = Storage(6, 500, same_block_chance=0.1, mixed=False, relocations_per_load=0.3)
_BASE = Scenario(
    "",
    trucks=1,
    cranes=1,
    tasks=1,
    grid=Grid(360, 60, 100),
    equipment=days.equipment(quay_s=85, yard_s=85, empty_kmh=35, gantry_mps=2),
    storage=_STORAGE,
    road_noise=True,
    supply_window_s=600,
)


def _grid(berths: int, yard_roads: int = 7) -> dict[str, Any]:
    grid = replace(_BASE.grid, berths=berths, columns=round(1.5 * berths), yard_roads=yard_roads)
    return {"cranes": 4 * berths, "grid": grid}


def _pier(cranes: int) -> dict[str, Any]:
    return {"cranes": cranes, "terminal": pier(np.random.default_rng(cranes), cranes)}


def _with_calls(scenario: Scenario, trucks: int, operations: Operations) -> Scenario:
    tasks = sum(sum(call.tasks) for call in operations.calls)
    return replace(scenario, trucks=trucks, tasks=tasks, operations=operations)


def _shift(name: str, trucks: int, lists: Sequence[int], **terminal: Any) -> Scenario:
    """A vessel at every berth from the start. `lists` go round the cranes."""
    scenario = replace(_BASE, name=name, **terminal)
    berths, tasks = np.array(scenario.berths), np.resize(lists, scenario.cranes)
    at_berth = {berth: np.flatnonzero(berths == berth) for berth in dict.fromkeys(scenario.berths)}
    calls = (
        Call(b, cranes=tuple(at.tolist()), tasks=tuple(tasks[at].tolist()))
        for b, at in at_berth.items()
    )
    return _with_calls(scenario, trucks, Operations(tuple(calls)))


def _day(
    name: str,
    trucks_per_crane: float,
    schedule: Sequence[tuple[int, float, int, Sequence[int]]],
    changes: dict[str, Any],
    **terminal: Any,
) -> Scenario:
    """`schedule` has each call's berth, hour of arrival, containers and cranes, all from 1."""
    scenario = replace(_BASE, name=name, **terminal)
    calls = [
        days.call(f"V{number}", f"berth {berth}", hour, containers, [c - 1 for c in cranes])
        for number, (berth, hour, containers, cranes) in enumerate(schedule, 1)
    ]
    blocks, outside_share = len(scenario.map.layout.blocks), changes.pop("outside_share")
    day = replace(days.operations(calls, blocks, trucks_per_crane, outside_share), **changes)
    return _with_calls(scenario, days.fleet(day), day)


_GATEWAY = [
    (1, 0, 1400, (1, 2, 3)),
    (2, 1.5, 850, (5, 6)),
    (3, 4, 1900, (9, 10, 11)),
    (2, 21, 750, (6, 7)),
    (1, 23.5, 400, (2, 3)),
]
_ALL = [
    _shift("shift-small", 17, (280, 220, 260, 200), **_grid(1, yard_roads=8)),
    _shift("shift-uneven", 50, (290, 100, 190, 135, 70, 280, 220), **_pier(12)),
    _shift("shift-fleet", 52, (200, 175, 150, 190, 130), **_grid(4)),
    _shift(
        "shift-yard",
        48,
        (170, 145, 125, 160),
        **_pier(9),
        equipment=days.equipment(quay_s=85, yard_s=120, empty_kmh=35, gantry_mps=1.5),
        storage=replace(_STORAGE, blocks_per_crane=3, mixed=True),
    ),
    _shift("shift-large", 230, (260, 215, 160, 240, 195), **_grid(12)),
    _day(
        "day-feeder",
        6,
        [
            (1, 0, 420, (1, 2)),
            (2, 1, 240, (5,)),
            (3, 3, 800, (9, 10)),
            (1, 12.5, 330, (1, 2)),
            (2, 13, 460, (4, 5)),
            (3, 22, 180, (9,)),
            (1, 23, 280, (1, 2)),
        ],
        {"outside_share": 0.3},
        **_grid(3, yard_roads=5),
    ),
    _day("day-gateway", 5.5, _GATEWAY, {"outside_share": 0.4}, **_grid(3)),
    _day(
        "day-hub",
        5.5,
        [
            (1, 0, 2800, (1, 2, 3, 4)),
            (3, 0.5, 450, (9, 10)),
            (4, 2, 1700, (13, 14, 15)),
            (2, 3, 1450, (5, 6, 7)),
            (5, 6, 2300, (17, 18, 19, 20)),
            (3, 12, 900, (8, 9)),
            (2, 23, 350, (5, 6)),
        ],
        {"outside_share": 0.15},
        **_grid(5),
    ),
    _day(
        "day-disrupted",
        6,
        _GATEWAY,
        {
            "outside_share": 0.3,
            "late_chance": 0.8,
            "late_mean_min": 150,
            "breakdown_every_h": 8,
            "breakdown_mean_min": 35,
        },
        **_grid(3),
        storage=replace(_STORAGE, mixed=True, relocations_per_load=0.6),
    ),
]
LONG_SCENARIOS = {scenario.name: scenario for scenario in _ALL}

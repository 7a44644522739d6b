"""Terminals and days of many kinds, to train a general policy and to test it."""

from dataclasses import replace

import numpy as np

from moo_dispatch.terminal import days
from moo_dispatch.terminal.equipment import Equipment
from moo_dispatch.terminal.model import SCENARIOS
from moo_dispatch.terminal.operations import Call, Operations
from moo_dispatch.terminal.own import Terminal, WorkList
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream, generators
from moo_dispatch.terminal.shapes import basin, pier, street_grid
from moo_dispatch.terminal.work_lists import Storage

KINDS = ("hour", "shift", "day")
MOST_TRAINING_TASKS, MOST_TASKS = 2_500, 20_000


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def uneven_work(rng: np.random.Generator, terminal: Terminal, tasks_per_crane: float) -> WorkList:
    """Lists differ in length, a few are empty, and many discharge first and then load."""
    layout, _, away_m = terminal.map
    lengths = rng.lognormal(0, rng.uniform(0.1, 0.7), len(layout.cranes))
    lengths[2:] *= rng.random(len(lengths) - 2) > 0.08
    lengths = np.ceil(lengths / lengths.mean() * tasks_per_crane).astype(int)
    reach_m, stay, each = _log_uniform(rng, 250, 2500), rng.uniform(0, 0.5), int(rng.integers(3, 9))
    rows: list[tuple[object, ...]] = []
    for crane, length in enumerate(lengths.tolist()):
        discharges = length * rng.choice([0, 1, rng.random()])
        rarity = rng.exponential(size=(2, len(layout.blocks))) * np.exp(away_m[crane] / reach_m)
        own, pick = np.argsort(rarity)[:, :each], 0
        bays = int(layout.cranes.bays[crane])
        first_bay = int(rng.integers(max(1, bays * 3 // 4)))
        for task in range(length):
            pick = pick if rng.random() < stay else int(rng.integers(own.shape[1]))
            is_load = bool(task >= discharges)
            block = int(own[int(is_load), pick])
            vessel_bay = 1 + first_bay + task * min(bays // 4, length // 10) // length
            block_bay = 1 + int(rng.integers(layout.blocks.bays[block]))
            row = (terminal.berths[crane], crane, block, is_load, vessel_bay, block_bay)
            rows.append((str(len(rows) + 1), *row))
    return WorkList(*zip(*rows, strict=True))


def _berths(terminal: Terminal) -> dict[str, list[int]]:
    berths = np.array(terminal.berths)
    return {
        name: np.flatnonzero(berths == name).tolist() for name in dict.fromkeys(terminal.berths)
    }


def _shift_calls(rng: np.random.Generator, terminal: Terminal, per_crane: float) -> list[Call]:
    """Every berth has a vessel from the start."""
    spread, calls = rng.uniform(0, 0.5), []
    for berth, cranes in _berths(terminal).items():
        lengths = per_crane * rng.lognormal(0, spread) * rng.lognormal(0, spread, len(cranes))
        tasks, loads = np.ceil(lengths).astype(int).tolist(), rng.uniform(0.2, 0.8)
        calls.append(Call(berth, cranes=tuple(cranes), tasks=tasks, load_share=loads))
    return calls


def _day_calls(rng: np.random.Generator, terminal: Terminal, largest: float) -> list[Call]:
    calls = list[Call]()
    for berth, cranes in _berths(terminal).items():
        hour = rng.uniform(0, 8) * bool(calls)
        while hour < 24:
            containers = round(_log_uniform(rng, largest / 8, largest))
            working = cranes[: 1 + int(rng.integers(2) + containers // 600)]
            name, loads = f"V{len(calls) + 1}", rng.uniform(0.2, 0.8)
            calls.append(days.call(name, berth, round(hour, 1), containers, working, loads))
            hour += max(calls[-1].tasks) / days.PLANNED_MOVES_PER_H + rng.uniform(0.5, 5)
    return calls


def _equipment(rng: np.random.Generator, brisk: bool) -> Equipment:
    quay_s, yard_s = (
        rng.uniform((65, 30), (110, 70)) if brisk else rng.uniform((80, 55), (130, 110))
    )
    return days.equipment(
        quay_s,
        yard_s,
        rng.uniform(*(30, 50) if brisk else (22, 40)),
        rng.uniform(0.8, 1.6) if brisk else rng.uniform(1.5, 2.5),
    )


def _day(rng: np.random.Generator, terminal: Terminal, trucks_per_crane: float) -> Operations:
    return replace(
        days.operations(
            _day_calls(rng, terminal, _log_uniform(rng, 500, 3000)),
            len(terminal.blocks),
            trucks_per_crane,
            outside_share=rng.uniform(0.05, 0.3),
        ),
        late_chance=rng.uniform(0, 0.6),
        max_trucks_per_crane=(None, int(trucks_per_crane) + int(rng.integers(3, 8)))[
            rng.integers(2)
        ],
        hatch_cover_s=rng.uniform(60, 300),
        breakdown_every_h=_log_uniform(rng, 8, 100),
        twin_share=rng.uniform(0, 0.2),
    )


def varied_scenario(stream: Stream, index: int, seed: int = 0) -> Scenario:
    """An hour's list, a shift's or a day of calls, by turns.

    Training terminals are grids. Validation and test ones are piers and basins, with longer lists.
    """
    (rng,) = generators(stream, seed, [2**32 + index])  # apart from the instances' own numbers
    is_training = stream == Stream.TRAINING
    kinds = (*KINDS, "hour") if is_training else KINDS  # an hour costs a third of the others
    kind = kinds[index % len(kinds)]
    cranes = round(_log_uniform(rng, 4, 32 if kind == "day" else 64))
    shape = street_grid if is_training else (pier, basin)[index % 2]
    terminal = shape(rng, cranes)
    brisk = kind == "hour" or (kind == "shift" and rng.random() < 0.4)
    trucks_per_crane = _log_uniform(rng, 2.5, 6.5) * (1 if brisk else 1.2)
    most = MOST_TRAINING_TASKS if is_training else MOST_TASKS
    if kind == "hour":
        tasks, operations = round(cranes * _log_uniform(rng, 18, 45)), Operations()
    else:
        operations = (
            _day(rng, terminal, trucks_per_crane)
            if kind == "day"
            else Operations(tuple(_shift_calls(rng, terminal, _log_uniform(rng, 100, 500))))
        )
        tasks = sum(sum(call.tasks) for call in operations.calls)
    if tasks > most:
        tasks, operations = most, operations.hastened(tasks / most)
    storage = Storage(
        blocks_per_crane=min(int(rng.integers(4, 9)), len(terminal.blocks) // 2),
        reach_m=_log_uniform(rng, 250, 1500),
        same_block_chance=max(0, rng.uniform(-0.2, 0.4)),
        mixed=bool(rng.random() < 0.4),
        relocations_per_load=rng.uniform(0.1, 0.6),
    )
    return replace(
        SCENARIOS["pareto"],
        name=f"{shape.__name__}-{kind}-{index + 1}",
        trucks=days.fleet(operations) or round(cranes * trucks_per_crane),
        cranes=cranes,
        tasks=tasks,
        terminal=terminal,
        equipment=_equipment(rng, brisk),
        storage=storage,
        operations=operations,
    )

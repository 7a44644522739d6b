"""Finding the bottleneck by trying: the same day with a little more of one thing."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from moo_dispatch.arrays import Array
from moo_dispatch.planning.differences import Gain
from moo_dispatch.planning.rosters import Roster
from moo_dispatch.terminal.equipment import Move, Speed
from moo_dispatch.terminal.scenario import MAX_TRUCKS, Scenario

MORE = 0.1


class Lever(NamedTuple):
    kind: str  # trucks, quay cranes or yard
    change: str
    scenario: Scenario
    roster: Roster


class Effect(NamedTuple):
    kind: str
    change: str
    turnaround_min: Array  # of each episode
    gain_min: Gain


def _faster(move: Move) -> Move:
    return Move(*(part / (1 + MORE) for part in vars(move).values()))


def _with_faster_yard(scenario: Scenario) -> Scenario:
    equipment = scenario.equipment
    faster = replace(
        equipment,
        yard_move=_faster(equipment.yard_move),
        relocation_s=equipment.relocation_s / (1 + MORE),
        gantry=Speed(equipment.gantry.low * (1 + MORE), equipment.gantry.high * (1 + MORE)),
    )
    return replace(scenario, equipment=faster)


def _with_another_yard_crane(scenario: Scenario) -> tuple[str, Scenario]:
    """It takes about half of the busiest one's moves: some of its blocks, or half of its block."""
    terminal, work, operations = scenario.terminal, scenario.work, scenario.operations
    assert terminal
    assert work
    moves = np.bincount(work.block, minlength=len(terminal.blocks))
    served = list(operations.yard_cranes or ((block,) for block in range(len(moves))))
    busiest = max(served, key=lambda blocks: moves[list(blocks)].sum())
    by_moves = sorted(busiest, key=lambda block: -moves[block])
    served.remove(busiest)
    if np.count_nonzero(moves[by_moves]) > 1:
        halves = tuple(by_moves[::2]), tuple(by_moves[1::2])
    else:
        halves, blocks = (busiest, (len(moves),)), np.array(work.block)
        own = np.flatnonzero(blocks == by_moves[0])
        blocks[own[1::2]] = len(moves)
        terminal = replace(terminal, blocks=(*terminal.blocks, terminal.blocks[by_moves[0]]))
        work = replace(work, block=blocks.tolist())
    shared = (*served, *halves) if operations.yard_cranes else ()
    names = ", ".join(terminal.blocks[block].name for block in busiest)
    operations = replace(operations, yard_cranes=shared)
    return names, replace(scenario, terminal=terminal, work=work, operations=operations)


def levers(scenario: Scenario, roster: Roster) -> list[Lever]:
    more = tuple(min(trucks + math.ceil(MORE * trucks), MAX_TRUCKS) for trucks in roster)
    quay = replace(scenario.equipment, quay_move=_faster(scenario.equipment.quay_move))
    blocks, doubled = _with_another_yard_crane(scenario)
    return [
        Lever("trucks", f"{max(more) - max(roster)} more at the peak", scenario, more),
        Lever("quay cranes", f"{MORE:.0%} faster", replace(scenario, equipment=quay), roster),
        Lever("yard", f"cranes {MORE:.0%} faster", _with_faster_yard(scenario), roster),
        Lever("yard", f"one more crane at {blocks}", doubled, roster),
    ]


def bottlenecks(effects: list[Effect]) -> list[str]:
    """The kind that gains most, and any that noise can't tell from it. None may gain at all."""
    clear = [each for each in effects if each.gain_min.is_clear and each.gain_min.mean > 0]
    ranked = sorted(clear, key=lambda each: -each.gain_min.mean)
    tied = (e for e in ranked if not Gain.of(e.turnaround_min, ranked[0].turnaround_min).is_clear)
    return list(dict.fromkeys(each.kind for each in tied))

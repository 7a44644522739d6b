"""Checking a fit: the logged work is simulated with fresh times, and set beside the log."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moo_dispatch.arrays import Array
from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.planning.courses import PAUSE_S, Courses, before
from moo_dispatch.reading.calls import taken
from moo_dispatch.reading.days import staffed
from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.terminal.operations import Call
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream

REPLAYED_MOVES = 3_000  # of a longer log, its busiest stretch
REPLAYS = 16
FLEET_EVERY_S = 1800


def _stretch(dispatched: pd.Series) -> NDArray[np.intp]:
    ordered = np.sort(dispatched)
    count = min(REPLAYED_MOVES, len(ordered)) - 1
    first = (ordered[count:] - ordered[: len(ordered) - count]).argmin()
    return np.flatnonzero(dispatched.between(ordered[first], ordered[first + count]))


def _with_turns(moves: pd.DataFrame) -> pd.DataFrame:
    """Adds the turn at which each move took its truck, and the one by which it gave it back.

    Times to the minute tie too often to say so.
    """
    turn, ends = moves["dispatched"].rank(method="first"), moves["dropoff_end"]
    next_turn, next_s = (before(of, moves["truck"], -turn) for of in (turn, moves["dispatched"]))
    ended = np.maximum(np.searchsorted(np.sort(moves["dispatched"]), ends), turn) + 1
    return moves.assign(turn=turn, freed_by=next_turn.where(next_s - ends <= 60, ended))


def _under_way(moves: pd.DataFrame) -> pd.Series:
    """How many of these moves had trucks as each was dispatched, itself included."""
    ended = np.searchsorted(np.sort(moves["freed_by"]), moves["turn"], "right")
    return moves["turn"].rank() - ended


def _as_logged(scenario: Scenario, moves: pd.DataFrame) -> Scenario:
    """Each spell of a crane's work is a call of its own, and the fleet changes as the log's did."""
    assert scenario.work
    spells = moves["resumes"].cumsum().astype(str)
    starts_min = moves["dispatched"].groupby(spells, sort=False).min() // 60
    starts_min = starts_min.where(starts_min > 10, 0)  # or the first would get every truck
    starts_min = starts_min.groupby(moves["crane"][moves["resumes"]].to_numpy()).cummax()
    calls = tuple(Call(str(name), minute) for name, minute in starts_min.items())
    day = replace(
        scenario,
        work=replace(scenario.work, vessels=tuple(spells)),
        operations=replace(scenario.operations, calls=calls, late_chance=0),
    )
    fleets = _under_way(moves).groupby(moves["dispatched"] // FLEET_EVERY_S).quantile(0.75)
    # A replay that runs late must not be left with the few trucks that finished the log.
    fleets.iloc[-1] = fleets.iloc[-3:].max()
    return staffed(
        day, list(zip(fleets.index * FLEET_EVERY_S / 60, fleets.round().astype(int), strict=True))
    )


def _play(scenario: Scenario, moves: pd.DataFrame) -> Batch:
    """The dispatcher keeps on each crane as many trucks as the log had at that point of its list.

    Of two cranes that are as short of trucks, it takes the one that the logged truck went to. The
    logged order itself would not do: it can't react to delays, as the real dispatcher did.
    """
    batch = Batch(Sample(scenario, stream=Stream.FITTING).draw(range(REPLAYS)), ("working",))
    firsts, every = batch.instances.site.first_task, np.arange(REPLAYS)
    gang = pd.concat(_under_way(own) for _, own in moves.groupby("crane")).sort_index()
    next_crane = before(moves["crane"], moves["truck"], -moves["turn"])
    wanted, turn, goes_to = (np.append(each, -1) for each in (gang, moves["turn"], next_crane))
    heads, last = np.tile(firsts[:-1], (REPLAYS, 1)), np.full((REPLAYS, scenario.trucks), -1)
    while batch.decisions_left:
        truck = batch.state.clock["truck"][:, 0]
        as_logged = goes_to[last[every, truck], None] == np.arange(heads.shape[1])
        surplus = batch.observe()["working"] - wanted[heads]
        crane = batch.step(surplus - 0.5 * as_logged + 1e-5 * turn[heads])
        last[every, truck] = heads[every, crane]
        heads[every, crane] += 1
    return batch


def _measures(moves: pd.DataFrame, times: dict[str, Array], work_s: Array) -> dict[str, float]:
    """A crane's time runs from the dispatch for its first move, and again after each pause."""
    ends = times["quay_end"]
    since = np.where(moves["resumes"], times["dispatched"], np.roll(ends, 1, axis=-1))
    crane_s, last = (ends - since).sum(axis=-1).mean(), np.maximum(ends, times["yard_end"])
    return {
        "finish_min": last.max(axis=-1).mean() / 60,
        "moves_per_crane_hour": 3600 * len(moves) / crane_s,
        "idle_min_per_qc": (crane_s - work_s.sum(axis=-1).mean()) / 60 / moves["crane"].nunique(),
        "task_s": (last - times["dispatched"]).mean(),
    }


def replay(scenario: Scenario, courses: Courses) -> pd.DataFrame:
    """Measures of the log and of its replays. `scenario` has the log's tasks, as fitted."""
    assert scenario.work
    columns, equipment = ["dispatched", "quay_end", "yard_end", "dropoff_end"], scenario.equipment
    likely, tasks = courses.likely(equipment)[columns], courses.tasks
    likely = likely.groupby(tasks["crane"]).transform(lambda t: t.interpolate().bfill())
    moves = pd.concat([likely, tasks[["crane", "truck", "quay_gantry_m"]]], axis=1).dropna()
    moves = moves.iloc[_stretch(moves["dispatched"])]
    rows, moves = moves.index.tolist(), _with_turns(moves.reset_index(drop=True))
    moves[columns] -= moves["dispatched"].min()
    moves["resumes"] = ~(moves.groupby("crane")["quay_end"].diff() < PAUSE_S)
    stretch = replace(scenario, work=taken(scenario.work, rows), tasks=len(rows))
    log = _play(_as_logged(stretch, moves), moves).state.log

    work_s = moves["quay_gantry_m"].to_numpy() * equipment.gantry.mean_s_per_m
    work_s += equipment.mean_s(equipment.quay_move)
    simulated = {name: log[f"{name}_s"] for name in columns[:3]}
    gaps = pd.DataFrame(
        {
            "logged": _measures(moves, {name: moves[name].to_numpy() for name in columns}, work_s),
            "simulated": _measures(moves, simulated, log["quay_end_s"] - log["quay_start_s"]),
        }
    )
    return gaps.assign(gap_percent=100 * (gaps["simulated"] / gaps["logged"] - 1))

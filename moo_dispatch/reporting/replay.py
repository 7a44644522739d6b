"""An episode as tracks: where each truck, crane and block is, and what it does, over time."""

from collections.abc import Generator, Iterator
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.terminal.instances import Site
from moo_dispatch.terminal.layout import Layout
from moo_dispatch.terminal.routes import Routes, Spot

Track = NDArray[np.float64]  # rows of these columns, in order of time
TIME_S, X, Y, STATUS, DOING, SUBJECT, QUEUE = range(7)
NOBODY = -1
CRANE_OFFSET_M, BLOCK_OFFSET_M = 22, 17  # from the road


class Cargo(IntEnum):
    EMPTY = 0
    LOADED = 1


class Truck(IntEnum):
    TO_QUAY = 0
    QUEUED_AT_QUAY = 1
    SERVED_AT_QUAY = 2
    TO_YARD = 3
    QUEUED_IN_YARD = 4
    SERVED_IN_YARD = 5
    WAITING = 6
    ON_BREAK = 7
    OFF_DUTY = 8


class Crane(IntEnum):
    """Of those that hold at once, the first is what it does."""

    FINISHED = 0
    BROKEN_DOWN = 1
    WORKING = 2
    TRAVELLING = 3
    HATCH_COVER = 4
    NO_VESSEL = 5
    SETTING_UP = 6
    ON_BREAK = 7
    IDLE = 8


class Replay(NamedTuple):
    """Between two rows of a track, its position moves evenly and the rest is the first row's.

    A truck's status is its `Cargo`, and its subject the crane or block that it is bound for. A
    crane's status is 1 at work, -1 while idle and else 0, and its subject the truck that it serves
    or needs next. A queue counts our own trucks, the one being served included.
    """

    trucks: list[Track]
    cranes: list[Track]  # those that have tasks
    blocks: list[Track]


def at_time(tracks: list[Track], time_s: float) -> NDArray[np.float64]:
    """For each track, its columns after the time."""
    rows = []
    for track in tracks:
        times = track[:, TIME_S]
        latest = track[np.searchsorted(times, time_s, side="right") - 1]
        rows.append([*(np.interp(time_s, times, track[:, at]) for at in (X, Y)), *latest[STATUS:]])
    return np.array(rows)


def _track(rows: Any) -> Track:
    """From rows that have their position as one complex number."""
    table = np.array(rows, complex)
    return np.insert(table.real, Y, table[:, X].imag, axis=1)


def _in_break(breaks: NDArray[np.float64], times: Any) -> Any:
    return np.searchsorted(breaks.ravel(), times, "right") % 2 == 1


def _records(table: Any) -> list[dict[str, Any]]:
    """Python's own numbers, which a loop reads several times faster."""
    return [dict(zip(table.dtype.names, row, strict=True)) for row in table.tolist()]


def _free_rows(
    routes: Routes, site: Site, truck: int, here: Spot, from_s: float, until_s: float
) -> Generator[Any, None, Spot]:
    """A truck between tasks. Returns where it is then: it comes back on duty from the depot."""
    changes_s, doing = np.union1d(site.shifts[:, 0], site.truck_breaks), Truck.WAITING
    for time_s in (from_s, *changes_s[(from_s < changes_s) & (changes_s <= until_s)]):
        on_duty = site.shifts[np.searchsorted(site.shifts[:, 0], time_s, "right") - 1, 1]
        if doing == Truck.OFF_DUTY and truck < on_duty:
            yield time_s, routes.point(*here), Cargo.EMPTY, doing, NOBODY, 0
            here = site.depot_road, site.depot_m
        doing = Truck.ON_BREAK if _in_break(site.truck_breaks, time_s) else Truck.WAITING
        doing = doing if truck < on_duty else Truck.OFF_DUTY
        yield time_s, routes.point(*here), Cargo.EMPTY, doing, NOBODY, 0
    return here


def _truck_rows(
    routes: Routes, site: Site, now_s: float, truck: int, tasks: Any, log: Any
) -> Iterator[Any]:
    """One truck's tasks, in order. A drive that is under way goes at the expected speed."""
    here, left_s = (site.depot_road, site.depot_m), 0.0
    paces = site.empty_s_per_m, site.loaded_s_per_m
    for task, entry in zip(_records(tasks), _records(log), strict=True):
        if entry["dispatched_s"] > left_s:
            here = yield from _free_rows(routes, site, truck, here, left_s, entry["dispatched_s"])
        left_s = entry["dispatched_s"]
        sides = ("yard", "quay") if task["is_load"] else ("quay", "yard")
        for cargo, stop, side in zip(Cargo, ("pickup", "dropoff"), sides, strict=True):
            driving = Truck.TO_QUAY if side == "quay" else Truck.TO_YARD
            place = task["crane" if side == "quay" else "block"]
            there = task[f"{stop}_road"], task[f"{stop}_m"]
            *way, end = routes.way(here, there)
            *metres, all_m = accumulate((abs(b - a) for a, b in pairwise([*way, end])), initial=0)
            arrived_s = entry[f"{side}_arrival_s"] or max(left_s + all_m * paces[cargo], now_s)
            pace = (arrived_s - left_s) / (all_m or 1)
            for driven_m, point in zip(metres, way, strict=True):
                yield left_s + driven_m * pace, point, cargo, driving, place, 0
            if (start_s := entry[f"{side}_start_s"]) != arrived_s:
                yield arrived_s, end, cargo, driving + 1, place, 0
            if start_s:
                yield start_s, end, cargo, driving + 2, place, 0
            here, left_s = there, entry[f"{side}_end_s"]
            if not left_s:
                return
    yield from _free_rows(routes, site, truck, here, left_s, now_s)


def _times(log: Any, side: str) -> list[NDArray[np.float64]]:
    """Arrivals, starts and ends. What hasn't happened yet is 0 in a log, and here infinite."""
    columns = (log[f"{side}_{event}_s"] for event in ("arrival", "start", "end"))
    return [np.where(times > 0, times, np.inf) for times in columns]


def _moments(*times: Any) -> NDArray[np.float64]:
    moments = np.unique(np.concatenate([[0.0], *times]))
    return np.asarray(moments[np.isfinite(moments)])


def _queue(arrivals: Any, ends: Any, times: Any) -> Any:
    arrived, ended = (np.searchsorted(np.sort(each), times, "right") for each in (arrivals, ends))
    return arrived - ended


def _block_track(point: complex, log: Any) -> Track:
    arrivals, _, ends = _times(log, "yard")
    times = _moments(arrivals, ends)
    columns = np.broadcast_arrays(times, point, 0, 0, NOBODY, _queue(arrivals, ends, times))
    return _track(np.column_stack(columns))


def _crane_track(batch: Batch, episode: int, own: Any, points: Any, sent_s: Any) -> Track:
    """`own` picks its tasks, which stand at `points` and were given a truck at `sent_s`."""
    site, log = batch.instances.site, batch.state.log[episode][own]
    moves, (arrivals, starts, ends) = site.moves[own], _times(log, "quay")
    ready_s = batch.state.calls[episode]["ready_s"][moves["call"]]
    berthed_s = ready_s - site.calls["setup_s"][moves["call"]]
    free_s = np.append(0, ends[:-1])
    stopped_until_s = free_s + moves["stop_s"]
    broken_s = ends - batch.instances.noise[episode]["breakdown_s"][own]
    events = sent_s, arrivals, starts, ends, ready_s, berthed_s, stopped_until_s, broken_s
    times = _moments(*events, site.crane_breaks[site.crane_breaks < ends[-1]])
    task = np.minimum(np.searchsorted(ends, times, "right"), len(log) - 1)
    before, stopped = np.maximum(task - 1, 0), times < stopped_until_s[task]
    holds = {
        Crane.FINISHED: times >= ends[-1],
        Crane.BROKEN_DOWN: times >= broken_s[task],
        Crane.WORKING: times >= starts[task],
        Crane.TRAVELLING: stopped & (moves["call"][task] != moves["call"][before]),
        Crane.HATCH_COVER: stopped,
        Crane.NO_VESSEL: times < berthed_s[task],
        Crane.SETTING_UP: times < ready_s[task],
        Crane.ON_BREAK: _in_break(site.crane_breaks, times),
    }
    doing = np.select(list(holds.values()), list(holds), Crane.IDLE)
    status = 1 * (doing == Crane.WORKING) - (doing == Crane.IDLE)
    truck = np.where(times >= sent_s[task], log["truck"][task].astype(int), NOBODY)
    moved = np.clip((times - free_s[task]) / np.maximum(moves["stop_s"][task], 1e-9), 0, 1)
    point = points[before] + moved * (points[task] - points[before])
    queue = _queue(arrivals, ends, times)
    return _track(np.column_stack([times, point, status, doing, truck, queue]))


def _on_roads(routes: Routes, roads: Any, metres: Any) -> tuple[Any, Any]:
    """Those points, and for each a step of one metre to its road's right."""
    ends = {road: (routes.point(road, 0), routes.point(road, 1)) for road in np.unique(roads)}
    start, ahead = np.array([ends[road] for road in roads]).T
    return start + (ahead - start) * metres, -1j * np.exp(1j * np.angle(ahead - start))


def _on_quay(routes: Routes, tasks: Any) -> tuple[Any, Any]:
    roads = np.where(tasks["is_load"], tasks["dropoff_road"], tasks["pickup_road"])
    bays_m = np.where(tasks["is_load"], tasks["dropoff_m"], tasks["pickup_m"])
    return _on_roads(routes, roads, bays_m)


def _block_points(layout: Layout, routes: Routes) -> Any:
    points, right = _on_roads(routes, layout.blocks.road, layout.blocks.middle_m)
    sides = np.where(np.arange(len(points)) % 2, 1, -1)  # a block on each side of a road
    return points + BLOCK_OFFSET_M * sides * right


def quay_points(layout: Layout, routes: Routes, tasks: Any) -> tuple[Any, Any]:
    """Where each task's crane stands, and a step from there to the water, away from the yard."""
    (points, right), blocks = _on_quay(routes, tasks), _block_points(layout, routes)
    bays, bay_of = np.unique(points, return_inverse=True)
    inland = (blocks[np.abs(bays[:, None] - blocks).argmin(axis=1)] - bays)[bay_of]
    out = np.where((inland / right).real > 0, -right, right)
    return points + CRANE_OFFSET_M * out, out


def crane_positions(routes: Routes, tasks: Any) -> NDArray[np.complex128]:
    """Of the cranes that have work, just off the quay road at their first bay."""
    points, right = _on_quay(routes, tasks[np.unique(tasks["crane"], return_index=True)[1]])
    return np.asarray(points + CRANE_OFFSET_M * right)


def replay(batch: Batch, layout: Layout, routes: Routes, episode: int = 0) -> Replay:
    """One of the batch's episodes, as far as it has got."""
    tasks, log = batch.instances.tasks[episode], batch.state.log[episode]
    site, now_s = batch.instances.site, batch.totals[episode, 2]
    heads = site.first_task[1:] - batch.state.cranes[episode]["remaining"]
    is_sent = np.arange(len(tasks)) < heads[tasks["crane"]]
    sent = np.flatnonzero(is_sent)[np.argsort(log["decision"][is_sent])]
    driven = (sent[log["truck"][sent] == truck] for truck in range(site.trucks))
    lists = (slice(*ends) for ends in pairwise(site.first_task) if ends[0] < ends[1])
    bays, blocks = quay_points(layout, routes, tasks)[0], _block_points(layout, routes)
    sent_s = np.where(is_sent, log["dispatched_s"], np.inf)
    return Replay(
        [
            _track(list(_truck_rows(routes, site, now_s, truck, tasks[own], log[own])))
            for truck, own in enumerate(driven)
        ],
        [_crane_track(batch, episode, own, bays[own], sent_s[own]) for own in lists],
        [_block_track(point, log[tasks["block"] == n]) for n, point in enumerate(blocks)],
    )

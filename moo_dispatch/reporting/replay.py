"""An episode as tracks: where each truck is, and each crane's and block's queue, over time."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.terminal.instances import Site
from moo_dispatch.terminal.layout import Layout
from moo_dispatch.terminal.routes import Routes

Track = NDArray[np.float64]  # rows of (time_s, x, y, value), in order of time


class Cargo(IntEnum):
    EMPTY = 0
    LOADED = 1


class Replay(NamedTuple):
    """Between two rows of a track, its position moves evenly and its value is the first row's."""

    trucks: list[Track]  # the value is its Cargo
    cranes: list[Track]  # trucks there, negated (-1 - trucks) while it idles with work to do
    blocks: list[Track]  # trucks there


def at_time(tracks: list[Track], time_s: float) -> NDArray[np.float64]:
    """A row of (x, y, value) for each track."""
    rows = []
    for times, x, y, values in (track.T for track in tracks):
        latest = np.searchsorted(times, time_s, side="right") - 1
        rows.append((np.interp(time_s, times, x), np.interp(time_s, times, y), values[latest]))
    return np.array(rows)


def _track(rows: Any) -> Track:
    times, points, values = np.array(rows, complex).T
    return np.column_stack([times.real, points.real, points.imag, values.real])


def _truck_rows(routes: Routes, site: Site, now_s: float, tasks: Any, log: Any) -> Iterator[Any]:
    """One truck's tasks, in order. A drive that is under way goes at the expected speed."""
    here, paces = (site.depot_road, site.depot_m), (site.empty_s_per_m, site.loaded_s_per_m)
    yield 0, routes.point(*here), Cargo.EMPTY
    for task, entry in zip(tasks, log, strict=True):
        sides, left_s = (
            ("yard", "quay") if task["is_load"] else ("quay", "yard"),
            entry["dispatched_s"],
        )
        for cargo, stop, side in zip(Cargo, ("pickup", "dropoff"), sides, strict=True):
            there = (int(task[f"{stop}_road"]), float(task[f"{stop}_m"]))
            way = routes.way(here, there)
            metres = list(accumulate((abs(b - a) for a, b in pairwise(way)), initial=1e-9))
            arrived_s = entry[f"{side}_arrival_s"] or max(left_s + metres[-1] * paces[cargo], now_s)
            for driven_m, point in zip(metres, way, strict=True):
                yield left_s + driven_m / metres[-1] * (arrived_s - left_s), point, cargo
            here, left_s = there, entry[f"{side}_end_s"]
            if not left_s:
                return
    if len(log):
        yield left_s, routes.point(*here), Cargo.EMPTY


def _queue_track(point: complex, log: Any, side: str) -> Track:
    """`log` is that of all the place's tasks. It has 0 for what hasn't happened yet."""
    arrivals, starts, ends = (
        np.sort(times[times > 0])
        for times in (log[f"{side}_{event}_s"] for event in ("arrival", "start", "end"))
    )
    times = np.unique([0, *arrivals, *starts, *ends])
    arrived, started, ended = (np.searchsorted(t, times, "right") for t in (arrivals, starts, ends))
    idle = (side == "quay") & (started == ended) & (ended < len(log))
    values = np.where(idle, -1 - (arrived - ended), arrived - ended)
    return _track(np.column_stack([times, np.full(len(times), point), values]))


def crane_positions(routes: Routes, tasks: Any) -> NDArray[np.complex128]:
    """Of the cranes that have work, just off the quay road at their first bay."""
    firsts = tasks[np.unique(tasks["crane"], return_index=True)[1]]
    roads = np.where(firsts["is_load"], firsts["dropoff_road"], firsts["pickup_road"])
    bays_m = np.where(firsts["is_load"], firsts["dropoff_m"], firsts["pickup_m"])
    return np.array([point - 22j for point in map(routes.point, roads, bays_m)])


def replay(batch: Batch, layout: Layout, routes: Routes, episode: int = 0) -> Replay:
    """One of the batch's episodes, as far as it has got."""
    tasks, log = batch.instances.tasks[episode], batch.state.log[episode]
    site, now_s = batch.instances.site, batch.totals[episode, 2]
    heads = site.first_task[1:] - batch.state.cranes[episode]["remaining"]
    dispatched = np.flatnonzero(np.arange(len(tasks)) < heads[tasks["crane"]])
    dispatched = dispatched[np.argsort(log["decision"][dispatched])]
    own = (dispatched[log["truck"][dispatched] == truck] for truck in range(site.trucks))
    working = zip(np.unique(tasks["crane"]), crane_positions(routes, tasks), strict=True)
    blocks = np.array(list(map(routes.point, layout.blocks.road, layout.blocks.middle_m)))
    blocks += np.where(np.arange(len(blocks)) % 2, 17j, -17j)  # a block on each side of a road
    return Replay(
        [_track(list(_truck_rows(routes, site, now_s, tasks[rows], log[rows]))) for rows in own],
        [_queue_track(point, log[tasks["crane"] == n], "quay") for n, point in working],
        [_queue_track(point, log[tasks["block"] == n], "yard") for n, point in enumerate(blocks)],
    )

"""Playing a decision forward over imagined futures. The episode's own noise never comes here."""

from typing import Any

from moo_dispatch.simulator.calendar import schedule
from moo_dispatch.simulator.events import duration_s, idle_so_far_s
from moo_dispatch.simulator.jit import inline, kernel
from moo_dispatch.simulator.kernels import Workspace, play_on
from moo_dispatch.simulator.program import Programs, unpack
from moo_dispatch.simulator.state import FREE, TO_ROAD, Records, State, episode_of
from moo_dispatch.terminal.instances import Site


@inline
def _copy(source: Any, target: Any) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@inline
def _copy_state(source: State, target: State) -> None:
    _copy(source.clock, target.clock)
    _copy(source.trucks, target.trucks)
    _copy(source.cranes, target.cranes)
    _copy(source.barriers, target.barriers)
    _copy(source.blocks, target.blocks)
    _copy(source.road_queues, target.road_queues)
    _copy(source.calendar, target.calendar)
    for index in range(len(source.trucks)):  # only the tasks under way are ever read again
        truck = source.trucks[index]
        if truck["phase"] != FREE:
            target.log[truck["task"]] = source.log[truck["task"]]


@inline
def _redraw_operations(tasks: Records, futures: Records, future: int, state: State) -> None:
    """Give every operation under way a new end, given that it has not ended yet."""
    now_s = state.clock[0]["now_s"]
    for index in range(len(state.trucks)):
        truck = state.trucks[index]
        if truck["phase"] >= TO_ROAD:
            for attempt in range(len(futures)):
                noise = futures[(future + attempt) % len(futures), truck["task"]]
                lasts_s = duration_s(truck["phase"], truck, tasks[truck["task"]], noise)
                if truck["since_s"] + lasts_s >= now_s:
                    break
            schedule(state.calendar, index, max(truck["since_s"] + lasts_s, now_s))


@kernel
def play_futures(
    site: Site,
    tasks: Records,
    futures: Records,
    chosen_futures: Any,
    live: State,
    episode: int,
    spares: State,
    programs: Programs,
    room: Workspace,
    candidates: Any,
    until_s: float,
    totals: Any,
) -> None:
    """Fill `totals[future, candidate]` with idle time, distance and decisions at `until_s`."""
    program = unpack(programs, 0, room.registers)
    start, trial = episode_of(spares, 0), episode_of(spares, 1)
    for row in range(len(chosen_futures)):
        _copy_state(episode_of(live, episode), start)
        _redraw_operations(tasks, futures, chosen_futures[row], start)
        for column in range(len(candidates)):
            _copy_state(start, trial)
            noise = futures[chosen_futures[row]]
            play_on(site, tasks, noise, trial, program, room, candidates[column], until_s)
            clock = trial.clock[0]
            totals[row, column, 0], totals[row, column, 1] = idle_so_far_s(trial), clock["empty_m"]
            totals[row, column, 2] = clock["decisions"]

"""Playing a decision forward over imagined futures. The episode's own noise never comes here."""

from typing import Any

from moo_dispatch.simulator import outside_trucks
from moo_dispatch.simulator.calendar import schedule
from moo_dispatch.simulator.events import duration_s
from moo_dispatch.simulator.jit import inline, kernel
from moo_dispatch.simulator.kernels import Workspace, play_on
from moo_dispatch.simulator.outcomes import TOTALS
from moo_dispatch.simulator.program import Programs, unpack
from moo_dispatch.simulator.state import FREE, TIMETABLE, TO_ROAD, Records, State, episode_of
from moo_dispatch.simulator.totals import add_up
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
    _copy(source.yard_cranes, target.yard_cranes)
    _copy(source.calls, target.calls)
    _copy(source.road_queues, target.road_queues)
    _copy(source.calendar, target.calendar)
    for index in range(len(source.trucks)):  # only the tasks under way are ever read again
        truck = source.trucks[index]
        if truck["phase"] != FREE:
            target.log[truck["task"]] = source.log[truck["task"]]


@inline
def _redraw_operations(
    site: Site, tasks: Records, futures: Records, future: int, state: State
) -> None:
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
    if site.has_timetable:  # its next event may be a late call's real arrival
        schedule(state.calendar, site.trucks + TIMETABLE, now_s)
    outside_trucks.redraw(site, futures[future], state)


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
    """Fill `totals[future, candidate]` with the totals, then the decisions made, at `until_s`."""
    program = unpack(programs, 0, room.registers)
    start, trial = episode_of(spares, 0), episode_of(spares, 1)
    for row in range(len(chosen_futures)):
        _copy_state(episode_of(live, episode), start)
        _redraw_operations(site, tasks, futures, chosen_futures[row], start)
        for column in range(len(candidates)):
            _copy_state(start, trial)
            noise = futures[chosen_futures[row]]
            play_on(site, tasks, noise, trial, program, room, candidates[column], until_s)
            add_up(site, trial, totals[row, column])
            totals[row, column, TOTALS] = trial.clock[0]["decisions"]

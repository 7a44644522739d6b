"""The compiled entry points. They check no bounds: callers size every array first."""

from typing import Any, NamedTuple

import numpy as np

from moo_dispatch.simulator.events import advance, dispatch, reset
from moo_dispatch.simulator.jit import inline, kernel, routine
from moo_dispatch.simulator.observation import observe
from moo_dispatch.simulator.program import FIRST_CONSTANT, Program, Programs, execute, unpack
from moo_dispatch.simulator.quadratic import SCRATCH
from moo_dispatch.simulator.state import Records, State, episode_of, padded
from moo_dispatch.simulator.totals import add_up
from moo_dispatch.terminal.instances import Instances, Site

NO_CRANE = -1


class Workspace(NamedTuple):
    """Room to score one decision, padded to whole vectors."""

    registers: Any
    scratch: Any


def workspace(cranes: int, programs: Programs | None = None) -> Workspace:
    results = 0 if programs is None else np.diff(programs.starts[:, :2].sum(axis=1)).max()
    columns = padded(cranes)
    registers = np.zeros((FIRST_CONSTANT + results + 1, columns))
    return Workspace(registers, np.zeros(SCRATCH, np.float32))


@inline
def _lower(score: float, lowest: float) -> float:
    return score if score < lowest else lowest


@inline
def choose(barriers: Any, scores: Any) -> int:
    """The allowed crane with the lowest score, the first if tied. NaN loses to any number."""
    even = odd = np.inf  # two running minima, so that neither waits for the other
    for pair in range(len(barriers) // 2):
        even = _lower(scores[2 * pair] + barriers[2 * pair], even)
        odd = _lower(scores[2 * pair + 1] + barriers[2 * pair + 1], odd)
    lowest = _lower(even, odd)
    for column in range(len(barriers)):
        if scores[column] == lowest and barriers[column] == 0:
            return column
    column = 0
    while barriers[column] != 0:
        column += 1
    return column


@routine
def play_on(
    site: Site,
    tasks: Records,
    noise: Records,
    state: State,
    program: Program,
    room: Workspace,
    chosen: int | np.int64,
    until_s: float,
) -> None:
    """Dispatch to `chosen`, unless it is NO_CRANE, then let the program decide.

    Stops at the episode's end, or with the first decision after `until_s` observed but not made.
    Every way of running goes through here, so the core is compiled just once.
    """
    while True:
        if chosen != NO_CRANE:
            dispatch(site, tasks, noise, state, int(chosen))
        if not advance(site, tasks, noise, state):
            return
        observe(site, tasks, state, program.wanted, room.registers)
        if state.clock[0]["now_s"] > until_s:
            return
        row = execute(program, room.registers, room.scratch)
        chosen = choose(state.barriers, room.registers[row])


@kernel
def play_episodes(
    instances: Instances, programs: Programs, jobs: Any, states: State, room: Workspace, totals: Any
) -> None:
    """Play each (program, instance) row of `jobs`, for its totals."""
    state = episode_of(states, 0)
    for job in range(len(jobs)):
        program, row = unpack(programs, jobs[job, 0], room.registers), jobs[job, 1]
        reset(instances.site, state)
        tasks, noise = instances.tasks[row], instances.noise[row]
        play_on(instances.site, tasks, noise, state, program, room, np.int64(NO_CRANE), np.inf)
        add_up(instances.site, state, totals[job])


@kernel
def step_episodes(
    instances: Instances,
    states: State,
    scores: Any,
    starting: bool,
    watcher: Program,
    rows: Any,
    room: Workspace,
    values: Any,
    allowed: Any,
    chosen: Any,
    totals: Any,
) -> None:
    """Make one decision in every episode, or start them all, and observe the next.

    `watcher` is never run: it only says which features to compute.
    """
    for episode in range(len(scores)):
        state = episode_of(states, episode)
        tasks, noise = instances.tasks[episode], instances.noise[episode]
        if starting:
            reset(instances.site, state)
        chosen[episode] = NO_CRANE if starting else choose(state.barriers, scores[episode])
        play_on(instances.site, tasks, noise, state, watcher, room, chosen[episode], -np.inf)
        for column in range(len(state.cranes)):
            is_open = allowed[episode, column] = state.barriers[column] == 0
            for feature in range(len(rows)):
                value = room.registers[rows[feature], column]
                values[episode, column, feature] = value if is_open else 0.0
        add_up(instances.site, state, totals[episode])


@kernel
def score_observations(
    programs: Programs, which: Any, rows: Any, values: Any, room: Workspace, out: Any
) -> None:
    """Run program `which[episode]` on each episode's observation."""
    for episode in range(len(values)):
        program = unpack(programs, which[episode], room.registers)
        for column in range(values.shape[1]):
            for feature in range(len(rows)):
                room.registers[rows[feature], column] = values[episode, column, feature]
        row = execute(program, room.registers, room.scratch)
        for column in range(values.shape[1]):
            out[episode, column] = room.registers[row, column]

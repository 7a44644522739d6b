"""What an episode has cost so far, counting the waits and the calls that are still going on."""

from typing import Any

from moo_dispatch.simulator import outcomes
from moo_dispatch.simulator.jit import inline
from moo_dispatch.simulator.state import State
from moo_dispatch.simulator.timetable import available_s, working_s
from moo_dispatch.terminal.instances import Site


@inline
def add_up(site: Site, state: State, out: Any) -> None:
    clock = state.clock[0]
    now_s, idle_s, longest_s = clock["now_s"], clock["idle_s"], clock["longest_wait_s"]
    for index in range(len(state.cranes)):
        crane = state.cranes[index]
        # As a factor, since the processor can't predict which cranes are waiting.
        is_waiting = (crane["busy"] == 0) & (crane["remaining"] + crane["assigned"] > 0)
        wait_s = (now_s - crane["idle_since_s"]) * is_waiting
        if not site.is_plain and is_waiting:
            since_s = available_s(site, state, crane["serving"], crane["idle_since_s"])
            wait_s = working_s(site, since_s, now_s)
        idle_s, longest_s = idle_s + wait_s, max(longest_s, wait_s)
    turnaround_s = late_s = 0.0
    for index in range(len(state.calls)):
        until_s = min(state.calls[index]["finish_s"], now_s)
        turnaround_s += max(until_s - state.calls[index]["arrival_s"], 0.0)
        late_s += max(until_s - site.calls[index]["deadline_s"], 0.0)
    out[outcomes.IDLE_S], out[outcomes.EMPTY_M] = idle_s, clock["empty_m"]
    out[outcomes.NOW_S], out[outcomes.TURNAROUND_S] = now_s, turnaround_s
    out[outcomes.LONGEST_WAIT_S], out[outcomes.LATE_S] = longest_s, late_s

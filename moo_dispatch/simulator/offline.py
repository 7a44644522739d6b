"""Local search on the decisions of one instance. It knows the future, so it is not a policy."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.errors import InputError
from moo_dispatch.simulator.episodes import DECISIONS_PER_CALL
from moo_dispatch.simulator.events import reset
from moo_dispatch.simulator.jit import kernel, routine
from moo_dispatch.simulator.kernels import NO_CRANE, Workspace, play_on, workspace
from moo_dispatch.simulator.program import Program
from moo_dispatch.simulator.state import State, allocate, episode_of
from moo_dispatch.terminal.instances import Instances

Cranes = NDArray[np.int64]  # the crane that each decision chooses
REACH = 12  # decisions between the two of a swap, on average; distant swaps seldom help


@routine
def _idle_s(instance: Instances, state: State, blind: Program, room: Workspace, order: Any) -> Any:
    site, tasks, noise = instance.site, instance.tasks[0], instance.noise[0]
    reset(site, state)
    for decision in range(-1, len(order)):
        chosen = order[decision] if decision >= 0 else np.int64(NO_CRANE)
        play_on(site, tasks, noise, state, blind, room, chosen, -np.inf)
    return state.clock[0]["idle_s"]


@kernel
def _try_swaps(
    instance: Instances, states: State, blind: Program, room: Workspace, order: Any, swaps: Any
) -> Any:
    """Keeps in `order` each swap that adds no idle time, and gives the idle time then."""
    state = episode_of(states, 0)
    least_s = _idle_s(instance, state, blind, room, order)
    for swap in range(len(swaps)):
        first, second = swaps[swap, 0], swaps[swap, 1]
        if order[first] != order[second]:
            order[first], order[second] = order[second], order[first]
            idle_s = _idle_s(instance, state, blind, room, order)
            if idle_s <= least_s:
                least_s = idle_s
            else:
                order[first], order[second] = order[second], order[first]
    return least_s


def improve(
    instance: Instances, order: Cranes, swaps: int, rng: np.random.Generator
) -> Iterator[float]:
    """Try that many swaps in `order`, which an episode really took. Yields the idle time so far."""
    if not instance.site.is_plain:
        raise InputError("the offline search doesn't cover the mechanics of a working day")
    state, room, decisions = allocate(instance, 1), workspace(instance.cranes), len(order)
    opening = min(instance.site.trucks, instance.working_cranes)
    stride = 1 + DECISIONS_PER_CALL // decisions
    for done in range(0, swaps + 1, stride):
        first = rng.integers(decisions, size=min(swaps - done, stride))
        second = np.minimum(first + rng.geometric(1 / REACH, len(first)), decisions - 1)
        # The opening decisions must stay different cranes (Eq. 3.10).
        pairs = np.stack([first, second], axis=1)[(first < opening) == (second < opening)]
        yield _try_swaps(instance, state, Program(0), room, order, pairs)

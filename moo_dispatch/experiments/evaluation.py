"""Scoring one policy on many instances, in bounded memory."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.policy_files import can_save
from moo_dispatch.objectives import OBJECTIVES, Objectives
from moo_dispatch.policies.base import CompiledPolicy, Policy
from moo_dispatch.policies.lookahead import MAX_LOOKAHEAD_TASKS, Effort, LookAhead
from moo_dispatch.policies.playing import DEFAULT_PREFERENCE, Preference, play, steps
from moo_dispatch.policies.portfolio import Portfolio, settle
from moo_dispatch.simulator.episodes import Outcomes
from moo_dispatch.terminal.instances import Instances, draw_instances
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream
lazy from moo_dispatch.simulator.bounds import lower_bounds

MAX_EPISODES = 1_000_000
USUAL_EPISODES = 4
# Batches depend on the scenario alone, never on the workers, so neither do the results.
_TASKS_PER_COMPILED_BATCH, _TASKS_PER_STEPPED_BATCH = 25_000, 90_000


def with_lookahead(policy: Policy, scenario: Scenario, futures: int) -> LookAhead:
    """Look-ahead that weighs each objective against the policy's own usual value of it."""
    if not isinstance(policy, CompiledPolicy):
        raise InputError("look-ahead needs a compiled policy: a rule, a GP tree or pamoo-es")
    if scenario.tasks > MAX_LOOKAHEAD_TASKS:
        raise InputError(f"look-ahead is limited to {MAX_LOOKAHEAD_TASKS} tasks")
    try:
        effort = Effort(futures)
    except ValidationError as error:
        raise InputError(f"look-ahead's futures: {error.errors()[0]['msg']}") from error
    instances = draw_instances(scenario, Stream.BOX, range(USUAL_EPISODES))
    every = Objectives(OBJECTIVES)
    usual = every.means(play(policy, instances, every.preference()))
    return LookAhead(policy, scenario, dict(zip(every, usual.tolist(), strict=True)), effort)


@dataclass(frozen=True)
class Sample:
    """Some instances of a scenario. By default, those on which `pareto` scores every solver."""

    scenario: Scenario
    episodes: int = 128
    seed: int = 0
    stream: Stream = Stream.TEST

    def __post_init__(self) -> None:
        if not 1 <= self.episodes <= MAX_EPISODES:
            raise InputError(f"episodes must be from 1 to {MAX_EPISODES}, not {self.episodes}")
        if self.seed < 0:
            raise InputError(f"a seed can't be negative, as {self.seed} is")

    def batches(self, tasks_each: int) -> list[range]:
        size = min(max(1, tasks_each // self.scenario.tasks), 128)
        return [
            range(self.episodes)[first : first + size] for first in range(0, self.episodes, size)
        ]

    def draw(self, indices: range) -> Instances:
        return draw_instances(self.scenario, self.stream, indices, self.seed)


class Played(NamedTuple):
    """What a command plays. Defined beside the command, its fields' types would load at start."""

    policy: Policy | LookAhead
    sample: Sample
    preference: Preference
    settings: dict[str, Any]  # all that decides the results, to be shown beside them


def bounds(sample: Sample) -> Outcomes:
    parts = sample.batches(_TASKS_PER_COMPILED_BATCH)
    return Outcomes(*np.concatenate([lower_bounds(sample.draw(part)) for part in parts], axis=1))


def in_threads[Part, Result](
    function: Callable[[Part], Result], parts: Iterable[Part], workers: int, abandoned: Event
) -> Iterator[Result]:
    """Threads will do: the compiled loop and torch both let go of the interpreter's lock.

    `abandoned` is set on the way out, so that after Ctrl-C a long part can stop early.
    """
    if workers == 1:  # on the caller's thread, where its settings, such as torch's, hold
        yield from map(function, parts)
        return
    pool = ThreadPoolExecutor(workers)
    try:
        yield from pool.map(function, parts)
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def evaluate(
    policy: Policy | LookAhead,
    sample: Sample,
    preference: Preference = DEFAULT_PREFERENCE,
    workers: int = 1,
    report: Callable[[int], None] = lambda _: None,
) -> Outcomes:
    """Results per episode. `report` is told how many more have finished."""
    policy, preference = settle(policy, preference)
    compiled = isinstance(policy, CompiledPolicy) and not callable(preference)
    room = _TASKS_PER_COMPILED_BATCH if compiled else _TASKS_PER_STEPPED_BATCH
    parts = sample.batches(0 if isinstance(policy, LookAhead) else room)
    abandoned = Event()

    def play_part(indices: range) -> Outcomes:
        instances = sample.draw(indices)
        if compiled:
            return play(policy, instances, preference)
        for batch in steps(policy, instances, preference):
            if abandoned.is_set():
                return batch.outcomes
        return batch.outcomes

    if not (isinstance(policy, LookAhead | Portfolio) or can_save(policy)):
        workers = 1  # users' policies may keep state from one decision to the next
    results = np.empty((len(Outcomes._fields), sample.episodes))
    for part, outcomes in zip(parts, in_threads(play_part, parts, workers, abandoned), strict=True):
        results[:, part.start : part.stop] = outcomes
        report(len(part))
    return Outcomes(*results)


def rates_over_time(
    policy: Policy | LookAhead, sample: Sample, preference: Preference, periods: int = 24
) -> NDArray[np.float64]:
    """Rows of (minute, share of crane time idle, empty metres per dispatch), over one batch."""
    instances = sample.draw(sample.batches(_TASKS_PER_STEPPED_BATCH)[0])
    totals = np.stack(
        [batch.totals.copy() for batch in steps(policy, instances, preference)], axis=1
    )
    # Stop at the earliest last decision, so that every episode covers every period.
    edges_s = np.linspace(0, totals[:, -2:, 2].min(), periods + 1)
    dispatches = np.arange(totals.shape[1])
    accrued = sum(
        np.array([np.interp(edges_s, time_s, column) for column in (idle_s, empty_m, dispatches)])
        for idle_s, empty_m, time_s, *_ in totals.swapaxes(1, 2)
    )
    idle_s, empty_m, count = np.diff(accrued)
    crane_s = np.diff(edges_s) * instances.working_cranes * instances.size
    with np.errstate(invalid="ignore"):
        return np.stack(
            [(edges_s[1:] + edges_s[:-1]) / 120, idle_s / crane_s, empty_m / count], axis=1
        )

"""Playing one way of dispatching with one fleet, for the measures that a planner asks about."""

from collections.abc import Iterator
from functools import lru_cache
from threading import Event
from typing import NamedTuple

import numpy as np

from moo_dispatch.arrays import Array
from moo_dispatch.experiments.evaluation import in_threads
from moo_dispatch.experiments.naming import find_policy
from moo_dispatch.objectives import Objectives, Weights
from moo_dispatch.policies.base import CompiledPolicy
from moo_dispatch.policies.portfolio import settle
from moo_dispatch.simulator import outcomes
from moo_dispatch.simulator.episodes import play_logged
from moo_dispatch.simulator.program import Program
from moo_dispatch.simulator.state import Records
from moo_dispatch.terminal.instances import Instances, draw_instances
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream

CONFIDENCE = 0.9
KEPT_TASKS = 2_000_000  # of drawn episodes; any more are drawn again for each trial
TASKS_AT_ONCE = 40_000
OBJECTIVES = Objectives("turnaround,idle,empty")


class Dispatching(NamedTuple):
    """A policy by the name that `evaluate` knows, and its weights for `OBJECTIVES`, if any."""

    name: str
    preference: str | None = None

    def __str__(self) -> str:
        return f"{self.name} at {self.preference}" if self.preference else self.name

    @property
    def options(self) -> list[str]:
        weighted = ["--objectives", ",".join(OBJECTIVES), "--preference", self.preference or ""]
        return weighted if self.preference else []

    def program(self) -> Program:
        weights: Weights = OBJECTIVES.preference(self.preference)
        policy, _ = settle(find_policy(self.name), weights)
        assert isinstance(policy, CompiledPolicy)
        return policy.program(weights)


GANGS = Dispatching("gangs")
WAYS = (
    GANGS,
    Dispatching("longest-first"),
    Dispatching("pamoo-es", "1,0,0"),
    Dispatching("pamoo-es", "0.8,0,0.2"),
    Dispatching("pamoo-es", "0.3,0.3,0.4"),
    Dispatching("dedicated"),
)


class Trial(NamedTuple):
    """A row per episode. The first three have a column per vessel, in minutes from the start."""

    arrival_min: Array
    finish_min: Array  # its last quay move ends
    cleared_min: Array  # its last container is set down
    idle_min_per_qc: Array
    moves_per_crane_hour: Array
    empty_km: Array
    driving_h: Array
    waiting_h: Array  # of trucks that have a task

    @property
    def turnaround_min(self) -> Array:
        return np.asarray((self.finish_min - self.arrival_min).mean(axis=1))

    @classmethod
    def joined(cls, parts: list[Trial]) -> Trial:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def likely(values: Array, share: float = CONFIDENCE) -> Array:
    """What that share of the episodes stay within."""
    return np.asarray(np.quantile(values, share, axis=0, method="inverted_cdf"))


def _measured(program: Program, instances: Instances) -> Trial:
    site, rows = instances.site, []
    runs = np.flatnonzero(np.diff(site.moves["run_end"], prepend=0))
    calls, loads = site.moves["call"][runs], instances.tasks[0]["is_load"]
    for row, (log, totals) in enumerate(play_logged(program, instances)):
        quay_s, yard_s = log["quay_end_s"], log["yard_end_s"]
        done_s, ends_s = np.maximum(quay_s, yard_s), np.zeros((2, len(site.calls)))
        for own, times_s in zip(ends_s, (quay_s, done_s), strict=True):
            np.maximum.at(own, calls, np.maximum.reduceat(times_s, runs))
        arrival_s = site.calls["planned_s"]
        if site.has_calls:
            arrival_s = arrival_s + instances.noise[row]["late_s"][: len(arrival_s)]
        idle_s, worked_s = totals[outcomes.IDLE_S], (quay_s - log["quay_start_s"]).sum()
        arrived_s = log["quay_arrival_s"].sum() + log["yard_arrival_s"].sum()
        driving_s = arrived_s - log["dispatched_s"].sum() - np.where(loads, yard_s, quay_s).sum()
        rows.append(
            (
                arrival_s / 60,
                *ends_s / 60,
                idle_s / 60 / instances.working_cranes,
                3600 * len(log) / (idle_s + worked_s + site.moves["stop_s"].sum()),
                totals[outcomes.EMPTY_M] / 1000,
                driving_s / 3600,
                ((done_s - log["dispatched_s"]).sum() - driving_s) / 3600,
            )
        )
    return Trial(*map(np.array, zip(*rows, strict=True)))


class Days:
    """A work list's episodes. Every fleet and every way of dispatching meets the same noise."""

    def __init__(self, scenario: Scenario, stream: Stream, seed: int, workers: int) -> None:
        self.scenario, self.stream, self.seed, self.workers = scenario, stream, seed, workers
        self._size = int(np.clip(TASKS_AT_ONCE // scenario.tasks, 1, 8))
        self._drawn: dict[range, Instances] = {}
        self._played: dict[tuple[object, ...], Trial] = {}
        self._ready = lru_cache(maxsize=8)(self._prepare)

    def _draw(self, episodes: range) -> Instances:
        if episodes in self._drawn:
            return self._drawn[episodes]
        drawn = draw_instances(self.scenario, self.stream, episodes, self.seed)
        if episodes.stop * self.scenario.tasks <= KEPT_TASKS:
            self._drawn[episodes] = drawn
        return drawn

    def _prepare(self, way: Dispatching, fleet: Scenario) -> tuple[Program, Instances]:
        return way.program(), draw_instances(fleet, self.stream, [0], self.seed)

    def play(self, way: Dispatching, fleet: Scenario, count: int) -> Trial:
        """The first `count` episodes. `fleet` is the scenario with other trucks or shifts."""
        key = way, fleet.trucks, fleet.operations.shifts
        parts = [range(count)[at : at + self._size] for at in range(0, count, self._size)]
        if missing := [part for part in parts if (key, part) not in self._played]:
            program, first = self._ready(way, fleet)

            def play(part: range) -> Trial:
                return _measured(program, self._draw(part)._replace(site=first.site))

            for part, trial in zip(
                missing, in_threads(play, missing, self.workers, Event()), strict=True
            ):
                self._played[key, part] = trial
        return Trial.joined([self._played[key, part] for part in parts])

    def growing(self, way: Dispatching, fleet: Scenario, count: int) -> Iterator[Trial]:
        """Ever more of those episodes, for a caller that may know enough before the end."""
        step = self._size * max(self.workers, count // self._size // 6)
        for played in range(step, count + step, step):
            yield self.play(way, fleet, min(played, count))

    def logged(self, way: Dispatching, fleet: Scenario, episode: int) -> tuple[Instances, Records]:
        instances = draw_instances(fleet, self.stream, [episode], self.seed)
        return instances, next(play_logged(way.program(), instances))[0]

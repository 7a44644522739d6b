"""Shifts, and how many trucks work each."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from moo_dispatch.arrays import Array
from moo_dispatch.reading.day_files import Day
from moo_dispatch.reading.days import shift_starts, staffed
from moo_dispatch.reading.written_times import clock_time
from moo_dispatch.terminal.scenario import Scenario

USUAL_SHIFT_MIN = 8 * 60
MAX_SHIFTS = 100

Roster = tuple[int, ...]  # trucks, shift by shift


@dataclass(frozen=True)
class Shifts:
    """Minutes from the first arrival: each shift's start, then the last one's end."""

    edges_min: tuple[float, ...]

    @classmethod
    def of(cls, scenario: Scenario, day: Day, start_s: float | None, until_min: float) -> Shifts:
        """The scenario's, or else eight hours each from the first arrival."""
        edges = [start for start, _ in shift_starts(scenario, day, start_s)] or [0.0]
        edges = [0.0] * (edges[0] > 0) + edges
        more = math.ceil((until_min - edges[-1]) / USUAL_SHIFT_MIN)
        edges += [edges[-1] + USUAL_SHIFT_MIN * (number + 1) for number in range(more)]
        return cls(tuple(edges[: np.searchsorted(edges, until_min) + 1]))

    def __len__(self) -> int:
        return len(self.edges_min) - 1

    @property
    def hours(self) -> Array:
        return np.diff(self.edges_min) / 60

    def truck_hours(self, roster: Roster | Array) -> float:
        """A shift is paid whole."""
        return float(self.hours @ roster)

    def staffed_until_min(self, roster: Roster) -> float:
        return self.edges_min[int(np.flatnonzero(roster)[-1]) + 1]

    def staff(self, scenario: Scenario, roster: Roster) -> Scenario:
        return staffed(scenario, list(zip(self.edges_min, roster, strict=False)))

    def following(self, other: Shifts, roster: Roster) -> Roster:
        """The trucks that a roster of `other` has midway through each of these shifts."""
        middles = np.add(self.edges_min[:-1], 30 * self.hours)
        own = np.clip(np.searchsorted(other.edges_min, middles) - 1, 0, len(other) - 1)
        return tuple(np.maximum(np.take(roster, own), np.arange(len(own)) == 0).tolist())

    def as_written(self, roster: Roster, start_s: float | None) -> list[dict[str, Any]]:
        """For a scenario file's `day.shifts`."""
        return [
            {
                "start": clock_time(((start_s or 0) / 60 + max(start_min, 0)) // 1 * 60),
                "trucks": trucks,
            }
            for start_min, trucks in zip(self.edges_min, roster, strict=False)
        ]


def unstaffed(scenario: Scenario) -> Scenario:
    return replace(scenario, operations=replace(scenario.operations, shifts=()))

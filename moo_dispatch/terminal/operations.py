"""The mechanics of a working day. Each is off by default. Times count from the episode's start."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveInt

from moo_dispatch.settings import Share, settings

MAX_CALLS = 1_000
MAX_PERIODS = 1_000  # of breaks, and of shifts
MAX_DAYS = 366
Minutes = Annotated[float, Field(ge=0, le=MAX_DAYS * 24 * 60)]


@settings
class Call:
    """A vessel's visit. With a work list, its tasks are those of the vessel with its name."""

    name: str
    arrival_min: Minutes = 0.0  # as planned
    setup_min: Minutes = 0.0  # from berthing until work can start
    deadline_min: Minutes | None = None
    berth: str | None = None  # it waits there for the call before it; cranes travel to it
    # For generated lists: the cranes that work it, their tasks, and the share that are loads.
    cranes: tuple[NonNegativeInt, ...] = ()
    tasks: tuple[PositiveInt, ...] = ()
    load_share: Share = 0.5

    def __post_init__(self) -> None:
        if self.deadline_min is not None and self.deadline_min <= self.arrival_min:
            raise ValueError(f"the deadline of {self.name!r} is not after its arrival")
        if not len(set(self.cranes)) == len(self.cranes) == len(self.tasks):
            raise ValueError(f"{self.name!r} needs a number of tasks for each of its cranes")


@settings
class Break:
    """Cranes, at the quay and in the yard, start no move in it, and trucks take no new task."""

    start_min: Minutes
    length_min: Annotated[Minutes, Field(gt=0)]
    cranes: bool = True
    trucks: bool = True


@settings
class Shift:
    start_min: Minutes
    trucks: NonNegativeInt


@settings
class Operations:
    calls: Annotated[tuple[Call, ...], Field(max_length=MAX_CALLS)] = ()
    late_chance: Share = 0.0
    late_mean_min: Minutes = 30.0  # of a call that is late; exponential
    opens_before_min: Minutes = 10.0  # before work can start, but never before berthing
    max_trucks_per_crane: PositiveInt | None = None
    breaks: Annotated[tuple[Break, ...], Field(max_length=MAX_PERIODS)] = ()
    hatch_cover_s: Annotated[float, Field(ge=0, le=3600)] = 0.0  # at each change of vessel bay
    breakdown_every_h: Annotated[float, Field(ge=0.01)] | None = None  # of a quay crane's work
    breakdown_mean_min: Annotated[float, Field(gt=0, le=24 * 60)] = 20.0
    yard_cranes: tuple[tuple[NonNegativeInt, ...], ...] = ()  # each one's blocks; else one a block
    outside_trucks_per_h: Annotated[float, Field(ge=0, le=100_000)] = 0.0  # over all blocks
    twin_share: Share = 0.0  # of generated tasks
    # The last lasts to the end. The scenario's fleet is the most on any shift.
    shifts: Annotated[tuple[Shift, ...], Field(max_length=MAX_PERIODS)] = ()

    def __post_init__(self) -> None:
        for name, count in Counter(call.name for call in self.calls).items():
            if count > 1:
                raise ValueError(f"two calls are named {name!r}")
        starts = [shift.start_min for shift in self.shifts]
        if starts and (starts[0] > 0 or any(a >= b for a, b in pairwise(starts))):
            raise ValueError("shifts must start at minute 0, and each after the one before")
        if starts and not self.shifts[-1].trucks:
            raise ValueError("the last shift lasts to the end, so it needs a truck")

    @property
    def calls_in_order(self) -> list[Call]:
        """As berths and cranes take them: by planned arrival, then as given."""
        return sorted(self.calls, key=lambda call: call.arrival_min)

    def with_fleet(self, trucks: int) -> Operations:
        """The largest shift gets `trucks`, and the others keep their proportion to it."""
        most = max((shift.trucks for shift in self.shifts), default=trucks)
        shifts = (replace(each, trucks=-(-each.trucks * trucks // most)) for each in self.shifts)
        return replace(self, shifts=tuple(shifts))

    def hastened(self, factor: float) -> Operations:
        """The timetable of a day that has that many times fewer tasks."""
        calls = (
            replace(
                call,
                arrival_min=call.arrival_min / factor,
                setup_min=call.setup_min / factor,
                deadline_min=call.deadline_min and call.deadline_min / factor,
            )
            for call in self.calls
        )
        return replace(
            self,
            calls=tuple(calls),
            late_mean_min=self.late_mean_min / factor,
            breaks=tuple(
                replace(b, start_min=b.start_min / factor, length_min=b.length_min / factor)
                for b in self.breaks
            ),
            shifts=tuple(replace(s, start_min=s.start_min / factor) for s in self.shifts),
        )

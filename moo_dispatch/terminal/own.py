"""A user's own terminal and work list, as plain values that a run's record can hold."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.errors import InputError
from moo_dispatch.settings import settings
from moo_dispatch.terminal.grid import GridMap
from moo_dispatch.terminal.layout import Layout, Place, Places
from moo_dispatch.terminal.operations import Call
from moo_dispatch.terminal.roads import Road, distance_m
from moo_dispatch.terminal.work_lists import WorkLists, stands

End = str | tuple[float, float]  # a junction's name, or its position if the terminal can be drawn


@settings
class Terminal:
    stops: tuple[tuple[End, End, float], ...]
    links: tuple[tuple[End, End, float], ...]
    cranes: tuple[Place, ...]
    berths: tuple[str, ...]  # of each crane
    blocks: tuple[Place, ...]
    depot_road: int
    depot_m: float = 0.0
    laid_out: bool = False  # its places were put on a grid, for want of a description

    @classmethod
    def of(cls, layout: Layout) -> Terminal:
        """A grid's layout."""
        roads: Any = (tuple(layout.stops), tuple(layout.links))
        berths = tuple(f"berth {berth + 1}" for berth in layout.vessels)
        quay, yard = tuple(layout.cranes.places), tuple(layout.blocks.places)
        return cls(roads[0], roads[1], quay, berths, yard, layout.depot_road)

    @cached_property
    def layout(self) -> Layout:
        stops, links = ([Road(*road) for road in roads] for roads in (self.stops, self.links))
        vessels = np.unique(self.berths, return_inverse=True)[1].tolist()
        quay, yard = Places(self.cranes), Places(self.blocks)
        return Layout(stops, links, quay, vessels, yard, self.depot_road, self.depot_m)

    @cached_property
    def map(self) -> GridMap:
        """For generated lists, a block is as far from a crane as half the round trip."""
        gaps, quay, yard = self.layout.gaps, self.layout.cranes, self.layout.blocks
        cranes, blocks = (quay.road[:, None], quay.middle_m[:, None]), (yard.road, yard.middle_m)
        away_m = (distance_m(gaps, *cranes, *blocks) + distance_m(gaps, *blocks, *cranes)) / 2
        return GridMap(self.layout, np.arange(len(yard)) % 2 == 0, away_m)


@settings
class WorkList:
    """A value per task, crane after crane. Places are indices into the terminal's."""

    ids: tuple[str, ...]
    vessels: tuple[str, ...]
    crane: tuple[int, ...]
    block: tuple[int, ...]
    is_load: tuple[bool, ...]
    vessel_bay: tuple[int, ...]
    block_bay: tuple[int, ...]  # 0 if unknown
    is_twin: tuple[bool, ...] = ()  # empty where none is

    @cached_property
    def _columns(self) -> NDArray[np.int64]:
        return np.array([self.crane, self.is_load, self.block, self.vessel_bay, self.block_bay])

    def thinned(self, step: int) -> WorkList:
        return WorkList(**{name: getattr(self, name)[::step] for name in self.__dataclass_fields__})

    @cached_property
    def _vessel_numbers(self) -> tuple[list[str], NDArray[np.int64]]:
        numbers = {name: number for number, name in enumerate(dict.fromkeys(self.vessels))}
        return list(numbers), np.array([numbers[name] for name in self.vessels])

    def call_numbers(self, calls: Sequence[Call]) -> NDArray[np.int64]:
        """Each task's place in `calls`; without any, among the vessels as they first appear."""
        names, vessel = self._vessel_numbers
        if not calls:
            return vessel
        order = {call.name: index for index, call in enumerate(calls)}
        for name in sorted(set(names) ^ set(order)):
            lacks = "tasks" if name in order else "call, though other vessels have"
            raise InputError(f"the vessel {name!r} has no {lacks}")
        call = np.array([order[name] for name in names])[vessel]
        for task in np.flatnonzero((np.diff(call) < 0) & (np.diff(self._columns[0]) == 0)):
            raise InputError(
                f"task {self.ids[task + 1]!r} of {self.vessels[task + 1]!r} comes after one of "
                f"{self.vessels[task]!r}, but a crane takes vessels in order of arrival"
            )
        return np.asarray(call)

    def draw(
        self,
        layout: Layout,
        calls: Sequence[Call],
        berths: Sequence[str],
        generators: Sequence[np.random.Generator],
    ) -> WorkLists:
        """The same tasks for each generator. Only the unknown bays are drawn."""
        crane, is_load, block, vessel_bay, block_bay = self._columns
        if (np.diff(crane) < 0).any() or crane[0] < 0 or crane[-1] >= len(layout.cranes):
            raise InputError("the work list doesn't fit the terminal's cranes")
        shape = (len(generators), len(crane))
        drawn = np.stack([rng.random(len(crane)) for rng in generators]) * layout.blocks.bays[block]
        call = self.call_numbers(calls)
        stand = stands(crane, call, calls, berths)
        return WorkLists(
            np.searchsorted(crane, np.arange(len(layout.cranes) + 1)),
            np.broadcast_to(is_load > 0, shape),
            np.broadcast_to(block, shape),
            np.broadcast_to(np.minimum(vessel_bay, layout.cranes.bays[stand]), shape),
            np.where(block_bay > 0, block_bay, 1 + drawn.astype(np.int64)),
            call,
            stand,
            np.array(self.is_twin) if self.is_twin else None,
        )

"""Where things stand: quay cranes, yard blocks and the depot on a graph of one-way roads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.errors import InputError
from moo_dispatch.terminal.roads import Road, gap_table


class Place(NamedTuple):
    """A row of bays along one road. Bays are numbered from 1, in the driving direction."""

    name: str
    road: int
    first_bay_m: float
    bay_m: float
    bays: int


class Places:
    """Places as columns, to locate many tasks at once."""

    def __init__(self, places: Sequence[Place]) -> None:
        self.places = list(places)
        self.names = [place.name for place in places]
        self.road = np.array([place.road for place in places], dtype=np.uint32)
        self.first_bay_m = np.array([place.first_bay_m for place in places], dtype=float)
        self.bay_m = np.array([place.bay_m for place in places], dtype=float)
        self.bays = np.array([place.bays for place in places])
        self.middle_m = self.first_bay_m + self.bay_m * (self.bays // 2)

    def __len__(self) -> int:
        return len(self.names)

    def offset_m(self, place: NDArray[np.integer], bay: NDArray[np.integer]) -> NDArray[np.float64]:
        return np.asarray(self.first_bay_m[place] + self.bay_m[place] * (bay - 1))


@dataclass(frozen=True, eq=False)
class Layout:
    """Any terminal. `Place.road` and `depot_road` index `stops`; `links` only carry traffic."""

    stops: Sequence[Road]
    links: Sequence[Road]
    cranes: Places
    vessels: Sequence[int]
    blocks: Places
    depot_road: int
    depot_m: float = 0.0

    @property
    def can_be_drawn(self) -> bool:
        """Whether its junctions are positions rather than names."""
        return isinstance(self.stops[0].start, tuple)

    @cached_property
    def gaps(self) -> NDArray[np.float64]:
        """Trucks must get from the depot to every place, and between any two; never back."""
        gaps = gap_table(self.stops, self.links)
        names = {
            int(road): f"{kind} {name!r}"
            for kind, places in (("block", self.blocks), ("crane", self.cranes))
            for name, road in zip(places.names[::-1], places.road[::-1], strict=True)
        }
        roads = list(names)
        for road in (road for road in roads if np.isinf(gaps[self.depot_road, road])):
            raise InputError(f"{names[road]} can't be reached from the depot")
        blocked = np.isinf(gaps[np.ix_(roads, roads)])
        if blocked.any():
            source = blocked.sum(axis=1).argmax()
            target = max(np.flatnonzero(blocked[source]), key=lambda other: other != source)
            raise InputError(f"{names[roads[target]]} can't be reached from {names[roads[source]]}")
        return gaps

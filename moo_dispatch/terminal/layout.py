"""Where things stand: quay cranes, yard blocks and the depot on a graph of one-way roads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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

    @cached_property
    def gaps(self) -> NDArray[np.float64]:
        return gap_table(self.stops, self.links)

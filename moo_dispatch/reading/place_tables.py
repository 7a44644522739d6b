"""A terminal from a table of places with coordinates. Trucks drive between them at right angles."""

from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError
from moo_dispatch.reading.day_files import Strict
from moo_dispatch.reading.forms import PLACES
from moo_dispatch.reading.rows import identity, naming
from moo_dispatch.reading.spelling import MAX_BAY, read_bays
from moo_dispatch.reading.tables import Table, read_table
from moo_dispatch.terminal.grid import MARGIN_M, VESSEL_BAY_M, YARD_BAY_M
from moo_dispatch.terminal.layout import Place
from moo_dispatch.terminal.own import End, Terminal

EARTH_RADIUS_M = 6_371_000
SMALLEST_M, LARGEST_M = 50, 20_000  # across a terminal
MOST_LANES = 60  # each way; places closer together than that allows share a lane
BERTH_M = 300  # with no berths named, the cranes within this of a berth's first work it
_SHAPES = {"crane": (25, VESSEL_BAY_M), "block": (36, YARD_BAY_M), "depot": (1, YARD_BAY_M)}
_KINDS = {
    **dict.fromkeys(("crane", "quay crane", "qc", "sts"), "crane"),
    **dict.fromkeys(("block", "yard block", "yard", "stack"), "block"),
    **dict.fromkeys(("depot", "gate", "parking"), "depot"),
}
Coordinate = Annotated[float, Field(ge=-1e8, le=1e8)]


class Spot(Strict):
    """The middle of a block, or of the stretch of quay that a crane works."""

    name: str
    kind: Literal["crane", "block", "depot"]
    x: Coordinate
    y: Coordinate
    berth: str | None = None
    bays: int | None = Field(None, ge=1, le=MAX_BAY)


def _metres(table: Table) -> tuple[Array, Array]:
    in_metres = table.has("x", "y")
    fields = (
        ("x", "y") if in_metres or "latitude" not in table.columns else ("longitude", "latitude")
    )
    for field in fields:
        table.text(field)
    east, north = map(table.numbers, fields)
    if fields[0] == "x":
        return east, north
    for row in np.flatnonzero((np.abs(north) > 90) | (np.abs(east) > 180))[:1]:
        raise table.refuse(row, "its latitude and longitude must be degrees, such as 51.9496")
    east, north = np.radians(east), np.radians(north)
    east = (east - east[0]) * np.cos(north.mean())
    return (EARTH_RADIUS_M * east).round(1), (EARTH_RADIUS_M * (north - north[0])).round(1)


def read_places(path: Path) -> list[Spot]:
    with naming(path):
        table = read_table(path, PLACES)
        for kind in (kind for kind in table.text("kind") if identity(kind) not in _KINDS):
            raise table.refuse_cell("kind", kind, "is none of crane, block and depot")
        rows = zip(
            table.text("name"),
            (_KINDS[identity(kind)] for kind in table.columns["kind"]),
            *(each.tolist() for each in _metres(table)),
            (cell or None for cell in table.columns.get("berth", [""] * len(table.lines))),
            (bays or None for bays in read_bays(table, "bays").tolist()),
            strict=True,
        )
        return [Spot(**dict(zip(Spot.model_fields, row, strict=True))) for row in rows]


def _check(spots: list[Spot]) -> None:
    kinds = Counter(spot.kind for spot in spots)
    if not (kinds["crane"] and kinds["block"]) or kinds["depot"] > 1:
        raise InputError("places: there must be cranes and blocks, and one depot at most")
    names = Counter((spot.kind, identity(spot.name)) for spot in spots)
    for kind, name in (key for key, count in names.items() if count > 1):
        raise InputError(f"places: two {kind}s are named {name!r}")
    points = np.array([complex(spot.x, spot.y) for spot in spots])
    away_m = np.abs(points - complex(np.median(points.real), np.median(points.imag)))
    if away_m.max() > LARGEST_M / 2:
        far = spots[away_m.argmax()].name
        raise InputError(f"places: {far!r} is {away_m.max() / 1000:,.0f} km from the others")
    if away_m.max() < SMALLEST_M / 2:
        raise InputError("places: x and y must be metres; name degrees Latitude and Longitude")


def _squared_up(spots: list[Spot]) -> Array:
    """As complex numbers, turned so that the quay lies along the real axis, below the yard."""
    points = np.array([complex(spot.x, spot.y) for spot in spots])
    cranes = np.array([spot.kind == "crane" for spot in spots])
    line = points[cranes] - points[cranes].mean()
    points = (points - points[cranes].mean()) * np.exp(-0.5j * np.angle((line**2).sum()))
    points *= -1 if points[~cranes].imag.mean() < 0 else 1
    return np.asarray(points - points.real.min())


def _on_lanes(metres: Array) -> Array:
    """Each value moves to the mean of the near ones that it shares a lane with."""
    width, lanes, first = max(np.ptp(metres) / MOST_LANES, 10), np.zeros(metres.size, int), -np.inf
    flat, lane = metres.ravel(), -1
    for index in np.argsort(flat):
        if flat[index] > first + width:
            first, lane = flat[index], lane + 1
        lanes[index] = lane
    means = (np.bincount(lanes, flat) / np.bincount(lanes)).round()
    return np.asarray(means[lanes].reshape(metres.shape))


def _berths(cranes: list[Spot], along_m: Array) -> tuple[str, ...]:
    numbers, first, count = {}, -np.inf, 0
    for index in np.argsort(along_m).tolist():
        if along_m[index] > first + BERTH_M:
            first, count = along_m[index], count + 1
        numbers[index] = count
    spelt: dict[str, str] = {}
    names = (spot.berth or f"berth {numbers[index]}" for index, spot in enumerate(cranes))
    return tuple(spelt.setdefault(identity(name), name) for name in names)


def terminal_of(spots: list[Spot]) -> Terminal:
    """Each place lies along a one-way lane of its own, which a grid of two-way roads joins."""
    _check(spots)
    points = _squared_up(spots)
    if all(spot.kind != "depot" for spot in spots):
        spots = [*spots, Spot(name="depot", kind="depot", x=0, y=0)]
        points = np.append(points, complex(points.real.mean(), points.imag.max()))
    bays = np.array([spot.bays or _SHAPES[spot.kind][0] for spot in spots])
    bay_m = np.array([_SHAPES[spot.kind][1] for spot in spots])
    half_m = (bays - 1) * bay_m / 2 + MARGIN_M
    ends_x = _on_lanes(points.real[:, None] + half_m[:, None] * [-1, 1])
    ends_x[:, 1] = np.maximum(ends_x[:, 1], ends_x[:, 0] + 2 * MARGIN_M)
    lane_y = _on_lanes(points.imag).tolist()

    stops: list[tuple[End, End, float]] = []
    places: dict[str, list[Place]] = {kind: [] for kind in _SHAPES}
    for index, (spot, (west, east)) in enumerate(zip(spots, ends_x.tolist(), strict=True)):
        start, end = (west, east) if spot.kind == "crane" else (east, west)
        stops.append(((start, lane_y[index]), (end, lane_y[index]), east - west))
        count = int(bays[index])
        step_m = min(bay_m[index], (east - west - MARGIN_M) / count)
        first_m = (east - west - step_m * (count - 1)) / 2
        places[spot.kind].append(Place(spot.name, index, float(first_m), float(step_m), count))
    xs, ys = np.unique(ends_x).tolist(), sorted(set(lane_y))
    links = [((a, y), (b, y), b - a) for y in ys for a, b in pairwise(xs)]
    links += [((x, a), (x, b), b - a) for x in xs for a, b in pairwise(ys)]
    at_quay = [crane.road for crane in places["crane"]]
    return Terminal(
        stops=tuple(stops),
        links=(*links, *((end, start, metres) for start, end, metres in links)),
        cranes=tuple(places["crane"]),
        berths=_berths([spots[index] for index in at_quay], points.real[at_quay]),
        blocks=tuple(places["block"]),
        depot_road=places["depot"][0].road,
    )

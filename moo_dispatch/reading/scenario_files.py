"""Scenario files: a terminal and its equipment, in TOML."""

import math
import tomllib
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from moo_dispatch.errors import InputError, look_up
from moo_dispatch.reading import workbooks
from moo_dispatch.reading.day_files import Day, Prices, Strict
from moo_dispatch.reading.forms import MOVE_LOG, WORK_LIST
from moo_dispatch.reading.place_tables import Spot, read_places, terminal_of
from moo_dispatch.reading.rows import identity, naming, plain, read_text
from moo_dispatch.reading.spelling import MAX_BAY, Spelling
from moo_dispatch.terminal.equipment import KMH, Equipment, Move, Speed
from moo_dispatch.terminal.grid import (
    CRANES_PER_BERTH,
    MARGIN_M,
    MAX_BLOCKS,
    VESSEL_BAY_M,
    YARD_BAY_M,
    Grid,
)
from moo_dispatch.terminal.layout import Place
from moo_dispatch.terminal.model import SCENARIOS
from moo_dispatch.terminal.own import End, Terminal
from moo_dispatch.terminal.scenario import MAX_CRANES, MAX_TASKS, MAX_TRUCKS, Scenario

MAX_BYTES = 4 * 2**20
MAX_ROADS = 10_000
TRUCKS_PER_CRANE, TASKS_PER_CRANE = 5, 25  # where nothing says how many there are
DEFAULT = SCENARIOS["pareto"]


def _rising(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("the lower speed comes first")
    return pair


def _known_fields(spelling: Spelling) -> Spelling:
    if spelling.usual_columns:
        raise ValueError("usual_columns is no key; write columns")
    for field in spelling.columns or ():
        look_up("field", plain(field), {**WORK_LIST.fields, **MOVE_LOG.fields})
    return spelling


Metres = Annotated[float, Field(gt=0, le=100_000)]
Seconds = Annotated[float, Field(ge=0, le=3600)]
_Pace = Annotated[float, Field(ge=0.01, le=200)]
Speeds = Annotated[
    tuple[_Pace, _Pace],
    BeforeValidator(lambda given: given if isinstance(given, list | tuple) else (given, given)),
    AfterValidator(_rising),
]


class _Handling(Strict):
    mean_s: Annotated[Seconds, Field(gt=0)]
    sd_s: Seconds | None = None  # a quarter of the mean by default

    def move(self, key: str) -> Move:
        sd_s = self.mean_s / 4 if self.sd_s is None else self.sd_s
        if sd_s > self.mean_s:
            raise InputError(f"equipment.{key}: sd_s can't be more than mean_s")
        return Move(0.0, 0.0, sd_s, self.mean_s - sd_s)


class _Equipment(Strict):
    quay_move: _Handling | None = None
    yard_move: _Handling | None = None
    relocation_s: Annotated[Seconds, Field(gt=0)] = DEFAULT.equipment.relocation_s
    relocations_per_load: Annotated[float, Field(ge=0, le=60)] = (
        DEFAULT.storage.relocations_per_load
    )
    empty_kmh: Speeds = (40, 50)
    loaded_kmh: Speeds = (30, 40)
    gantry_mps: Speeds = (0.5, 1.5)

    def build(self) -> Equipment:
        moves = {
            key: handling.move(key)
            if (handling := getattr(self, key))
            else getattr(DEFAULT.equipment, key)
            for key in ("quay_move", "yard_move")
        }
        return Equipment(
            **moves,
            relocation_s=self.relocation_s,
            empty=Speed(*(speed * KMH for speed in self.empty_kmh)),
            loaded=Speed(*(speed * KMH for speed in self.loaded_kmh)),
            gantry=Speed(*self.gantry_mps),
        )


class _Grid(Strict):
    berths: int = Field(DEFAULT.grid.berths, ge=1, le=MAX_CRANES // CRANES_PER_BERTH)
    cranes: int | None = Field(None, ge=1, le=MAX_CRANES)
    berth_m: float = Field(DEFAULT.grid.berth_m, ge=100, le=2000)
    columns: int | None = Field(None, ge=1, le=MAX_BLOCKS)
    yard_roads: int = Field(DEFAULT.grid.yard_roads, ge=1, le=MAX_BLOCKS)
    road_spacing_m: Annotated[Metres, Field(ge=1)] = DEFAULT.grid.road_spacing_m
    apron_m: Annotated[Metres, Field(ge=1)] = DEFAULT.grid.apron_m
    depot_road_m: Annotated[Metres, Field(ge=1)] = DEFAULT.grid.depot_road_m

    def build(self) -> tuple[Grid, int]:
        columns = self.columns or math.ceil(
            self.berths * DEFAULT.grid.columns / DEFAULT.grid.berths
        )
        if self.berths * self.berth_m / columns < 2 * MARGIN_M + YARD_BAY_M:
            raise InputError(f"grid.columns: {columns} blocks don't fit along the quay")
        grid = Grid(**self.model_dump(exclude={"cranes", "columns"}), columns=columns)
        return grid, self.cranes or self.berths * CRANES_PER_BERTH


class _Road(Strict):
    name: str | None = None
    start: str = Field(alias="from")
    end: str = Field(alias="to")
    length_m: Metres | None = None
    two_way: bool = False


class _Block(Strict):
    name: str
    road: str
    first_bay_m: Annotated[float, Field(ge=0)] = MARGIN_M
    bay_m: Metres = YARD_BAY_M
    bays: int | None = Field(None, ge=1, le=MAX_BAY)


class _Crane(_Block):
    bay_m: Metres = VESSEL_BAY_M
    berth: str | None = None


class ScenarioFile(Strict):
    format_version: Literal[1]
    name: str | None = None
    trucks: int | None = Field(None, ge=1, le=MAX_TRUCKS)
    tasks: int | None = Field(None, ge=1, le=MAX_TASKS)
    equipment: _Equipment = _Equipment()
    work_list: Annotated[Spelling, AfterValidator(_known_fields)] = Spelling()
    day: Day = Day()
    prices: Prices | None = None
    grid: _Grid | None = None
    places: list[Spot] = Field([], max_length=MAX_CRANES + MAX_BLOCKS)
    depot: str | None = None
    junctions: dict[str, tuple[float, float]] = Field({})
    roads: list[_Road] = Field([], max_length=MAX_ROADS)
    cranes: list[_Crane] = Field([], max_length=MAX_CRANES)
    blocks: list[_Block] = Field([], max_length=MAX_BLOCKS)


def _segment(file: ScenarioFile, index: int) -> tuple[End, End, float]:
    road, where = file.roads[index], file.junctions
    if not where:
        if road.length_m is None:
            raise InputError(f"roads.{index}.length_m: give it, or the junctions' positions")
        return road.start, road.end, road.length_m
    start, end = (look_up(f"junction in roads.{index}:", n, where) for n in (road.start, road.end))
    return start, end, road.length_m or max(math.dist(start, end), 1.0)


def _place(given: _Block, key: str, stops: list[str], lengths: dict[str, float]) -> Place:
    length_m = look_up(f"road in {key} {given.name!r}:", given.road, lengths)
    bays = given.bays or max(1, int((length_m - given.first_bay_m - MARGIN_M) / given.bay_m) + 1)
    if given.first_bay_m + (bays - 1) * given.bay_m > length_m:
        raise InputError(f"{key} {given.name!r}: its bays run past the end of {given.road!r}")
    return Place(given.name, stops.index(given.road), given.first_bay_m, given.bay_m, bays)


def _check_keys(file: ScenarioFile) -> None:
    for key in ("depot", "roads", "cranes", "blocks"):
        if not getattr(file, key):
            raise InputError(f"{key}: a terminal that isn't a [grid] needs it")
    for key in ("roads", "cranes", "blocks"):
        names = Counter(identity(each.name) for each in getattr(file, key) if each.name)
        for name in (name for name, count in names.items() if count > 1):
            raise InputError(f"{key}: two are named {name!r}")
    if len(set(file.junctions.values())) < len(file.junctions):
        raise InputError("junctions: two have the same position")


def _terminal(file: ScenarioFile) -> Terminal:
    _check_keys(file)
    segments = [_segment(file, index) for index in range(len(file.roads))]
    named = {road.name: each for road, each in zip(file.roads, segments, strict=True) if road.name}
    lengths = {name: length_m for name, (*_, length_m) in named.items()}
    look_up("road in depot:", str(file.depot), named)
    stops = list(dict.fromkeys([str(file.depot), *(p.road for p in (*file.cranes, *file.blocks))]))
    cranes = tuple(_place(crane, "cranes", stops, lengths) for crane in file.cranes)
    blocks = tuple(_place(block, "blocks", stops, lengths) for block in file.blocks)
    backwards = [(b, a, m) for r, (a, b, m) in zip(file.roads, segments, strict=True) if r.two_way]
    berths, spelt = [crane.berth or crane.road for crane in file.cranes], dict[str, str]()
    return Terminal(
        stops=tuple(named[name] for name in stops),
        links=(*segments, *backwards),
        cranes=cranes,
        berths=tuple(spelt.setdefault(identity(berth), berth) for berth in berths),
        blocks=blocks,
        depot_road=0,
    )


def build_scenario(file: ScenarioFile, name: str) -> Scenario:
    described = file.model_fields_set & {"depot", "junctions", "roads", "cranes", "blocks"}
    if file.grid and described:
        raise InputError(f"{min(described)}: a terminal is either a [grid] or its own roads")
    if file.places and (file.grid or described):
        raise InputError("places: they stand in for a [grid], and for roads, cranes and blocks")
    terminal = _terminal(file) if described else terminal_of(file.places) if file.places else None
    grid, cranes = (file.grid or _Grid()).build()
    cranes = len(terminal.cranes) if terminal else cranes
    scenario = replace(
        DEFAULT,
        name=file.name or name,
        trucks=file.trucks or TRUCKS_PER_CRANE * cranes,
        cranes=cranes,
        tasks=file.tasks or TASKS_PER_CRANE * cranes,
        grid=grid,
        terminal=terminal,
        equipment=file.equipment.build(),
        storage=replace(DEFAULT.storage, unused_blocks=0),
    )
    blocks = len(scenario.map.layout.blocks)
    storage = replace(
        scenario.storage,
        blocks_per_crane=min(DEFAULT.storage.blocks_per_crane, blocks),
        mixed=blocks < 4 * DEFAULT.storage.blocks_per_crane,
        relocations_per_load=file.equipment.relocations_per_load,
    )
    return replace(scenario, storage=storage)


def is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv", *workbooks.SUFFIXES)


def read_scenario(path: Path) -> tuple[Scenario, ScenarioFile]:
    """A TOML file, or just a table of places. The scenario doesn't have the file's day yet."""
    places = read_places(path) if is_table(path) else None
    with naming(path):
        keys = {"format_version": 1} if places else tomllib.loads(read_text(path, MAX_BYTES))
        if isinstance(table := keys.get("places"), str):
            places = read_places(path.parent / table)
        file = ScenarioFile.model_validate(keys | ({"places": places} if places else {}))
        return build_scenario(file, path.stem), file

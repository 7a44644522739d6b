"""A scenario file's `[day]` and `[prices]`, as they are written."""

from datetime import date, time
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from moo_dispatch.settings import Share
from moo_dispatch.terminal.operations import MAX_CALLS, MAX_PERIODS, Minutes
from moo_dispatch.terminal.scenario import MAX_TASKS, MAX_TRUCKS

# TOML has dates and times of its own, but most people will quote them.
When = Annotated[str, BeforeValidator(lambda at: str(at) if isinstance(at, date | time) else at)]
Amount = Annotated[float, Field(ge=0, le=1e12)]


class Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, str_min_length=1
    )


class Visit(Strict):
    vessel: str
    arrival: When | None = None
    deadline: When | None = None
    berth: str | None = None
    setup_min: Minutes | None = None
    tasks: dict[str, Annotated[int, Field(ge=1, le=MAX_TASKS)]] = {}  # by crane, with no work list
    load_share: Share = 0.5


class _Break(Strict):
    start: When
    minutes: float = Field(gt=0, lt=24 * 60)
    cranes: bool = True
    trucks: bool = True


class _Shift(Strict):
    start: When
    trucks: int | None = Field(None, ge=0, le=MAX_TRUCKS)


class Day(Strict):
    starts: When | None = None
    calls: list[Visit] = Field([], max_length=MAX_CALLS)
    setup_min: Minutes = 0.0
    breaks: list[_Break] = Field([], max_length=48)
    shifts: list[_Shift] = Field([], max_length=MAX_PERIODS)
    shifts_repeat: bool = True
    yard_cranes: list[Annotated[list[str], Field(min_length=1)]] = []
    # These are checked where the simulator takes them, and have its defaults.
    late_chance: float | None = None
    late_mean_min: float | None = None
    opens_before_min: float | None = None
    max_trucks_per_crane: int | None = None
    hatch_cover_s: float | None = None
    breakdown_every_h: float | None = None
    breakdown_mean_min: float | None = None
    outside_trucks_per_h: float | None = None
    twin_share: float | None = None


class Prices(Strict):
    currency: str = Field("", min_length=0, max_length=12)
    truck_hour: Amount = 0.0
    fuel_litre: Amount = 0.0
    co2_tonne: Amount = 0.0
    late_hour: Amount = 0.0  # for each vessel
    driving_litres_per_h: Amount = 7.5
    waiting_litres_per_h: Amount = 2.5
    co2_kg_per_litre: Amount = 2.68  # of diesel

"""Handling times and speeds, estimated from a log of moves."""

from typing import Any

import numpy as np
import pandas as pd

from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError
from moo_dispatch.terminal.equipment import KMH, Speed
from moo_dispatch.terminal.instances import Instances, draw_instances
from moo_dispatch.terminal.roads import distance_m
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream

ENOUGH = 20  # moves or trips; with fewer, the scenario's own value stands
USUAL_SD_S = 10.0


def _scaled(speed: Speed, s_per_m: float, unit: float = 1.0) -> list[float]:
    """The same relative range, around another mean pace."""
    return [round(end * speed.mean_s_per_m / s_per_m / unit, 3) for end in (speed.low, speed.high)]


def _handling(seconds: Array, variance: float) -> dict[str, float]:
    mean_s = max(float(np.mean(seconds)), 1.0)
    return {
        "mean_s": round(mean_s, 2),
        "sd_s": round(min(max(float(variance), 0) ** 0.5, mean_s), 2),
    }


def _pace_variance(speed: Speed) -> float:
    return 1 / (speed.low * speed.high) - speed.mean_s_per_m**2


def _yard(scenario: Scenario, moves: pd.DataFrame, plan: Instances) -> dict[str, Any]:
    """Time at a block is a move, plus relocations for a LOAD, plus the gantry's travel.

    Long travel makes it far less certain, so those moves weigh less.
    """
    gantry, loads = scenario.equipment.gantry, moves["is_load"].to_numpy()
    in_turn = moves.sort_values("yard_start").groupby("block")["yard_m"]
    travel_m = in_turn.diff().abs().reindex(moves.index).where(moves["has_bay"])
    measured = travel_m.count() >= max(ENOUGH, 0.8 * len(moves)) and travel_m.std() > 10
    typical_m = plan.site.yard_gantry_s / gantry.mean_s_per_m
    usable = travel_m.notna().to_numpy() | (not measured)
    metres = travel_m.to_numpy()[usable] if measured else np.full(len(moves), typical_m)
    seconds, loads = (moves["yard_end"] - moves["yard_start"]).to_numpy()[usable], loads[usable]
    spread = _pace_variance(gantry) * metres**2
    if not measured:  # the distance between two even draws has a variance of half its mean squared
        spread += typical_m**2 / 2 / (gantry.low * gantry.high)
    usual_extra_s = scenario.storage.relocations_per_load * scenario.equipment.relocation_s
    weights = 1 / (USUAL_SD_S**2 + spread + loads * (2 * usual_extra_s) ** 2)

    terms = np.column_stack([np.ones(len(seconds)), loads, metres])
    values = np.array([0.0, usual_extra_s, gantry.mean_s_per_m])
    free = np.array([True, min(loads.sum(), (~loads).sum()) >= ENOUGH, measured])
    rest, root = seconds - terms[:, ~free] @ values[~free], np.sqrt(weights)
    values[free] = np.linalg.lstsq(terms[:, free] * root[:, None], rest * root)[0]
    plain = ~loads if (~loads).any() else loads
    excess = ((seconds - terms @ values) ** 2 - spread)[plain]
    return {
        "yard_move": _handling(values[:1], np.average(excess, weights=weights[plain] ** 2)),
        "relocations_per_load": round(
            max(float(values[1]), 0) / scenario.equipment.relocation_s, 3
        ),
        "gantry_mps": _scaled(gantry, float(np.clip(values[2], 0.05, 20))),
    }


def _arrivals(moves: pd.DataFrame, side: str, place: str) -> pd.Series:
    """Where none is logged, a truck that found its crane idle arrived as its move began."""
    freed = moves.sort_values(f"{side}_start").groupby(place)[f"{side}_end"].shift(fill_value=-9)
    start = moves[f"{side}_start"]
    return moves[f"{side}_arrival"].fillna(start.where(start > freed.reindex(moves.index) + 2))


def _driving(scenario: Scenario, moves: pd.DataFrame, plan: Instances) -> dict[str, Any]:
    """Trips to the quay are used first: those to a block end on its road, at that road's speed."""
    site, loads = plan.site, moves["is_load"]
    before = moves.sort_values("dispatched").groupby("truck")[["dropoff_road", "dropoff_m"]].shift()
    before = before.reindex(moves.index)
    roads = before["dropoff_road"].fillna(0).to_numpy(int)
    pickups = moves["pickup_road"].to_numpy(), moves["pickup_m"].to_numpy()
    empty_m = pd.Series(distance_m(site.gaps, roads, before["dropoff_m"].to_numpy(), *pickups))
    quay, yard = _arrivals(moves, "quay", "crane"), _arrivals(moves, "yard", "block")
    legs = {
        "empty": (empty_m, quay.where(~loads, yard) - moves["dispatched"], ~loads),
        "loaded": (
            moves["loaded_m"],
            (quay - moves["yard_end"]).where(loads, yard - moves["quay_end"]),
            loads,
        ),
    }
    speeds = {}
    for name, (metres, seconds, to_quay) in legs.items():
        slow_m = np.minimum(moves["yard_m"], metres) * ~to_quay
        trips = pd.DataFrame({"m": metres - slow_m, "s": seconds - slow_m / (28 * KMH)}).dropna()
        direct = trips[to_quay[trips.index]]
        trips, speed = direct if len(direct) >= ENOUGH else trips, getattr(scenario.equipment, name)
        enough = len(trips) >= ENOUGH and trips.sum().min() > 0
        s_per_m = trips["s"].sum() / trips["m"].sum() if enough else speed.mean_s_per_m
        speeds[f"{name}_kmh"] = _scaled(speed, float(s_per_m), KMH)
    return speeds


def estimate_equipment(scenario: Scenario, times: pd.DataFrame) -> dict[str, Any]:
    """The `[equipment]` table of a scenario file. `times` has a row for each of the tasks."""
    if scenario.work is None or scenario.tasks < ENOUGH:
        raise InputError(f"a fit needs at least {ENOUGH} moves")
    plan = draw_instances(scenario, Stream.FITTING, [0])
    moves = pd.concat([pd.DataFrame(plan.tasks[0]), times], axis=1)
    moves["yard_m"] = moves["pickup_m"].where(moves["is_load"], moves["dropoff_m"])
    moves["has_bay"] = np.array(scenario.work.block_bay) > 0
    yard = _yard(scenario, moves, plan)
    travel_s = moves["quay_gantry_m"] * Speed(*yard["gantry_mps"]).mean_s_per_m
    quay_s = (moves["quay_end"] - moves["quay_start"] - travel_s).to_numpy()
    return {
        "quay_move": _handling(quay_s, float(quay_s.var())),
        **yard,
        "relocation_s": scenario.equipment.relocation_s,
        **_driving(scenario, moves, plan),
    }

"""Handling times and speeds, estimated from a log of moves as far as its times allow."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from moo_dispatch.planning.courses import BLOCK_ROAD_MPS, Courses, before
from moo_dispatch.reading.move_logs import MoveLog
from moo_dispatch.terminal.equipment import KMH, Equipment, Move, Speed
from moo_dispatch.terminal.yard_cranes import plan_yard

ENOUGH = 20  # moves or trips; with fewer, the scenario's own value stands
USUAL_SD_S = 10.0
LONGEST_MOVE_S = 600  # from one move's end to the next one's; any longer, and the crane had stopped


def _scaled(speed: Speed, s_per_m: float, unit: float = 1.0) -> list[float]:
    """The same relative range, around another mean pace."""
    return [round(end * speed.mean_s_per_m / s_per_m / unit, 3) for end in (speed.low, speed.high)]


def _handling(mean_s: float, variance: float, blur: float, count: int) -> dict[str, float]:
    """`blur` is the part of the variance that comes from how the times were taken.

    Where it hides the rest, no spread is given.
    """
    mean_s, own = max(float(mean_s), 1.0), variance - blur
    if blur and own < 3 * variance * np.sqrt(2 / count):
        return {"mean_s": round(mean_s, 2)}
    return {"mean_s": round(mean_s, 2), "sd_s": round(min(max(own, 0) ** 0.5, mean_s), 2)}


def _pace_variance(speed: Speed) -> float:
    return 1 / (speed.low * speed.high) - speed.mean_s_per_m**2


def _yard_starts(log: MoveLog, courses: Courses, likely: pd.DataFrame) -> pd.Series:
    """Where none is logged, a move starts once its truck is there and its yard crane is free."""
    tasks, logged = courses.tasks, courses.logged
    if logged["yard_start"].count() or not log.names_blocks:
        return logged["yard_start"]
    ends = pd.concat([logged["yard_end"], log.other_work["end"]], ignore_index=True)
    blocks = pd.concat([tasks["block"], log.other_work["block"]], ignore_index=True)
    freed = before(ends, _yard_cranes(log, blocks), ends)[: len(tasks)]
    is_timed = (tasks["has_origin"] & tasks["is_load"]) | logged["quay_end"].notna()
    arrived = likely["yard_arrival"].where(is_timed & logged["yard_end"].notna())
    return arrived.clip(lower=freed).clip(upper=logged["yard_end"])


def _yard_cranes(log: MoveLog, blocks: pd.Series) -> pd.Series:
    yard = plan_yard(log.scenario.map.layout, log.scenario.operations.yard_cranes)
    return pd.Series(np.append(yard.crane_of, -1)[blocks.astype(int)])


def _yard(log: MoveLog, courses: Courses, likely: pd.DataFrame) -> dict[str, Any]:
    """Time at a block is a move, plus relocations for a LOAD, plus the gantry's travel.

    Long travel makes it far less certain, so those moves weigh less.
    """
    tasks, equipment, ends = courses.tasks, log.scenario.equipment, courses.logged["yard_end"]
    starts, gantry = _yard_starts(log, courses, likely), equipment.gantry
    travel_m = (tasks["yard_m"] - before(tasks["yard_m"], tasks["block"], starts + ends)).abs()
    operations = log.scenario.operations
    only_ours = log.other_work.empty and not (
        operations.outside_trucks_per_h or operations.yard_cranes
    )
    travel_m = travel_m.where(tasks["has_bay"] & only_ours)
    usable = (ends - starts).notna() & (tasks["containers"] == 1)
    if usable.sum() < ENOUGH:
        return {}
    measured = travel_m.count() >= max(ENOUGH, 0.8 * usable.sum()) and travel_m.std() > 10
    typical_m = courses.site.yard_gantry_s / gantry.mean_s_per_m
    usable &= travel_m.notna() | (not measured)
    metres = travel_m[usable].to_numpy() if measured else np.full(usable.sum(), typical_m)
    seconds, loads = (ends - starts)[usable].to_numpy(), tasks["is_load"][usable].to_numpy()
    blur = _pace_variance(gantry) * metres**2 + log.resolution_s**2 / 6
    if not measured:  # the distance between two even draws has a variance of half its mean squared
        blur += typical_m**2 / 2 / (gantry.low * gantry.high)
    usual_extra_s = log.scenario.storage.relocations_per_load * equipment.relocation_s
    weights = 1 / (USUAL_SD_S**2 + blur + loads * (2 * usual_extra_s) ** 2)

    terms = np.column_stack([np.ones(len(seconds)), loads, metres])
    values = np.array([0.0, usual_extra_s, gantry.mean_s_per_m])
    free = np.array([True, min(loads.sum(), (~loads).sum()) >= ENOUGH, measured])
    rest, root = seconds - terms[:, ~free] @ values[~free], np.sqrt(weights)
    values[free] = np.linalg.lstsq(terms[:, free] * root[:, None], rest * root)[0]
    plain = ~loads if (~loads).any() else loads
    variance, blurred = (
        float(np.average(each[plain], weights=weights[plain] ** 2))
        for each in ((seconds - terms @ values) ** 2, blur)
    )
    found: dict[str, Any] = {"yard_move": _handling(values[0], variance, blurred, plain.sum())}
    if free[1]:
        found["relocations_per_load"] = round(max(float(values[1]), 0) / equipment.relocation_s, 3)
    if measured:
        found["gantry_mps"] = _scaled(gantry, float(np.clip(values[2], 0.05, 20)))
    return found


def _back_to_back(courses: Courses, likely: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """When each move's crane was last free, and whether its truck was surely waiting by then.

    That is judged by the move before last, so that a late stamp can't choose a short interval.
    """
    cranes, ends = courses.tasks["crane"], likely["quay_end"]
    turn = ends.groupby(cranes).transform(lambda own: own.interpolate(limit_direction="both"))
    freed = before(courses.logged["quay_end"], cranes, turn)
    unknown_yard = courses.tasks["is_load"] & courses.logged["yard_end"].isna()
    arrived = likely["quay_arrival"] + np.where(unknown_yard, 180, 60)
    usual_s = float((ends - freed).quantile(0.25))
    waiting = arrived <= before(freed, cranes, turn) + usual_s
    return freed, waiting & (ends - freed < LONGEST_MOVE_S)


def _handover_s(courses: Courses, likely: pd.DataFrame) -> float:
    """What a crane takes between one logged move and the next, with a truck waiting."""
    freed, waiting = _back_to_back(courses, likely)
    gaps = (courses.logged["quay_start"] - freed)[waiting & (courses.tasks["quay_gantry_m"] == 0)]
    return max(float(gaps.mean()), 0.0) if gaps.count() >= ENOUGH else 0.0


def _quay(log: MoveLog, courses: Courses, likely: pd.DataFrame, gantry: Speed) -> dict[str, Any]:
    logged, travel_m = courses.logged, courses.tasks["quay_gantry_m"]
    seconds = logged["quay_end"] - logged["quay_start"] + _handover_s(courses, likely)
    if seconds.count() < ENOUGH:
        freed, waiting = _back_to_back(courses, likely)
        starts = logged["quay_arrival"].clip(lower=freed).fillna(freed.where(waiting))
        seconds = (logged["quay_end"] - starts).where(freed.notna() & (travel_m == 0))
        # Where it isn't known that the truck was there, a long interval was more likely a wait.
        doubtful_s = 2 * seconds.quantile(0.25) + log.resolution_s / 2
        longest_s = np.where(logged["yard_end"].notna(), LONGEST_MOVE_S, doubtful_s)
        seconds = seconds.where(seconds < longest_s)
    seconds = (seconds - travel_m * gantry.mean_s_per_m).dropna()
    if len(seconds) < ENOUGH:
        return {}
    variance, blur = float(seconds.to_numpy().var()), log.resolution_s**2 / 6
    return {"quay_move": _handling(float(seconds.mean()), variance, blur, len(seconds))}


def _driving(log: MoveLog, courses: Courses, likely: pd.DataFrame) -> dict[str, Any]:
    """Trips to the quay are used first: those to a block end on its road, at that road's speed.

    Where no arrival is logged, a truck that found its crane idle arrived as its move began.
    """
    tasks, logged, arrivals = courses.tasks, courses.logged, {}
    yard_cranes = _yard_cranes(log, tasks["block"])
    for side, place, margin_s in (
        ("quay", tasks["crane"], 2 + 3 * _handover_s(courses, likely)),
        ("yard", yard_cranes, 2 if log.other_work.empty else np.inf),
    ):
        start, end = logged[f"{side}_start"], logged[f"{side}_end"]
        idle = start > before(end, place, start + end) + margin_s
        arrivals[side] = logged[f"{side}_arrival"].fillna(start.where(idle))
    loads, speeds = tasks["is_load"], {}
    left_s = logged["dispatched"].where(tasks["has_origin"])
    for leg, to_quay, since_s in (
        ("empty", ~loads, left_s),
        ("loaded", loads, logged["pickup_end"]),
    ):
        seconds = arrivals["quay"].where(to_quay, arrivals["yard"]) - since_s
        slow_m = tasks[f"slow_{leg}_m"]
        trips = pd.DataFrame(
            {"m": tasks[f"{leg}_m"] - slow_m, "s": seconds - slow_m / BLOCK_ROAD_MPS}
        )
        direct, trips = trips[to_quay].dropna(), trips.dropna()
        trips = direct if len(direct) >= ENOUGH * (1 + log.resolution_s / 20) else trips
        if log.names_blocks and len(trips) >= ENOUGH and trips.sum().min() > 0:
            s_per_m = float(trips["s"].sum() / trips["m"].sum())
            speeds[f"{leg}_kmh"] = _scaled(getattr(log.scenario.equipment, leg), s_per_m, KMH)
    return speeds


def _with(equipment: Equipment, found: dict[str, Any]) -> Equipment:
    changes: dict[str, Any] = {}
    for key, value in found.items():
        if key.endswith("_kmh"):
            changes[key.removesuffix("_kmh")] = Speed(value[0] * KMH, value[1] * KMH)
        elif key.endswith("_move"):
            changes[key] = Move(0, 0, 0, value["mean_s"])
        elif key == "gantry_mps":
            changes["gantry"] = Speed(*value)
    return replace(equipment, **changes)


def estimate_equipment(log: MoveLog, courses: Courses) -> dict[str, Any]:
    """Those keys of a scenario file's `[equipment]` that the log can support."""
    equipment = log.scenario.equipment
    speeds = _driving(log, courses, courses.likely(equipment))
    yard = _yard(log, courses, courses.likely(equipment := _with(equipment, speeds)))
    equipment = _with(equipment, yard)
    return _quay(log, courses, courses.likely(equipment), equipment.gantry) | yard | speeds

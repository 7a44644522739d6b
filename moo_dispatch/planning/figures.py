"""A plan's figures, as plain records. Its words, files and JSON are all made from these."""

from typing import Any

import numpy as np
import pandas as pd

from moo_dispatch.arrays import Array
from moo_dispatch.planning.differences import Gain, costs, usage
from moo_dispatch.planning.fleets import FleetPlan, Option
from moo_dispatch.planning.gang_sizes import gang_sizes
from moo_dispatch.planning.levers import bottlenecks
from moo_dispatch.planning.trials import Trial, likely
from moo_dispatch.reading.day_files import Prices
from moo_dispatch.reading.written_times import clock_time
from moo_dispatch.simulator.trace import log_table

Record = dict[str, Any]


def when(plan: FleetPlan, minutes: float) -> str:
    start_s = plan.brief.start_s
    return f"{minutes:.0f} min" if start_s is None else clock_time(start_s + 60 * minutes)


def _finite(minutes: float) -> float | None:
    return float(minutes) if np.isfinite(minutes) else None


def typical_day(plan: FleetPlan, option: Option) -> pd.DataFrame:
    """Each task's truck and times, in the episode whose turnaround is the median."""
    turnaround = option.trial.turnaround_min
    episode = int(np.abs(turnaround - np.median(turnaround)).argmin())
    fleet = plan.shifts.staff(plan.days.scenario, option.roster)
    return log_table(*plan.days.logged(option.way, fleet, episode), fleet.map.layout, fleet.work)


def amounts(plan: FleetPlan, trial: Trial, hours: float, prices: Prices | None) -> dict[str, Array]:
    """For each episode: what it uses and, with prices, what that costs."""
    used = usage(trial, hours, plan.goals, prices or Prices())
    priced = {f"cost_{name}": each for name, each in costs(used, prices).items()} if prices else {}
    return {"turnaround_min": trial.turnaround_min, "empty_km": trial.empty_km} | used | priced


def summary(plan: FleetPlan, option: Option) -> Record:
    trial, finish_min = option.trial, option.trial.cleared_min.max(axis=1)
    means = amounts(plan, trial, option.truck_hours, plan.brief.prices) | {
        "moves_per_crane_hour": trial.moves_per_crane_hour,
        "idle_min_per_qc": trial.idle_min_per_qc,
    }
    return {
        "trucks": max(option.roster),
        "policy": option.way.name,
        "preference": option.way.preference,
        "trucks_by_shift": list(option.roster),
        "episodes": len(finish_min),
        "in_time_share": plan.goals.met_share(trial),
        "finish_median_min": float(np.median(finish_min)),
        "finish_p90_min": float(likely(finish_min)),
        **{name: float(values.mean()) for name, values in means.items()},
    }


def vessels(plan: FleetPlan, trial: Trial) -> list[Record]:
    goals, middle, late = plan.goals, np.median(trial.finish_min, axis=0), likely(trial.finish_min)
    in_time = (goals.past_due_min(trial) <= 0).mean(axis=0)
    return [
        {
            "name": name,
            "arrival_min": float(goals.planned_min[at]),
            "deadline_min": _finite(goals.due_min[at]),
            "can_be_met": not goals.missed[at],
            "planned_for_min": float(goals.aim_min[at]),
            "finish_median_min": float(middle[at]),
            "finish_p90_min": float(late[at]),
            "in_time_share": float(in_time[at]) if np.isfinite(goals.due_min[at]) else None,
        }
        for at, name in enumerate(plan.days.scenario.call_names)
    ]


def shifts(plan: FleetPlan) -> list[Record]:
    edges = plan.shifts.edges_min
    return [
        {
            "start": when(plan, edges[at]),
            "end": when(plan, edges[at + 1]),
            "start_min": edges[at],
            "trucks": trucks,
            "trucks_under_gangs": plan.gangs and plan.gangs.roster[at],
        }
        for at, trucks in enumerate(plan.chosen.roster)
        if any(plan.chosen.roster[at:]) or (plan.gangs and any(plan.gangs.roster[at:]))
    ]


def _gangs(plan: FleetPlan, gangs: Option) -> Record:
    starts_s = [60 * edge for edge in plan.shifts.edges_min[:-1]]
    ours, theirs = (
        amounts(plan, each.trial, each.truck_hours, plan.brief.prices)
        for each in (plan.chosen, gangs)
    )
    return summary(plan, gangs) | {
        "vessels": vessels(plan, gangs.trial),
        "sizes": gang_sizes(typical_day(plan, gangs), starts_s),
        "savings": {name: Gain.of(theirs[name], ours[name])._asdict() for name in ours},
    }


def _what_ifs(plan: FleetPlan) -> list[Record]:
    records = []
    for other, same, needs in plan.what_ifs:
        gain = Gain.of(plan.chosen.trial.turnaround_min, same.turnaround_min)
        record: Record = {
            "name": other.scenario.name,
            "in_time_share_with_these_trucks": plan.goals.met_share(same),
            "turnaround_saved_min_with_these_trucks": gain._asdict(),
            "needs": None,
        }
        if needs:
            means = amounts(plan, needs.trial, needs.truck_hours, other.prices)
            record["needs"] = {"trucks_by_shift": list(needs.roster)}
            record["needs"] |= {name: float(values.mean()) for name, values in means.items()}
        records.append(record)
    return records


def as_record(plan: FleetPlan) -> Record:
    scenario, document = plan.days.scenario, plan.brief.document
    return {
        "recommended_trucks": plan.recommended_trucks,
        "truck_hours": plan.chosen.truck_hours,
        "saved_truck_hours": plan.saved_truck_hours,
        "finish_within_min": plan.request.finish_within_min,
        "scenario": scenario.name,
        "layout": scenario.layout_origin,
        "assumed": document.assumed if document else [],
        "tasks": scenario.tasks,
        "cranes": scenario.working_cranes,
        "plan": summary(plan, plan.chosen),
        "shifts": shifts(plan),
        "vessels": vessels(plan, plan.chosen.trial),
        "gangs": plan.gangs and _gangs(plan, plan.gangs),
        "bottleneck": bottlenecks(plan.effects),
        "tried": [
            {"kind": e.kind, "change": e.change, "turnaround_saved_min": e.gain_min._asdict()}
            for e in plan.effects
        ],
        "what_ifs": _what_ifs(plan),
        "sweep": [summary(plan, option) for option in (*plan.sweep, *plan.fleets)],
    }

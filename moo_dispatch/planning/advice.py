"""A fleet plan in words, as JSON, and as files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.planning.fleets import NEAR_ENOUGH, FleetPlan
from moo_dispatch.planning.trials import TODAY, Dispatching, logs
from moo_dispatch.reporting.style import COLOURS, save_figure
from moo_dispatch.reporting.tables import write_spreadsheet
from moo_dispatch.simulator.trace import log_table

TABLES = ("schedule.csv", "sweep.csv", "vessels.csv")
_MEASURES = {
    "finish_median_min": "Finish, median (min)",
    "finish_p90_min": "Finish, 90% (min)",
    "moves_per_crane_hour": "Moves per crane-hour",
    "idle_min_per_qc": "Idle (min/QC)",
    "empty_km": "Empty (km)",
}


def _label(way: Dispatching) -> str:
    return way.name if way.preference is None else f"{way.name} at {way.preference:g}"


def as_record(plan: FleetPlan) -> dict[str, Any]:
    kind, name, share = plan.bottleneck
    saved, interval = plan.one_more_truck_saves_min
    return {
        "recommended_trucks": plan.recommended_trucks,
        "finish_within_min": plan.deadline_min,
        "finish_within_given": plan.deadline_given,
        "scenario": plan.scenario.name,
        "layout": plan.scenario.layout_origin,
        "tasks": plan.scenario.tasks,
        "cranes": plan.scenario.working_cranes,
        "episodes": len(plan.chosen.episodes),
        "plan": plan.chosen.row() | {"vessels": plan.chosen.vessel_rows()},
        "dedicated": plan.today.row() | {"vessels": plan.today.vessel_rows()},
        "dedicated_needs_trucks": plan.today_trucks,
        "bottleneck": {"kind": kind, "name": name, "share": share},
        "one_more_truck_saves_min": saved,
        "one_more_truck_saves_min_ci95": interval,
        "sweep": [trial.row() for trial in plan.sweep],
    }


def _verdict(plan: FleetPlan) -> list[str]:
    chosen, most = plan.chosen, max(trial.trucks for trial in plan.sweep)
    goal = f"within {plan.deadline_min:.0f} min nine times in ten"
    if not plan.deadline_given:
        goal += f" ({NEAR_ENOUGH - 1:.0%} over the earliest that any fleet reaches)"
    lines = [
        f"Recommended: {chosen.trucks} trucks, dispatched by {_label(chosen.way)}, finish {goal}."
        if plan.recommended_trucks
        else f"No fleet of up to {most} trucks finishes {goal}. The nearest is {chosen.trucks} "
        f"trucks, dispatched by {_label(chosen.way)}, at {chosen.likely_finish_min:.0f} min."
    ]
    if plan.recommended_trucks:
        needs = (
            f"needs {plan.today_trucks} trucks"
            if plan.today_trucks
            else f"can't, with up to {most}"
        )
        lines.append(f"Dedicated dispatching {needs}.")
    kind, name, share = plan.bottleneck
    saved, interval = plan.one_more_truck_saves_min
    return [
        *lines,
        f"The bottleneck is {kind} {name}, which works for {share:.0%} of the time."
        if name
        else f"The bottleneck is the fleet: more trucks could finish up to {share:.0%} sooner.",
        f"One more truck saves {saved:z.1f} ± {interval:.1f} min.",
    ]


def as_text(plan: FleetPlan) -> str:
    def shown(rows: list[dict[str, Any]], headings: dict[str, str]) -> str:
        table = pd.DataFrame(rows)[list(headings)].rename(columns=headings)
        return table.to_string(index=False, float_format="{:.1f}".format)

    pair = [plan.chosen, plan.today][plan.chosen.way.name == TODAY :]
    compared = [trial.row() | {"policy": _label(trial.way)} for trial in pair]
    vessels = [row | {"policy": _label(t.way)} for t in pair for row in t.vessel_rows()]
    swept = []
    for trucks in dict.fromkeys(trial.trucks for trial in plan.sweep):
        today, *others = (trial for trial in plan.sweep if trial.trucks == trucks)
        best = min(others, key=lambda trial: trial.likely_finish_min)
        swept += [trial.row() | {"policy": _label(trial.way)} for trial in (best, today)]
    policy, finishes = {"policy": "Dispatching"}, dict(list(_MEASURES.items())[:2])
    parts = [
        f"{plan.scenario.tasks:,} tasks on {plan.scenario.working_cranes} cranes. "
        f"Layout: {plan.scenario.layout_origin}.",
        "\n".join(_verdict(plan)),
        f"With {plan.chosen.trucks} trucks:\n{shown(compared, policy | _MEASURES)}",
        "Each vessel's last quay move:\n"
        + shown(vessels, {"vessel": "Vessel"} | policy | finishes),
        "The quickest way at each fleet size:\n"
        + shown(swept, {"trucks": "Trucks"} | policy | _MEASURES),
    ]
    return "\n\n".join(parts)


def _draw_curves(plan: FleetPlan, axes: Sequence[Axes]) -> None:
    sweep = pd.DataFrame(trial.row() | {"label": _label(trial.way)} for trial in plan.sweep)
    for ax, (measure, heading) in zip(axes, list(_MEASURES.items())[1:], strict=True):
        for label, rows in sweep.groupby("label", sort=False):
            weight = rows["preference"].iloc[0]
            colour = {TODAY: "black", "longest-first": COLOURS[0]}.get(str(label), COLOURS[3])
            alpha = 1.0 if pd.isna(weight) else 0.25 + 0.75 * weight
            ax.plot(rows["trucks"], rows[measure], ".-", color=colour, alpha=alpha, label=label)
        if plan.recommended_trucks:
            ax.axvline(plan.recommended_trucks, color="0.5", linestyle=":", label="recommended")
        ax.set(xlabel="Trucks", ylabel=heading)
    axes[0].axhline(plan.deadline_min, color="0.5", linestyle="--", label="deadline")
    axes[0].legend(fontsize="small")


def write_plan(plan: FleetPlan, folder: Path) -> None:
    """The schedule is one simulated episode: the one whose finishing time is the median."""
    scenario, finishes = (
        plan.scenario.resized(plan.chosen.trucks),
        plan.chosen.episodes["finish_min"],
    )
    typical = int((finishes - finishes.median()).abs().argmin())
    sample = Sample(scenario, seed=plan.seed)
    instances, log, _ = next(logs(plan.chosen.way, sample, [range(typical, typical + 1)]))
    schedule = log_table(instances, log, scenario.map.layout, scenario.work)
    write_spreadsheet(schedule.sort_values("decision").round(1), folder / "schedule.csv")
    write_spreadsheet(pd.DataFrame(t.row() for t in plan.sweep).round(2), folder / "sweep.csv")
    labels = ("trucks", "policy", "preference")
    vessels = [
        {name: trial.row()[name] for name in labels} | row
        for trial in plan.sweep
        for row in trial.vessel_rows()
    ]
    write_spreadsheet(pd.DataFrame(vessels).round(2), folder / "vessels.csv")
    curves = [folder / "curves.png", folder / "curves.pdf"]
    save_figure(curves, lambda axes: _draw_curves(plan, axes), (2, 2), (4.6, 3.3))

"""The model's results beside the thesis's, on instances that played no part in the fit."""

from pathlib import Path

import pandas as pd

from moo_dispatch.experiments.evaluation import Sample, bounds, evaluate
from moo_dispatch.fidelity.targets import table_4_4_scenarios, thesis_table
from moo_dispatch.fidelity.working_day import MOST_EPISODES, day_tables
from moo_dispatch.files import write_output
from moo_dispatch.metrics.intervals import half_width
from moo_dispatch.objectives import DEFAULT_OBJECTIVES
from moo_dispatch.policies.rules import THESIS_RULES
from moo_dispatch.reporting.tables import to_markdown, write_spreadsheet
from moo_dispatch.terminal.model import CONFIGURATIONS, MODEL, MODEL_VERSION, SCENARIOS
from moo_dispatch.terminal.scenario import Scenario

BOUND_EPISODES = 32


def _idle(rule: str, scenario: Scenario, episodes: int) -> dict[str, float]:
    idle_s = evaluate(THESIS_RULES[rule], Sample(scenario, episodes)).idle_total_s
    return {"ours_s": float(idle_s.mean()), "ci95_s": half_width(idle_s)}


def _with_errors(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(error_percent=100 * (table["ours_s"] / table["thesis_s"] - 1))


def table_4_4(episodes: int) -> pd.DataFrame:
    thesis = (
        thesis_table("4.4").loc[:, :"supply-demand"].rename(columns={"supply-demand": "thesis_s"})
    )
    ours = [_idle("supply-demand", scenario, episodes) for scenario in table_4_4_scenarios(MODEL)]
    return _with_errors(thesis.join(pd.DataFrame(ours)))


def table_4_3(episodes: int) -> pd.DataFrame:
    """A row per rule and configuration. The thesis has no figures for `round-robin`."""
    thesis = thesis_table("4.3").set_index("method").reindex(list(THESIS_RULES))
    rows = [
        {"rule": rule, "scenario": name, "thesis_s": thesis.loc[rule, name]}
        | _idle(rule, SCENARIOS[name], episodes)
        for rule in THESIS_RULES
        for name in CONFIGURATIONS
    ]
    return _with_errors(pd.DataFrame(rows))


def room_left(episodes: int) -> pd.DataFrame:
    rows = []
    fleets = [SCENARIOS["pareto"].resized(trucks) for trucks in (80, 100, 120)]
    for scenario in [*fleets, *(SCENARIOS[name] for name in CONFIGURATIONS)]:
        sample = Sample(scenario, min(episodes, BOUND_EPISODES))
        idle, empty = DEFAULT_OBJECTIVES.means(evaluate(THESIS_RULES["supply-demand"], sample))
        least_idle, least_empty = DEFAULT_OBJECTIVES.means(bounds(sample))
        rows.append((scenario.name, scenario.trucks, idle, least_idle, empty, least_empty))
    names = [
        "scenario",
        "trucks",
        "idle_min_per_qc",
        "idle_bound",
        "empty_m_per_task",
        "empty_bound",
    ]
    return pd.DataFrame(rows, columns=names)


def _side_by_side(rules: pd.DataFrame) -> pd.DataFrame:
    means = rules.groupby("rule", sort=False)[["ours_s", "thesis_s"]].mean().reset_index()
    rows = pd.concat([rules, means.assign(scenario="mean")])
    pairs = zip(rows["ours_s"], rows["thesis_s"], strict=True)
    rows["text"] = [f"{ours:.0f} ({thesis:.0f})".removesuffix(" (nan)") for ours, thesis in pairs]
    return (
        rows.pivot(index="rule", columns="scenario", values="text")
        .loc[list(THESIS_RULES)]
        .reset_index()
    )


def _rank_correlation(table: pd.DataFrame) -> float:
    return float(table["ours_s"].corr(table["thesis_s"], method="spearman"))


def _errors(table: pd.DataFrame) -> str:
    errors = table["error_percent"].abs()
    return f"Median error {errors.median():.1f}%, largest {errors.max():.1f}%."


def write_report(episodes: int, folder: Path) -> str:
    fitted, rules, room = table_4_4(episodes), table_4_3(episodes), room_left(episodes)
    for name, table in (("table_4_4", fitted), ("table_4_3", rules), ("bounds", room)):
        write_spreadsheet(table.round(2), folder / f"{name}.csv")
    rates, stays = day_tables(episodes)
    shared = rules.dropna(subset="thesis_s")
    by_rule = shared.groupby("rule")[["ours_s", "thesis_s"]].mean()
    within = ", ".join(f"{_rank_correlation(rows):.2f}" for _, rows in shared.groupby("scenario"))
    report = f"""# Model version {MODEL_VERSION} beside the thesis

Written by `moo-dispatch check-model`, from {episodes} test instances per scenario.

## Table 4.4: idle seconds under `supply-demand`

{to_markdown(fitted.round(1))}
{_errors(fitted)}

## Table 4.3: idle seconds under each rule, ours (the thesis's)

{to_markdown(_side_by_side(rules))}
{_errors(shared)} Spearman's rank correlation: {_rank_correlation(shared):.2f} over all
{len(shared)} cells, {_rank_correlation(by_rule):.2f} over the rules' means, and {within} within
each configuration.

## Lower bounds beside `supply-demand`, on the first {min(episodes, BOUND_EPISODES)} instances

{to_markdown(room.round(1))}
## The `day` problems under `gangs`, on the first {min(episodes, MOST_EPISODES)} instances

Gross rates count a crane's hours from when work on a call can start to its last move there.

{to_markdown(rates.round(1))}
Hours at berth run from berthing to the last move. Busan's also include waiting to sail.

{to_markdown(stays.round(1))}"""
    write_output(folder / "report.md", report)
    return report

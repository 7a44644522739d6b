"""A study's tables of fronts. Each gives the cells as text, and what its caption must add."""

import numpy as np
import pandas as pd

from moo_dispatch.analysis.follow_ups import gather
from moo_dispatch.analysis.lookahead import lookahead_table
from moo_dispatch.analysis.transfer import transfer_table
from moo_dispatch.metrics.fronts import Box, nondominated, on_front
from moo_dispatch.metrics.indicators import hypervolume, sparsity
from moo_dispatch.reporting.tables import MARK_NOTE, marked_gaps, with_interval
from moo_dispatch.studies.files import Output, Row
from moo_dispatch.studies.measuring import of_lookahead, of_transfer
from moo_dispatch.studies.plan import Front, Plan

Captioned = tuple[pd.DataFrame, str]


def thesis_cell(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def thesis_cells(row: Row, trucks: int) -> dict[str, str]:
    values = {
        heading: value.get(trucks, "-") if isinstance(value, dict) else value
        for heading, value in row.thesis.items()
    }
    return {f"Thesis's {heading}": thesis_cell(value) for heading, value in values.items()}


def _volumes(fronts: list[Front]) -> list[float]:
    return [hypervolume(front.run.box.normalise(front.points)) for front in fronts]


def indicators(plan: Plan, output: Output) -> Captioned:
    """Like the thesis's Table 5.1, with a block of rows for each fleet."""
    everything, cells = [list(plan.fronts(row)) for row in output.rows], []
    for trucks in sorted({front.run.trucks for fronts in everything for front in fronts}):
        rows = [[front for front in fronts if front.run.trucks == trucks] for fronts in everything]
        rows = [fronts for fronts in rows if fronts]
        min_max = Box.min_max([front.points for fronts in rows for front in fronts])
        gaps = marked_gaps([_volumes(fronts) for fronts in rows])
        for fronts, gap in zip(rows, gaps, strict=True):
            scaled, first = [min_max.normalise(front.points) for front in fronts], fronts[0]
            cells.append(
                {
                    "Method": first.label,
                    "Trucks": str(trucks),
                    "Features": first.run.job["features"],
                    "Seeds": str(len(fronts)),
                    "HV": with_interval(_volumes(fronts), ".3f"),
                    "Gap (%)": gap,
                    "HV min-max": f"{np.mean(list(map(hypervolume, scaled))):.3f}",
                    "Sparsity x1e4": f"{1e4 * np.mean(list(map(sparsity, scaled))):.1f}",
                    "Points": f"{np.mean([len(nondominated(points)) for points in scaled]):.3g}",
                    "Episodes": f"{np.mean([front.episodes for front in fronts]):,.0f}",
                    "Seconds": f"{np.mean([front.seconds for front in fronts]):.0f}",
                }
                | thesis_cells(first.row, trucks)
            )
    caption = (
        f"On {first.run.objectives.shape[1]} test instances. HV and its gap are in the fixed box; "
        "HV min-max and sparsity are scaled over all the fronts of one fleet in this table."
    )
    if any(row["Seeds"] != "1" for row in cells):
        caption += f" {MARK_NOTE}"
        if any(row["Seeds"] == "1" for row in cells):
            caption += " A row with one seed can't be tested, nor others against it."
    return pd.DataFrame(cells).fillna("-").replace("nan", "-"), caption


def points(plan: Plan, output: Output) -> Captioned:
    """Like Table 5.2: both objectives at each preference, for each row's first fleet and seed."""
    parts, costs = [], []
    for row in output.rows:
        front = next(plan.fronts(row))
        prefix = f"{front.label}: " if len(output.rows) > 1 else ""
        keys = (
            pd.Index(range(len(front.points), 0, -1), name="Policy")
            if None in front.preferences
            else pd.Index(front.preferences, name="Idle weight")
        )
        part = pd.DataFrame(
            {
                f"{prefix}Idle time (min/QC)": [f"{idle:.2f}" for idle, _ in front.points],
                f"{prefix}Empty distance (m/task)": [f"{empty:.1f}" for _, empty in front.points],
            },
            keys,
        )
        part = part[on_front(front.points)] if output.non_dominated else part
        parts.append(part[~part.index.duplicated()])
        costs.append(
            f"{front.label}: {front.episodes:,} episodes of training, {front.run.trucks} trucks, "
            f"{front.run.job['features']} features, seed {front.run.seed}."
        )
    table = pd.concat(parts, axis=1).sort_index(ascending=False).fillna("-")
    table = table.rename(index="{:g}".format).reset_index(names=parts[0].index.name)
    return table, f"Means over {front.run.objectives.shape[1]} test instances. {' '.join(costs)}"


def lookahead(plan: Plan, output: Output) -> Captioned:
    measured, first = (
        gather(of_lookahead(plan, output), plan.store),
        next(plan.fronts(output.rows[0])),
    )
    futures = plan.study.scope(first.row.run, plan.profile).futures
    caption = (
        f"Fronts of five policies at {first.run.trucks} trucks, seed {first.run.seed}, with up to "
        f"{futures} futures, on {measured['instance'].nunique()} paired test instances. The "
        "gain's 95% interval comes from resampling them."
    )
    return lookahead_table(measured, first.run.box), caption


def transfer(plan: Plan, output: Output) -> Captioned:
    (follow_up,), first = of_transfer(plan, output), next(plan.fronts(output.rows[0]))
    caption = (
        f"Gains on {follow_up.arguments[0]} paired test instances, with 95% intervals, after "
        f"{first.episodes:,} episodes of training. Each idle weight was chosen on validation "
        "instances. Better on both means that neither interval reaches zero."
    )
    return transfer_table(gather([follow_up], plan.store)), caption

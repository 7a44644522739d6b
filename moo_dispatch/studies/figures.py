"""A study's figures. Each function draws one into the given files, and gives its caption."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from moo_dispatch.reporting.frames import curves_frame
from moo_dispatch.reporting.front_plots import plot_anytime, plot_fronts
from moo_dispatch.reporting.idle_plots import plot_against
from moo_dispatch.reporting.style import save_journal_figure, solver_looks
from moo_dispatch.studies.files import Output
from moo_dispatch.studies.measuring import idle_of
from moo_dispatch.studies.plan import Plan

_SIZES = ("cranes", "trucks", "tasks")


def _fronts_at(plan: Plan, output: Output, share: float) -> pd.DataFrame:
    """A row that was read at `share` of its training shows that reading, and others their end."""
    rows = [
        row.model_copy(update={"at": share}) if share in plan.study.runs[row.run].read_at else row
        for row in output.rows
    ]
    return pd.DataFrame(
        {
            "label": front.label,
            "solver": front.run.solver,
            "trucks": front.run.trucks,
            "seed": front.run.seed,
            "idle_min_per_qc": idle,
            "empty_m_per_task": empty,
        }
        for row in rows
        for front in plan.fronts(row)
        for idle, empty in front.points
    )


def fronts(plan: Plan, output: Output, paths: Sequence[Path]) -> str:
    """Like the thesis's Figure 5.5: a row of panels per fleet, and a column per reading."""
    frames = {share: _fronts_at(plan, output, share) for share in output.columns}
    last = frames[output.columns[-1]]
    fleets, looks = sorted(last["trucks"].unique()), solver_looks(last)

    def draw(axes: Sequence[Axes]) -> None:
        for number, (trucks, share) in enumerate(product(fleets, frames)):
            frame, ax = frames[share], axes[number]
            if number % len(frames):
                ax.sharex(axes[number - 1])
                ax.sharey(axes[number - 1])
            plot_fronts(frame[frame["trucks"] == trucks], ax, looks)
            if len(frames) > 1:
                ax.set_title(f"{trucks} trucks, {share:.0%} of training")

    save_journal_figure(paths, draw, (len(fleets), len(frames)))
    caption = "Lines join non-dominated policies; dominated ones are faint."
    if last["seed"].nunique() > 1:
        caption += " Lines are the first seed's, and bands reach from the best seed to the worst."
    return caption


def anytime(plan: Plan, output: Output, paths: Sequence[Path]) -> str:
    """Like Figure 5.8: a row of panels per fleet, and a column per cost."""
    found = [front for row in output.rows for front in plan.fronts(row)]
    parts = []
    for front in found:
        curve = curves_frame([front.run])
        if curve.empty:  # `quick` keeps no curves, so only the end is known
            end = {"episodes": front.episodes, "seconds": front.seconds, "stage": 0}
            labels = {"solver": front.run.solver, "trucks": front.run.trucks}
            curve = pd.DataFrame([labels | end | {"hypervolume": front.run.hypervolume}])
        parts.append(curve.assign(label=front.label))
    curves = pd.concat(parts)
    fleets, looks = sorted(curves["trucks"].unique()), solver_looks(curves)

    def draw(axes: Sequence[Axes]) -> None:
        for (trucks, cost), ax in zip(product(fleets, output.costs), axes, strict=True):
            plot_anytime(curves[curves["trucks"] == trucks], cost, ax, looks)

    save_journal_figure(paths, draw, (len(fleets), len(output.costs)))
    sizes = found[0].run.job["sizes"]
    instances = sizes["curve_episodes"] or sizes["test_episodes"]
    return f"Means over training seeds, on the first {instances} test instances."


def idle_against(plan: Plan, output: Output, paths: Sequence[Path]) -> str:
    """Like Figure 4.3, against whichever of cranes, trucks and tasks the cases vary."""
    points = pd.DataFrame(
        {"label": row.name, "idle_total_s": np.mean(measured["idle_s"])}
        | measured
        | {size: getattr(case.build(), size) for size in _SIZES}
        for row in output.rows
        for case in plan.cases(output)
        for seed in idle_of(plan, row, case)
        for measured in seed.rows(plan.store)
    )
    size = max(_SIZES, key=lambda size: points[size].nunique())

    def draw(axes: Sequence[Axes]) -> None:
        for measure, ax in zip(("idle_total_s", "crane_makespan_min"), axes, strict=True):
            plot_against(points, size, measure, ax)

    save_journal_figure(paths, draw, (1, 2))
    caption = (
        f"Means over {len(points['idle_s'][0])} test instances. A crane's makespan runs from the "
        "start to the end of its last move."
    )
    if points["seed"].nunique() > 1:
        caption += " Bands reach from the best training seed to the worst."
    return caption

"""Plots that compare solvers: fronts (Figure 5.5), and curves (Figures 4.3, 5.8 and 6.6)."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import moocore
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, LogLocator

from moo_dispatch.arrays import Array
from moo_dispatch.metrics.fronts import nondominated, on_front
from moo_dispatch.objectives import OBJECTIVES
from moo_dispatch.reporting.style import Looks, Panels, labels_of, plot_text, solver_looks

_HEADINGS = {objective.column: objective.heading for objective in OBJECTIVES.values()}
_BAND: dict[str, Any] = {"alpha": 0.15, "linewidth": 0}  # from the best seed to the worst
# A point is left off the plot if it is this many times the best fronts' span from their corner.
FAR_SPANS, LEAST_SPAN, VIEW_MARGIN = 3, 0.1, 0.05
_AXES = {
    "episodes": "Simulated episodes",
    "seconds": "Training time (core-seconds)",
    "hypervolume": "Hypervolume (fixed box)",
    "idle_total_s": "Total idle time (s)",
    "crane_makespan_min": "Mean quay crane makespan (min)",
    "cranes": "Quay cranes",
    "trucks": "Trucks",
    "tasks": "Tasks",
}


def attainment_band(runs: pd.DataFrame, pair: Sequence[str]) -> pd.DataFrame:
    """By the first objective: the least of the second that some seed attains, and that all do."""
    runs = runs.sort_values("seed", kind="stable")
    surfaces = moocore.eaf(runs[list(pair)].to_numpy(), runs["seed"].to_numpy())
    steps = pd.DataFrame(surfaces).pivot(index=0, columns=2, values=1).ffill()
    best, worst = steps.iloc[:, 0], steps.iloc[:, -1]
    # Where some seed has no policy at all, the band ends level with the highest point.
    return pd.DataFrame({"best": best, "worst": worst.fillna(np.max(surfaces[:, 1]))})


def _objectives(fronts: pd.DataFrame) -> list[str]:
    return [column for column in fronts.columns if column in _HEADINGS]


def _plot_values(fronts: pd.DataFrame, column: str, ax: Axes, looks: Looks) -> None:
    """With one objective, a line per solver and a mark per seed."""
    solvers = list(fronts.groupby(labels_of(fronts), sort=False))
    for line, (label, runs) in enumerate(solvers):
        look: dict[str, Any] = looks[str(label)] | {"linestyle": "none"}
        ax.plot(runs[column], [-line] * len(runs), **look)
    ax.set_yticks(-np.arange(len(solvers)), [plot_text(label) for label, _ in solvers])
    ax.set(xlabel=_HEADINGS[column])


def keep_in_view(ax: Axes, least: Array, most: Array) -> None:
    """Stop the axes at `most`. A line with no point in view gets an arrow on their edge."""
    shown = np.vstack([np.asarray(line.get_xydata()) for line in ax.lines])
    shown = shown[(shown <= most).all(axis=1)]
    low, high = np.minimum(shown.min(axis=0), least), shown.max(axis=0)
    low, high = low - VIEW_MARGIN * (high - low), high + VIEW_MARGIN * (high - low)
    for line in list(ax.lines):
        points = np.asarray(line.get_xydata())
        if not str(line.get_label()).startswith("_") and not (points <= high).all(axis=1).any():
            beyond = (points - high) / (high - low)
            nearest = beyond.max(axis=1).argmin()
            arrow = ">^"[beyond[nearest].argmax()]
            ax.plot(
                *np.minimum(points[nearest], high), arrow, color=line.get_color(), clip_on=False
            )
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))


def plot_fronts(
    fronts: pd.DataFrame, ax: Axes, looks: Looks | None = None, pair: Sequence[str] = ()
) -> None:
    """One fleet's fronts, in a `pair` of objectives' columns: the first two by default.

    A line joins the first seed's policies that are non-dominated in that pair. Those dominated in
    all the objectives are faint. With several seeds, a band reaches from the best to the worst.
    """
    looks, columns = looks or solver_looks(fronts), _objectives(fronts)
    pair = list(pair or columns[:2])
    ax.set(title=f"{fronts['trucks'].iloc[0]} trucks")
    if len(pair) == 1:
        _plot_values(fronts, pair[0], ax, looks)
        return
    for label, runs in fronts.groupby(labels_of(fronts), sort=False):
        look, first = looks[str(label)], runs[runs["seed"] == runs["seed"].min()]
        joined, size = on_front(first[pair]), 4 if len(first) < 30 else 2
        line = first[joined][pair].sort_values(pair).to_numpy().T
        ax.plot(*line, label=plot_text(label), markersize=size, linewidth=1, **look)
        best = on_front(first[columns])
        for kept, alpha in ((best & ~joined, 1.0), (~best, 0.3)):
            apart: dict[str, Any] = look | {"linestyle": "none", "alpha": alpha}
            marks = Line2D(*first[kept][pair].to_numpy().T, markersize=size - 1, **apart)
            # Three objectives scatter far, and the dominated would squeeze the rest into a corner.
            (ax.add_artist if alpha < 1 and columns[2:] else ax.add_line)(marks)
        if runs["seed"].nunique() > 1:
            band = attainment_band(runs, pair)
            shade = _BAND | {"color": look["color"]}
            ax.fill_between(band.index, band["best"], band["worst"], step="post", **shade)
    joint = nondominated(fronts[pair])
    least = joint.min(axis=0)
    most = least + FAR_SPANS * np.maximum(np.ptp(joint, axis=0), LEAST_SPAN * least)
    if any((line.get_xydata() > most).any() for line in ax.lines):
        keep_in_view(ax, least, most)
    ax.set(xlabel=_HEADINGS[pair[0]], ylabel=_HEADINGS[pair[1]])
    ax.legend(fontsize="small")


def front_panels(readings: Mapping[str, pd.DataFrame], looks: Looks) -> Panels:
    """A row per fleet, and a column per pair of objectives and titled reading."""
    last = list(readings.values())[-1]
    columns = _objectives(last)
    pairs = list(combinations(columns, min(2, len(columns))))

    def panel(trucks: int, pair: Sequence[str], title: str, ax: Axes) -> None:
        if title != next(iter(readings)):
            left = ax.figure.axes[ax.figure.axes.index(ax) - 1]
            ax.sharex(left)
            ax.sharey(left)
        fronts = readings[title]
        plot_fronts(fronts[fronts["trucks"] == trucks], ax, looks, pair)
        ax.set_title(f"{trucks} trucks{title}")

    return [
        [partial(panel, trucks, pair, title) for pair in pairs for title in readings]
        for trucks in sorted(last["trucks"].unique())
    ]


def anytime_panels(curves: pd.DataFrame, costs: Sequence[str], looks: Looks) -> Panels:
    """A row per fleet, and a column per cost."""
    return [
        [partial(plot_anytime, fleet, cost, looks=looks) for cost in costs]
        for _, fleet in curves.groupby("trucks")
    ]


def _plot_curves(
    curves: pd.DataFrame, x: str, y: str, by: str, ax: Axes, looks: Looks, bands: bool = True
) -> None:
    """Means over the seeds at each value of `by`. What needs no training is a level line."""
    for label, runs in curves.groupby(labels_of(curves), sort=False):
        look, name = looks[str(label)], plot_text(label)
        if "episodes" in runs and runs["episodes"].max() == 0:
            ax.axhline(runs[y].mean(), linestyle="--", linewidth=1, color=look["color"], label=name)
            continue
        at, seeds = runs.groupby(by)[x].mean(), runs.groupby(by)[y]
        ax.plot(at, seeds.mean(), label=name, markersize=4, linewidth=1, **look)
        if bands:
            ax.fill_between(at, seeds.min(), seeds.max(), color=look["color"], **_BAND)
    ax.set(xlabel=_AXES[x], ylabel=_AXES[y])


def plot_anytime(curves: pd.DataFrame, cost: str, ax: Axes, looks: Looks | None = None) -> None:
    """Hypervolume against `cost`, "episodes" or "seconds", as a mean over training seeds."""
    looks = looks or solver_looks(curves)
    _plot_curves(curves, cost, "hypervolume", "stage", ax, looks, bands=False)
    if cost == "episodes":
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
        ax.tick_params(axis="x", which="minor", labelbottom=False)
    ax.set(title=f"{curves['trucks'].iloc[0]} trucks")
    ax.legend(fontsize="small")


def plot_learning(curves: pd.DataFrame, ax: Axes) -> None:
    _plot_curves(curves, "episodes", "idle_total_s", "share", ax, solver_looks(curves))
    ax.set(xscale="log", yscale="log")
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 2.5, 3, 4, 6)))
    ax.tick_params(which="minor", labelleft=False, labelbottom=False)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(EngFormatter(sep=""))


def plot_against(points: pd.DataFrame, size: str, measure: str, ax: Axes) -> None:
    _plot_curves(points, size, measure, size, ax, solver_looks(points))
    ax.set(xticks=points[size].unique())

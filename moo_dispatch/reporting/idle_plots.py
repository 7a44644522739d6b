"""Plots of idle time alone: during training (Figure 6.6) and by terminal size (Figure 4.3)."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, LogLocator

from moo_dispatch.reporting.style import plot_text, solver_looks

LABELS = {
    "idle_total_s": "Total idle time (s)",
    "crane_makespan_min": "Mean quay crane makespan (min)",
    "cranes": "Quay cranes",
    "trucks": "Trucks",
    "tasks": "Tasks",
}


def _mean_and_band(ax: Axes, x: Any, seeds: Any, label: str, look: dict[str, Any]) -> None:
    """`seeds` holds a group of values for each x."""
    ax.plot(x, seeds.mean(), label=plot_text(label), markersize=4, linewidth=1, **look)
    ax.fill_between(x, seeds.min(), seeds.max(), color=look["color"], alpha=0.15, linewidth=0)


def plot_learning(curves: pd.DataFrame, ax: Axes) -> None:
    """What needs no training is a level line."""
    for label, look in solver_looks(curves).items():
        runs = curves[curves["label"] == label]
        idle_s, episodes = (runs.groupby("share")[name] for name in ("idle_total_s", "episodes"))
        if runs["episodes"].max() == 0:
            level = runs["idle_total_s"].mean()
            ax.axhline(
                level, linestyle="--", linewidth=1, color=look["color"], label=plot_text(label)
            )
            continue
        _mean_and_band(ax, episodes.mean(), idle_s, label, look)
    ax.set(xscale="log", yscale="log", xlabel="Simulated episodes", ylabel=LABELS["idle_total_s"])
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 2.5, 3, 4, 6)))
    ax.tick_params(which="minor", labelleft=False, labelbottom=False)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(EngFormatter(sep=""))


def plot_against(points: pd.DataFrame, size: str, measure: str, ax: Axes) -> None:
    for label, look in solver_looks(points).items():
        seeds = points[points["label"] == label].groupby(size)[measure]
        _mean_and_band(ax, seeds.mean().index, seeds, label, look)
    ax.set(xlabel=LABELS[size], ylabel=LABELS[measure], xticks=points[size].unique())

"""Plots of idle time alone: during training (Figure 6.6) and by terminal size (Figure 4.3)."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, LogLocator

from moo_dispatch.reporting.style import solver_looks

LABELS = {
    "idle_total_s": "Total idle time (s)",
    "crane_makespan_min": "Mean quay crane makespan (min)",
    "cranes": "Quay cranes",
    "trucks": "Trucks",
    "tasks": "Tasks",
}


def plot_learning(curves: pd.DataFrame, ax: Axes) -> None:
    """What needs no training is a level line."""
    for label, look in solver_looks(curves).items():
        runs = curves[curves["label"] == label]
        idle_s, episodes = (runs.groupby("share")[name] for name in ("idle_total_s", "episodes"))
        if runs["episodes"].max() == 0:
            level = runs["idle_total_s"].mean()
            ax.axhline(level, linestyle="--", linewidth=1, color=look["color"], label=label)
            continue
        ax.plot(episodes.mean(), idle_s.mean(), label=label, markersize=4, linewidth=1, **look)
        shade = {"color": look["color"], "alpha": 0.15, "linewidth": 0}
        ax.fill_between(episodes.mean(), idle_s.min(), idle_s.max(), **shade)
    ax.set(xscale="log", yscale="log", xlabel="Simulated episodes", ylabel=LABELS["idle_total_s"])
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 2.5, 3, 4, 6)))
    ax.tick_params(which="minor", labelleft=False, labelbottom=False)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(EngFormatter(sep=""))


def plot_against(points: pd.DataFrame, size: str, measure: str, ax: Axes) -> None:
    for label, look in solver_looks(points).items():
        line = points[points["label"] == label].sort_values(size)
        ax.plot(line[size], line[measure], label=label, markersize=4, linewidth=1, **look)
    ax.set(xlabel=LABELS[size], ylabel=LABELS[measure], xticks=points[size].unique())

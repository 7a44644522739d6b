"""Plots that compare solvers: fronts (Figure 5.5) and anytime curves (Figure 5.8)."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from moo_dispatch.metrics.fronts import on_front
from moo_dispatch.reporting.style import EMPTY_LABEL, IDLE_LABEL, solver_look

_COST_LABELS = {"episodes": "Simulated episodes", "seconds": "Training time (core-seconds)"}


def plot_fronts(fronts: pd.DataFrame, ax: Axes) -> None:
    """Lines join each run's non-dominated policies; the others are drawn faintly."""
    idle, empty = "idle_min_per_qc", "empty_m_per_task"
    for solver, runs in fronts.groupby("solver", sort=False):
        look = solver_look(str(solver))
        for index, (_, run) in enumerate(runs.groupby("seed")):
            best = on_front(run[[idle, empty]])
            label = None if index else solver
            sns.lineplot(run[best], x=idle, y=empty, label=label, markersize=5, ax=ax, **look)
            ax.scatter(run[idle][~best], run[empty][~best], s=14, alpha=0.35, linewidths=0, **look)
    ax.set(xlabel=IDLE_LABEL, ylabel=EMPTY_LABEL, title=f"{fronts['trucks'].iloc[0]} trucks")
    ax.legend(fontsize="small")


def plot_anytime(curves: pd.DataFrame, cost: str, ax: Axes) -> None:
    """Hypervolume against `cost`, "episodes" or "seconds", as a mean over training seeds."""
    for solver, runs in curves.groupby("solver", sort=False):
        means, look = runs.groupby("stage")[[cost, "hypervolume"]].mean(), solver_look(str(solver))
        if runs["episodes"].max() == 0:
            ax.axhline(
                means["hypervolume"].mean(), linestyle="--", color=look["color"], label=solver
            )
        else:
            sns.lineplot(means, x=cost, y="hypervolume", label=solver, markersize=5, ax=ax, **look)
    ax.set(xlabel=_COST_LABELS[cost], ylabel="Hypervolume (fixed box)")
    ax.set(
        xscale="log" if cost == "episodes" else "linear", title=f"{curves['trucks'].iloc[0]} trucks"
    )
    ax.legend(fontsize="small")

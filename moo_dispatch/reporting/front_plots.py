"""Plots that compare solvers: fronts (Figure 5.5) and anytime curves (Figure 5.8)."""

from typing import Any

import moocore
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter

from moo_dispatch.metrics.fronts import OBJECTIVES, on_front
from moo_dispatch.reporting.style import (
    EMPTY_LABEL,
    IDLE_LABEL,
    Looks,
    labels_of,
    plot_text,
    solver_looks,
)

_COST_LABELS = {"episodes": "Simulated episodes", "seconds": "Training time (core-seconds)"}


def attainment_band(runs: pd.DataFrame) -> pd.DataFrame:
    """By idle time: the least distance that some seed attains, and that every seed does."""
    runs = runs.sort_values("seed", kind="stable")
    surfaces = moocore.eaf(runs[OBJECTIVES].to_numpy(), runs["seed"].to_numpy())
    steps = pd.DataFrame(surfaces).pivot(index=0, columns=2, values=1).ffill()
    best, worst = steps.iloc[:, 0], steps.iloc[:, -1]
    # Where some seed has no policy at all, the band ends level with the highest point.
    return pd.DataFrame({"best": best, "worst": worst.fillna(np.max(surfaces[:, 1]))})


def plot_fronts(fronts: pd.DataFrame, ax: Axes, looks: Looks | None = None) -> None:
    """One fleet's fronts. A line joins the first seed's non-dominated policies.

    Its other policies are faint. With several seeds, a band reaches from the best to the worst.
    """
    looks = looks or solver_looks(fronts)
    for label, runs in fronts.groupby(labels_of(fronts), sort=False):
        look, first = looks[str(label)], runs[runs["seed"] == runs["seed"].min()][OBJECTIVES]
        best, size = on_front(first), 4 if len(first) < 30 else 2
        line = first[best].sort_values(OBJECTIVES).to_numpy().T
        ax.plot(*line, label=plot_text(label), markersize=size, linewidth=1, **look)
        faint: dict[str, Any] = look | {"linestyle": "none", "alpha": 0.3, "markersize": size - 1}
        ax.plot(*first[~best].to_numpy().T, **faint)
        if runs["seed"].nunique() > 1:
            band = attainment_band(runs)
            shade = {"color": look["color"], "alpha": 0.15, "linewidth": 0}
            ax.fill_between(band.index, band["best"], band["worst"], step="post", **shade)
    ax.set(xlabel=IDLE_LABEL, ylabel=EMPTY_LABEL, title=f"{fronts['trucks'].iloc[0]} trucks")
    ax.legend(fontsize="small")


def plot_anytime(curves: pd.DataFrame, cost: str, ax: Axes, looks: Looks | None = None) -> None:
    """Hypervolume against `cost`, "episodes" or "seconds", as a mean over training seeds."""
    looks = looks or solver_looks(curves)
    for label, runs in curves.groupby(labels_of(curves), sort=False):
        means, look = runs.groupby("stage")[[cost, "hypervolume"]].mean(), looks[str(label)]
        if runs["episodes"].max() == 0:
            level = means["hypervolume"].mean()
            ax.axhline(
                level, linestyle="--", linewidth=1, color=look["color"], label=plot_text(label)
            )
        else:
            ax.plot(*means.to_numpy().T, label=plot_text(label), markersize=4, linewidth=1, **look)
    if cost == "episodes":
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
        ax.tick_params(axis="x", which="minor", labelbottom=False)
    title = f"{curves['trucks'].iloc[0]} trucks"
    ax.set(xlabel=_COST_LABELS[cost], ylabel="Hypervolume (fixed box)", title=title)
    ax.legend(fontsize="small")

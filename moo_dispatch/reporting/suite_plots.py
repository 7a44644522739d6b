"""The leaderboard's figures: the performance profile, and the fronts of every problem."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from moo_dispatch.experiments.best_known import best_known
from moo_dispatch.metrics.fronts import nondominated
from moo_dispatch.problems.registry import SUITE
from moo_dispatch.reporting.front_plots import keep_in_view
from moo_dispatch.reporting.ranking import Standing, profile
from moo_dispatch.reporting.style import Looks, plot_text, save_panels, solver_looks

ACROSS = 4  # panels of fronts
THIN: dict[str, Any] = {"markersize": 3.5, "linewidth": 1.0}


def names_frame(standings: Sequence[Standing]) -> pd.DataFrame:
    return pd.DataFrame({"label": each.name, "solver": each.runs[0].solver} for each in standings)


def plot_profile(standings: Sequence[Standing], looks: Looks, ax: Axes) -> None:
    for each in standings:
        style = looks[each.name] | THIN
        ax.step(*profile(each), where="post", markevery=0.25, label=plot_text(each.name), **style)
    # A solver that is far off would squeeze the others into a corner.
    least = np.median([each.lines["share"].min() for each in standings])
    ax.set_xlim(left=max(least - 0.2, 0))
    ax.set(xlabel="Share of the best-known hypervolume", ylabel="Problems with at least that share")
    ax.yaxis.set_major_formatter(lambda part, _: f"{part:.0%}")


def plot_problem(standings: Sequence[Standing], label: str, looks: Looks, ax: Axes) -> None:
    """Each solver's first seed, in turnaround or idle time against distance."""
    known, objectives = best_known()[label], SUITE[label].objectives
    pair = [0, objectives.index("empty")]

    def line(points: np.ndarray) -> np.ndarray:
        return np.unique(nondominated(points[:, pair]), axis=0).T

    ax.plot(*line(np.array(known.front)), color="0.75", linewidth=4, label="Best known")
    for each in (each for each in standings if label in each.by_problem):
        front = known.points(each.by_problem[label][0].objectives)
        ax.plot(*line(front), label=plot_text(each.name), **looks[each.name] | THIN)
    keep_in_view(ax, *np.array(known.box)[:, pair])
    across, up = (objectives.each[column].heading for column in pair)
    ax.set(title=label, xlabel=across, ylabel=up)


def save_profile(standings: Sequence[Standing], paths: Sequence[Path]) -> None:
    looks = solver_looks(names_frame(standings))
    save_panels(paths, [[partial(plot_profile, standings, looks)]])


def save_fronts(standings: Sequence[Standing], paths: Sequence[Path]) -> None:
    looks = solver_looks(names_frame(standings))
    labels = [label for label in SUITE if any(label in each.by_problem for each in standings)]
    panels = [partial(plot_problem, standings, label, looks) for label in labels]
    across = min(ACROSS, len(panels))
    rows = [panels[first : first + across] for first in range(0, len(panels), across)]
    save_panels(paths, [[*row, *[Axes.set_axis_off] * (across - len(row))] for row in rows])

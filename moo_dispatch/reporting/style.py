"""One look for every figure."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

IDLE_LABEL = "Quay crane idle time (min/QC)"
EMPTY_LABEL = "Empty distance (m/task)"
COLOURS = sns.color_palette("colorblind").as_hex()

# A solver keeps its colour and marker in every figure.
_SOLVERS = {
    "pamoo": (0, "o"),
    "gp-nsga2": (1, "s"),
    "gp-moead": (2, "D"),
    "pamoo-es": (3, "P"),
    "outer-loop": (4, "^"),
    "pamoo-es-calibrated": (5, "X"),
    "pamoo-thesis": (6, "<"),
    "rule-sweep": (7, "v"),
    "pamoo-calibrated": (9, "h"),
}


def solver_look(solver: str) -> dict[str, Any]:
    colour, marker = _SOLVERS.get(solver, (8, "*"))
    return {"color": COLOURS[colour], "marker": marker}


def save_figure(
    paths: Sequence[Path],
    draw: Callable[[Sequence[Axes]], object],
    panels: tuple[int, int] = (1, 1),
    inches: tuple[float, float] = (5.2, 3.9),
) -> None:
    """Draw on a grid of (rows, columns) panels, each `inches` large, and save to every path."""
    with sns.axes_style("whitegrid"), sns.plotting_context("paper", font_scale=1.1):
        figure = Figure((inches[0] * panels[1], inches[1] * panels[0]), layout="constrained")
        draw(list(figure.subplots(*panels, squeeze=False).flat))
        for path in paths:
            undated = {"CreationDate": None} if path.suffix == ".pdf" else None
            figure.savefig(path, dpi=160, metadata=undated)

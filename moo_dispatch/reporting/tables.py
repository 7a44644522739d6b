"""The comparison table, like the thesis's Table 5.1, and writing tables as text."""

import math
from collections.abc import Iterable

import pandas as pd

from moo_dispatch.metrics.intervals import half_width

# Heading: the summary's column, a factor, and a format.
_COLUMNS = {
    "HV": ("hypervolume", 1, ".4f"),
    "Gap (%)": ("gap", 100, ".1f"),
    "HV min-max": ("hypervolume_minmax", 1, ".3f"),
    "Sparsity x1e4": ("sparsity", 1e4, ".1f"),
    "Points": ("points", 1, ".3g"),
    "Outside box": ("outside_box", 1, ".3g"),
    "Utility": ("expected_utility", 1, ".3f"),
    "IGD+": ("igd_plus", 1, ".3f"),
    "Episodes": ("episodes", 1, ",.0f"),
    "Seconds": ("seconds", 1, ".0f"),
}


def with_interval(values: Iterable[float], spec: str) -> str:
    """The mean, and its 95% interval where there are several values."""
    sample = list(values)
    mean = format(sum(sample) / len(sample), spec)
    return f"{mean} ± {half_width(sample):{spec}}" if len(sample) > 1 else mean


def comparison_table(summary: pd.DataFrame) -> pd.DataFrame:
    """Means over training seeds, as text. The gap is to the best hypervolume at that fleet size."""
    rows = []
    for trucks, fleet in summary.groupby("trucks", sort=False):
        best = fleet.groupby("solver")["hypervolume"].mean().max()
        gaps = fleet.assign(gap=1 - fleet["hypervolume"] / best)
        for (solver, features), runs in gaps.groupby(["solver", "features"], sort=False):
            row = {"Solver": solver, "Trucks": str(trucks), "Features": features}
            for heading, (column, factor, spec) in _COLUMNS.items():
                mean = runs[column].mean() * factor
                row[heading] = "-" if math.isnan(mean) else format(mean, f"z{spec}")
            rows.append(row | {"HV": with_interval(runs["hypervolume"], ".4f")})
    return pd.DataFrame(rows)


def to_markdown(table: pd.DataFrame) -> str:
    text = table.astype(str).map(lambda cell: str(cell).replace("|", r"\|"))
    align = ["left"] + ["right"] * (table.shape[1] - 1)
    return text.to_markdown(index=False, disable_numparse=True, colalign=align) + "\n"


def to_latex(table: pd.DataFrame) -> str:
    styled = table.style.hide().format(escape="latex").format_index(escape="latex", axis=1)
    text = styled.to_latex(column_format="l" + "r" * (table.shape[1] - 1), hrules=True)
    return text.replace("±", r"$\pm$")

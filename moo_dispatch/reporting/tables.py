"""The comparison table, like the thesis's Table 5.1, and writing tables as text."""

import math
import re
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


def markdown_text(text: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(str(text).split()))


def to_markdown(table: pd.DataFrame) -> str:
    text = table.map(markdown_text).rename(columns=markdown_text)
    align = ["left"] + ["right"] * (table.shape[1] - 1)
    return text.to_markdown(index=False, disable_numparse=True, colalign=align) + "\n"


def to_latex(table: pd.DataFrame, caption: str | None = None) -> str:
    """A bare `tabular`, or with a caption a float that shrinks to the page's width if need be."""
    # After a row's end or a rule, LaTeX would take an opening bracket for an option.
    styled = table.style.hide().format("{{{}}}", escape="latex", subset=table.columns[:1])
    styled = styled.format(escape="latex", subset=table.columns[1:])
    text = styled.format_index(escape="latex", axis=1).to_latex(
        column_format="l" + "r" * (table.shape[1] - 1), hrules=True
    )
    if caption:
        words = pd.DataFrame([[caption]]).style.hide().hide(axis=1).format(escape="latex")
        text = (
            f"\\begin{{table*}}\n\\centering\n\\caption{{{words.to_string().strip()}}}\n"
            "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
            f"{text.rstrip()}}}\n\\end{{table*}}\n"
        )
    return text.replace("±", r"$\pm$")


def spreadsheet_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, unless a quote comes first."""
    risky = isinstance(cell, str) and re.match(r"\s*[-+=@]", cell)
    return f"'{cell}" if risky and not re.fullmatch(r"[-+]?[\d.]*", str(cell)) else cell


def to_csv(table: pd.DataFrame) -> str:
    """A table of text, with its numbers plain and each interval in a column of its own."""
    columns = {}
    for heading, cells in table.astype(str).items():
        parts = cells.str.extract(r"^(-?\d[\d,]*\.?\d*)(?: ± ([\d.]+))?$")
        columns[heading] = parts[0].str.replace(",", "").fillna(cells.replace("-", ""))
        if parts[1].notna().any():
            columns[f"{heading} ci95"] = parts[1]
    safe = pd.DataFrame(columns).map(spreadsheet_text).rename(columns=spreadsheet_text)
    return safe.to_csv(index=False, lineterminator="\n")

"""The comparison table, like the thesis's Table 5.1, and writing tables as text."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

from moo_dispatch.files import write_output
from moo_dispatch.metrics.fronts import Box, Points
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.metrics.intervals import half_width
from moo_dispatch.metrics.significance import behind_best

# Heading: the summary's column, a factor, and a format.
_COLUMNS = {
    "HV": ("hypervolume", 1, ".4f"),
    "HV min-max": ("hypervolume_minmax", 1, ".3f"),
    "Sparsity x1e4": ("sparsity", 1e4, ".1f"),
    "Points": ("points", 1, ".3g"),
    "Outside box": ("outside_box", 1, ".3g"),
    "Utility": ("expected_utility", 1, ".3f"),
    "IGD+": ("igd_plus", 1, ".3f"),
    "Episodes": ("episodes", 1, ",.0f"),
    "Seconds": ("seconds", 1, ".0f"),
}
_WITH_INTERVALS = ("HV", "HV min-max", "Sparsity x1e4", "Utility", "IGD+")
MARK_NOTE = (
    "Intervals are 95%, over training seeds. * marks a hypervolume significantly below the best "
    "(Welch's t-test with Holm's correction, at 5%)."
)


def with_interval(values: Iterable[float], spec: str) -> str:
    """The mean, and its 95% interval where there are several values. NaN is left out."""
    sample = [value for value in values if not math.isnan(value)]
    if not sample:
        return "-"
    mean = format(sum(sample) / len(sample), spec)
    return f"{mean} ± {half_width(sample):{spec}}" if len(sample) > 1 else mean


def paired_gain(before: Points, after: Points, box: Box) -> str:
    """Of hypervolume, in percent, with a 95% interval from resampling the paired instances.

    Both fronts have the shape (points, instances, objectives).
    """
    count = before.shape[1]
    samples = [np.arange(count), *np.random.default_rng(0).integers(count, size=(1000, count))]
    old, new = (
        np.array([hypervolume(box.normalise(front[:, at].mean(axis=1))) for at in samples])
        for front in (before, after)
    )
    if not old.all():
        return "-"
    gains = 100 * (new / old - 1)
    low, high = np.percentile(gains[1:], [2.5, 97.5])
    return f"{gains[0]:.1f} ({low:.1f} to {high:.1f})"


def marked_gaps(hypervolumes: Sequence[Sequence[float]]) -> list[str]:
    """How far each solver's mean lies below the best one's, in percent, marked if significant."""
    means = [sum(sample) / len(sample) for sample in hypervolumes]
    return [
        f"{100 * (1 - mean / max(means)) if max(means) else 0:z.1f}{'*' * bool(behind)}"
        for mean, behind in zip(means, behind_best(hypervolumes), strict=True)
    ]


def comparison_table(summary: pd.DataFrame) -> pd.DataFrame:
    """Means over training seeds, as text. The gap is to the best hypervolume at that fleet size."""
    rows = []
    for trucks, fleet in summary.groupby("trucks", sort=False):
        solvers = list(fleet.groupby(["solver", "features"], sort=False))
        gaps = marked_gaps([runs["hypervolume"].tolist() for _, runs in solvers])
        for ((solver, features), runs), gap in zip(solvers, gaps, strict=True):
            row = {
                "Solver": solver,
                "Trucks": str(trucks),
                "Features": features,
                "HV": "",
                "Gap (%)": gap,
            }
            for heading, (column, factor, spec) in _COLUMNS.items():
                values = runs[column] * factor
                sample = values if heading in _WITH_INTERVALS else [values.mean()]
                row[heading] = with_interval(sample, f"z{spec}")
            rows.append(row)
    return pd.DataFrame(rows)


def markdown_text(text: object) -> str:
    return re.sub(
        r"([\\`\[\]<>|&$~]|(?<![\d ])\*|\*(?=\S)|(?<![^\W_])_|_(?![^\W_]))",
        r"\\\1",
        " ".join(str(text).split()),
    )


def to_markdown(table: pd.DataFrame) -> str:
    text = table.map(markdown_text).rename(columns=markdown_text)
    align = ["left"] + ["right"] * (table.shape[1] - 1)
    return text.to_markdown(index=False, disable_numparse=True, colalign=align) + "\n"


def latex_text(text: object) -> str:
    # An opening bracket or star after a row's end would be taken for an option.
    escaped = unicode_to_latex(" ".join(str(text).split()), unknown_char_policy="replace")
    return f"{{}}{escaped}" if escaped.startswith(("[", "*")) else str(escaped)


def to_latex(table: pd.DataFrame, caption: str = "", footnote: str = "") -> str:
    """A bare `tabular`, or with a caption a float that shrinks to the page's width if need be."""
    styled = table.style.hide().format(latex_text).format_index(latex_text, axis=1)
    text = styled.to_latex(column_format="l" + "r" * (table.shape[1] - 1), hrules=True)
    if footnote:
        line = rf"\multicolumn{{{table.shape[1]}}}{{l}}{{\footnotesize {latex_text(footnote)}}}"
        text = text.replace("\\bottomrule\n", f"\\bottomrule\n{line}\n")
    if not caption:
        return text
    return (
        f"\\begin{{table*}}\n\\centering\n\\caption{{{latex_text(caption)}}}\n"
        "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
        f"{text.rstrip()}}}\n\\end{{table*}}\n"
    )


def spreadsheet_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, unless a quote comes first."""
    risky = isinstance(cell, str) and re.match(r"\s*[-+=@]", cell)
    return f"'{cell}" if risky and not re.fullmatch(r"[-+]?[\d.]*", str(cell)) else cell


def write_spreadsheet(table: pd.DataFrame, path: Path) -> None:
    words = table.select_dtypes(exclude="number")
    write_csv(path, table.assign(**words.map(spreadsheet_text)).to_csv(index=False))


def write_csv(path: Path, text: str) -> None:
    """Excel takes a file for UTF-8 only if it starts with a byte order mark."""
    write_output(path, text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def to_csv(table: pd.DataFrame) -> str:
    """A table of text, with its numbers plain and each interval in a column of its own."""
    columns: dict[object, object] = {}
    for heading, cells in table.astype(str).items():
        parts = cells.str.extract(r"^(-?\d[\d,]*\.?\d*)(?: ± ([\d,.]+))?(\*)?$")
        columns[heading] = parts[0].str.replace(",", "").fillna(cells.replace("-", ""))
        if parts[1].notna().any():
            columns[f"{heading} ci95"] = parts[1].str.replace(",", "")
        if parts[2].notna().any():
            columns[f"{heading} significant"] = parts[2].notna()
    safe = pd.DataFrame(columns).map(spreadsheet_text).rename(columns=spreadsheet_text)
    return safe.to_csv(index=False, lineterminator="\n")

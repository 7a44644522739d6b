"""A comparison's results: as tables, and as the files in its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from moo_dispatch.experiments.records import Run
from moo_dispatch.files import remove_output, write_output
from moo_dispatch.reporting.frames import curves_frame, fronts_frame, summary_frame
from moo_dispatch.reporting.front_plots import plot_anytime, plot_fronts
from moo_dispatch.reporting.style import save_figure, solver_looks
from moo_dispatch.reporting.tables import (
    MARK_NOTE,
    comparison_table,
    markdown_text,
    to_latex,
    to_markdown,
    write_spreadsheet,
)


@dataclass(frozen=True, repr=False)
class Comparison:
    runs: Sequence[Run]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per solver, fleet and seed."""
        return summary_frame(self.runs)

    @cached_property
    def fronts(self) -> pd.DataFrame:
        """A row per policy."""
        return fronts_frame(self.runs)

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row per stage of each anytime curve."""
        return curves_frame(self.runs)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The standard table, as text."""
        return comparison_table(self.summary)

    @property
    def footnote(self) -> str:
        return MARK_NOTE if self.summary.duplicated(["solver", "trucks"]).any() else ""

    def __repr__(self) -> str:
        footnote = f"\n{markdown_text(self.footnote)}\n" if self.footnote else ""
        return to_markdown(self.table) + footnote

    def write(self, folder: Path) -> None:
        fronts, curves, looks = self.fronts, self.curves, solver_looks(self.fronts)
        write_spreadsheet(self.summary, folder / "summary.csv")
        write_spreadsheet(fronts, folder / "fronts.csv")
        write_output(folder / "pareto.md", repr(self))
        write_output(folder / "pareto.tex", to_latex(self.table, footnote=self.footnote))
        fleets = fronts["trucks"].unique()

        def draw_fronts(axes: Sequence[Axes]) -> None:
            for trucks, ax in zip(fleets, axes, strict=True):
                plot_fronts(fronts[fronts["trucks"] == trucks], ax, looks)

        def draw_curves(axes: Sequence[Axes]) -> None:
            for (trucks, cost), ax in zip(
                product(fleets, ("episodes", "seconds")), axes, strict=True
            ):
                plot_anytime(curves[curves["trucks"] == trucks], cost, ax, looks)

        save_figure([folder / "pareto.png", folder / "pareto.pdf"], draw_fronts, (1, len(fleets)))
        anytime = [folder / f"anytime.{suffix}" for suffix in ("csv", "png", "pdf")]
        if curves.empty:
            for path in anytime:  # an earlier comparison's curves would pass for this one's
                remove_output(path)
        else:
            write_spreadsheet(curves, folder / "anytime.csv")
            save_figure(anytime[1:], draw_curves, (len(fleets), 2))

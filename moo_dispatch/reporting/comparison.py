"""A comparison's results: as tables, and as the files in its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from moo_dispatch.experiments.records import Run
from moo_dispatch.files import remove_output, write_output
from moo_dispatch.reporting.front_plots import anytime_panels, front_panels
from moo_dispatch.reporting.results import (
    Column,
    Front,
    curves_frame,
    over_seeds,
    policies_frame,
    results,
)
from moo_dispatch.reporting.style import save_panels, solver_looks
from moo_dispatch.reporting.tables import (
    as_text,
    markdown_text,
    to_latex,
    to_markdown,
    write_spreadsheet,
)

FILES = ("summary.csv", "fronts.csv", "pareto.md", "pareto.tex", "pareto.png", "pareto.pdf")
ANYTIME_FILES = ("anytime.csv", "anytime.png", "anytime.pdf")
_OF_FRONTS = {
    "HV min-max": Column("hypervolume_minmax", ".3f", interval=True),
    "Sparsity x1e4": Column("sparsity", ".1f", interval=True, factor=1e4),
    "Points": Column("points", ".3g"),
    "Outside box": Column("outside_box", ".3g"),
    "Utility": Column("expected_utility", ".3f", interval=True),
    "IGD+": Column("igd_plus", ".3f", interval=True),
}
COSTS = {"Episodes": Column("episodes", ",.0f"), "Seconds": Column("seconds", ".0f")}


@dataclass(frozen=True, repr=False)
class Comparison:
    runs: Sequence[Run]

    @cached_property
    def _fronts(self) -> list[Front]:
        rows = list(dict.fromkeys((run.label, run.job.features) for run in self.runs))
        return [Front.of(run, rows.index((run.label, run.job.features))) for run in self.runs]

    @cached_property
    def _results(self) -> pd.DataFrame:
        return results(self._fronts)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per solver, fleet and seed."""
        return self._results.reset_index(drop=True)

    @cached_property
    def fronts(self) -> pd.DataFrame:
        """A row per policy."""
        return policies_frame(self._fronts)

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row per stage of each anytime curve."""
        return curves_frame(self._fronts)

    @cached_property
    def _over_seeds(self) -> tuple[pd.DataFrame, str]:
        first, *others = self.runs[0].minimised.each
        alone = {first.heading: Column(f"least_{first.column}", ".2f", interval=True)}
        columns = (_OF_FRONTS if others else alone) | COSTS
        volume = {"HV": Column("hypervolume", ".4f", interval=True)}
        table, note = over_seeds(self._results, volume | columns)
        return table[["Solver", "Trucks", "Features", "HV", "Gap (%)", *columns]], note

    @property
    def table(self) -> pd.DataFrame:
        """The standard table, as text."""
        return as_text(self._over_seeds[0]).reset_index(drop=True)

    @property
    def footnote(self) -> str:
        return f"Objectives: {', '.join(self.runs[0].minimised)}. {self._over_seeds[1]}"

    def __repr__(self) -> str:
        return f"{to_markdown(self.table)}\n{markdown_text(self.footnote)}\n"

    def write(self, folder: Path) -> None:
        summary, fronts, markdown, latex, *images = (folder / name for name in FILES)
        curves, *curve_images = (folder / name for name in ANYTIME_FILES)
        write_spreadsheet(self.summary, summary)
        write_spreadsheet(self.fronts, fronts)
        write_output(markdown, repr(self))
        write_output(latex, to_latex(self.table, footnote=self.footnote))
        looks = solver_looks(self.fronts)
        save_panels(images, front_panels({"": self.fronts}, looks))
        if self.curves.empty:
            for path in (curves, *curve_images):  # an earlier comparison's would pass for its own
                remove_output(path)
        else:
            write_spreadsheet(self.curves, curves)
            save_panels(curve_images, anytime_panels(self.curves, ("episodes", "seconds"), looks))

"""Tables and figures of finished fronts."""

from typing import Literal

import pandas as pd
from pydantic import Field

from moo_dispatch.metrics.fronts import on_front
from moo_dispatch.reporting.cells import Number
from moo_dispatch.reporting.comparison import COSTS
from moo_dispatch.reporting.front_plots import front_panels
from moo_dispatch.reporting.results import Column, as_option, over_seeds, points_frame, results
from moo_dispatch.reporting.style import Panels, solver_looks
from moo_dispatch.studies.outputs.base import Captioned, Figure, Table, thesis_cells
from moo_dispatch.studies.plan import Plan
from moo_dispatch.studies.runs import Reading

_SCALED = {
    "HV min-max": Column("hypervolume_minmax", ".3f"),
    "Sparsity x1e4": Column("sparsity", ".1f", factor=1e4),
    "Points": Column("points", ".3g"),
}


class Indicators(Table):
    """Like the thesis's Table 5.1, with a block of rows for each fleet."""

    kind: Literal["indicators"]

    def table(self, plan: Plan) -> Captioned:
        columns = {"HV": Column("hypervolume", ".3f", interval=True)} | _SCALED | COSTS
        table, note = over_seeds(results(plan.fronts(self.rows)), columns)
        table = table[["Solver", "Trucks", "Features", "Seeds", "HV", "Gap (%)", *_SCALED, *COSTS]]
        thesis = [thesis_cells(self.rows[row], trucks) for trucks, row in table.index]
        table = table.reset_index(drop=True).rename(columns={"Solver": "Method"})
        return table.join(pd.DataFrame(thesis)), (
            f"On {plan.first_job(self.rows[-1]).sizes.test_episodes} test instances. HV and its "
            "gap are in the fixed box; HV min-max and sparsity are scaled over all the fronts of "
            f"one fleet in this table. {note}"
        )


class Points(Table):
    """Like Table 5.2: the objectives at each preference, for each row's first fleet and seed."""

    kind: Literal["points"]
    non_dominated: bool = False

    def table(self, plan: Plan) -> Captioned:
        parts, costs = [], []
        for row in self.rows:
            front, objectives = plan.fronts([row])[0], plan.first_job(row).objectives
            prefix = f"{front.label}: " if len(self.rows) > 1 else ""
            weights = [as_option(each, objectives) for each in front.preferences]
            heading = "Weights" if len(objectives) > 2 else f"{objectives[0].capitalize()} weight"
            keys = (
                pd.Index(range(len(weights), 0, -1), name="Policy")
                if None in weights
                else pd.Index(weights, name=heading)
            )
            cells = {
                prefix + each.heading: [Number(v, ".2f" if each.is_time else ".1f") for v in values]
                for each, values in zip(objectives.each, front.points.T, strict=True)
            }
            part = pd.DataFrame(cells, keys)
            part = part[on_front(front.points)] if self.non_dominated else part
            parts.append(part[~part.index.duplicated()])
            costs.append(
                f"{front.label}: {front.episodes:,} episodes of training, {front.run.trucks} "
                f"trucks, {front.run.job.features} features, seed {front.run.seed}."
            )
        table = pd.concat(parts, axis=1).sort_index(ascending=False, key=lambda at: at.map(_order))
        table = table.rename(index=lambda key: key if isinstance(key, str) else f"{key:g}")
        caption = f"Means over {front.run.objectives.shape[1]} test instances. {' '.join(costs)}"
        return table.reset_index(names=parts[0].index.name), caption


def _order(key: float | str) -> str:
    return key if isinstance(key, str) else f"{key:020.12f}"


class Fronts(Figure):
    """Like Figure 5.5: a row of panels per fleet, and a column per reading."""

    kind: Literal["fronts"]
    columns: list[Reading | Literal[1]] = Field(default=[1], min_length=1)

    def _at(self, plan: Plan, share: float) -> pd.DataFrame:
        """A run that was read at `share` of its training shows that, and others their end."""
        rows = [
            row.model_copy(update={"at": share}) if share in plan.first_job(row).read_at else row
            for row in self.rows
        ]
        return points_frame(plan.fronts(rows))

    def panels(self, plan: Plan) -> tuple[Panels, str]:
        readings = {
            f", {share:.0%} of training" * (len(self.columns) > 1): self._at(plan, share)
            for share in self.columns
        }
        *_, last = readings.values()
        caption = "Lines join non-dominated policies; dominated ones are faint."
        if last["seed"].nunique() > 1:
            caption += (
                " Lines are the first seed's, and bands reach from the best seed to the worst."
            )
        return front_panels(readings, solver_looks(last)), caption

"""Tables and figures of how results grow during training."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.records import Run
from moo_dispatch.metrics.intervals import joint_half_width
from moo_dispatch.reporting.cells import Number, mean
from moo_dispatch.reporting.front_plots import anytime_panels, plot_learning
from moo_dispatch.reporting.results import curves_frame, paired_gain
from moo_dispatch.reporting.style import Panels, solver_looks
from moo_dispatch.studies.outputs.base import Captioned, Figure, Table
from moo_dispatch.studies.plan import Plan, Row


def _curves(plan: Plan, rows: Sequence[Row], own_episodes: bool = False) -> pd.DataFrame:
    """`own_episodes` leaves out those of the runs that each builds on."""
    parts = []
    for front in plan.fronts(rows):
        bases = list(map(plan.store.get, front.run.job.builds_on))
        curve = curves_frame([front], or_end=True).assign(
            label=front.label,
            solver=front.run.solver,
            key=front.run.key,
            inherited=sum(base.episodes for base in bases),
            inherited_s=sum(base.seconds for base in bases),
        )
        parts.append(curve.assign(episodes=curve["episodes"] - own_episodes * curve["inherited"]))
    return pd.concat(parts, ignore_index=True)


def _measured_on(plan: Plan, row: Row, idle: bool) -> str:
    job = plan.first_job(row)
    if not job.sizes.curve_episodes:
        return f"{job.sizes.test_episodes} test instances of {job.scenario.name}"
    count = job.sizes.curve_episodes // (2 if idle else 1)
    return f"the first {count} test instances" + " of each scenario" * (idle and bool(job.mix))


def _final_lead(runs: Sequence[Run], rivals: Sequence[Run]) -> Number:
    if len(runs) == 1:
        return paired_gain(rivals[0].objectives, runs[0].objectives, runs[0].box)
    ours, theirs = (np.array([run.hypervolume for run in side]) for side in (runs, rivals))
    scale = 100 / theirs.mean() if theirs.any() else np.nan
    lead, spread = ours.mean() - theirs.mean(), joint_half_width(ours, theirs)
    return Number(scale * lead, "z.1f", scale * spread)


def cost_to_reach(curve: pd.DataFrame, cost: str, hypervolume: float) -> float:
    """When an anytime curve first gets there, between its stages if need be; NaN if never."""
    best = curve["hypervolume"].cummax().to_numpy()
    reached = int(np.searchsorted(best, hypervolume))
    if reached == len(best):
        return np.nan
    around = slice(max(reached - 1, 0), reached + 1)
    return float(np.interp(hypervolume, best[around], curve[cost].to_numpy()[around]))


class Anytime(Figure):
    """Like the thesis's Figure 5.8: a row of panels per fleet, and a column per cost."""

    kind: Literal["anytime"]
    costs: list[Literal["episodes", "seconds"]] = Field(default=["episodes"], min_length=1)

    def panels(self, plan: Plan) -> tuple[Panels, str]:
        curves, sizes = _curves(plan, self.rows), plan.first_job(self.rows[0]).sizes
        instances = sizes.curve_episodes or sizes.test_episodes
        caption = f"Means over training seeds, on the first {instances} test instances."
        return anytime_panels(curves, self.costs, solver_looks(curves)), caption


class Leads(Table):
    """For each pair of rows: the first's lead, and what each spends to match the other."""

    kind: Literal["leads"]

    def table(self, plan: Plan) -> Captioned:
        lines = []
        for trucks, fleet in _curves(plan, self.rows).groupby("trucks"):
            for names in combinations(fleet["label"].unique(), 2):
                curves = [fleet[fleet["label"] == name] for name in names]
                runs = [list(map(plan.store.get, curve["key"].unique())) for curve in curves]
                ours, theirs = (curve.groupby("stage").mean(numeric_only=True) for curve in curves)
                line = {"Method": names[0], "Rival": names[1], "Trucks": trucks}
                line["Lead (%)"] = _final_lead(*runs)
                for cost in ("episodes", "seconds"):
                    for whose, own, other in (("Its", ours, theirs), ("Rival's", theirs, ours)):
                        end = other.iloc[-1]
                        spent = cost_to_reach(own, cost, end["hypervolume"])
                        share = spent / end[cost] if end[cost] else np.nan
                        line[f"{whose} {cost} to match"] = Number(share, ".2f")
                lines.append(line)
        return pd.DataFrame(lines), (
            "The lead is in hypervolume, with a 95% interval. Costs are what one side's mean curve "
            "needs to reach the end of the other's, as multiples of the other's whole cost; - "
            "means that it never does."
        )


class Stages(Table):
    """Like Table 6.5. Lone policies show their idle time, and fronts their hypervolume."""

    kind: Literal["stages"]

    def table(self, plan: Plan) -> Captioned:
        curves, lines = _curves(plan, self.rows, own_episodes=True), []
        idle = bool(curves["idle_total_s"].notna().all())
        measure, spec = ("idle_total_s", ",.0f") if idle else ("hypervolume", ".3f")
        for trucks, fleet in curves.groupby("trucks"):
            first: list[Run] = []
            for label, runs in fleet.groupby("label", sort=False):
                ends = runs[runs["share"] == 1]
                own = [] if idle else list(map(plan.store.get, ends["key"]))
                lead = _final_lead(own, first) if first else "-"
                first = first or own
                lines.append(
                    {"Method": label, "Trucks": trucks, "Seeds": len(ends)}
                    | {
                        f"{100 * share:g}%": mean(runs[measure][runs["share"] == share], spec, True)
                        for share in sorted(curves["share"].unique())
                    }
                    | {
                        "Final lead (%)": lead,
                        "Episodes": mean(ends["episodes"], ",.0f"),
                        "Seconds": mean(ends["seconds"] - ends["inherited_s"], ".0f"),
                        "Experts' episodes": mean(ends["inherited"], ",.0f"),
                        "Experts' seconds": mean(ends["inherited_s"], ".0f"),
                    }
                )
        caption = (
            f"{'Mean total idle time (s)' if idle else 'Fixed-box hypervolume'} at the first "
            "checkpoint past each share of the training, on "
            f"{_measured_on(plan, self.rows[-1], idle)}. Any ± is a 95% interval over training "
            "seeds. The experts' cost comes on top."
        )
        if idle:
            return pd.DataFrame(lines).drop(columns=["Trucks", "Final lead (%)"]), caption
        return pd.DataFrame(lines), (
            f"{caption} The final lead is over the first method, on all the test instances. With "
            "one seed, its interval comes from resampling them in pairs."
        )


class Learning(Figure):
    """Like Figure 6.6."""

    kind: Literal["learning"]

    def panels(self, plan: Plan) -> tuple[Panels, str]:
        curves = _curves(plan, self.rows, own_episodes=True)
        if curves["idle_total_s"].isna().any():
            raise InputError(f"each run of {self.file} must train one policy, not a front")
        return [[partial(plot_learning, curves)]], (
            f"Means on {_measured_on(plan, self.rows[-1], idle=True)}. Bands reach from the best "
            "training seed to the worst. An expert's own episodes are not counted here."
        )

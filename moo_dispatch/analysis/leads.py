"""How far apart the solver families are, and what their fronts look like."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from moo_dispatch.experiments.records import Run
from moo_dispatch.metrics.fronts import nondominated
from moo_dispatch.reporting.frames import curves_frame, summary_frame
from moo_dispatch.reporting.tables import with_interval

GPS = ["gp-nsga2", "gp-moead"]


def cost_to_reach(curve: pd.DataFrame, cost: str, hypervolume: float) -> float:
    """When an anytime curve first gets there, between its stages if need be; infinite if never."""
    best = curve["hypervolume"].cummax().to_numpy()
    reached = int(np.searchsorted(best, hypervolume))
    if reached == len(best):
        return float("inf")
    around = slice(max(reached - 1, 0), reached + 1)
    return float(np.interp(hypervolume, best[around], curve[cost].to_numpy()[around]))


def leads_table(runs: Sequence[Run]) -> pd.DataFrame:
    """A column per fleet. Curves are means over seeds, and are compared only with curves."""
    columns = {}
    for trucks in dict.fromkeys(run.trucks for run in runs):
        fleet = [run for run in runs if run.trucks == trucks]
        summary, stages = summary_frame(fleet), curves_frame(fleet)
        volumes = summary.pivot(index="seed", columns="solver", values="hypervolume")
        means = stages.groupby(["solver", "stage"])[["episodes", "seconds", "hypervolume"]].mean()
        curves = {solver: means.loc[[solver]] for solver in ("pamoo-es", "pamoo", *GPS)}
        rival = str(volumes[GPS].mean().idxmax())
        gp, es, pamoo = (curves[solver].iloc[-1] for solver in (rival, "pamoo-es", "pamoo"))
        es_s = cost_to_reach(curves["pamoo-es"], "seconds", gp["hypervolume"])
        to_match = min(
            cost_to_reach(curves[name], "episodes", pamoo["hypervolume"]) for name in GPS
        )
        own = stages[stages["solver"] == "pamoo"].groupby("seed")["hypervolume"]
        columns[f"{trucks} trucks"] = {
            "The better GP": rival,
            "Its seconds; pamoo-es's": f"{gp['seconds']:.0f}; {es['seconds']:.0f}",
            "pamoo-es's lead over it (%)": with_interval(
                100 * (volumes["pamoo-es"] / volumes[rival] - 1), ".1f"
            ),
            "Share of its time that pamoo-es needs to match it": f"{es_s / gp['seconds']:.2f}",
            "pamoo's gain over its warm start (%)": with_interval(
                100 * (own.last() / own.first() - 1), ".1f"
            ),
            "Episodes that GP needs to match pamoo, over pamoo's": (
                f"{to_match / pamoo['episodes']:.1f}"
                if np.isfinite(to_match)
                else f"over {gp['episodes'] / pamoo['episodes']:.0f}"
            ),
        }
    return pd.DataFrame(columns).reset_index(names="Measure")


def shapes_table(runs: Sequence[Run]) -> pd.DataFrame:
    """The ends of conditioned solvers' fronts, and how the objectives follow the idle weight."""
    rows = []
    for run in runs:
        if run.solver in ("pamoo", "pamoo-es"):
            front, weights = nondominated(run.front), [point.preference for point in run.points]
            spread = 100 * (front.max(axis=0) / front.min(axis=0) - 1)
            ranks = [spearmanr(np.array(weights), column).statistic for column in run.front.T]
            rows.append((run.solver, run.trucks, *front.min(axis=0), *spread, *ranks))
    measures = {
        "Least idle (min/QC)": 1,
        "Least distance (m/task)": 0,
        "Idle varies by (%)": 0,
        "Distance varies by (%)": 0,
        "Rank correlation: idle": 2,
        "Rank correlation: distance": 2,
    }
    table = pd.DataFrame(rows, columns=["Solver", "Trucks", *measures])
    table = table.groupby(["Solver", "Trucks"], as_index=False).mean()
    return table.assign(
        **{name: table[name].map(f"{{:.{digits}f}}".format) for name, digits in measures.items()}
    )

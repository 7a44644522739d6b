"""Learners at equal episodes, whatever the runs that they build on have cost."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.records import Run, Stage
from moo_dispatch.metrics.intervals import joint_half_width
from moo_dispatch.reporting.idle_plots import plot_learning
from moo_dispatch.reporting.style import save_journal_figure
from moo_dispatch.reporting.tables import paired_gain, with_interval
from moo_dispatch.studies.files import Output
from moo_dispatch.studies.plan import Plan
from moo_dispatch.studies.tables import Captioned


def _curves(plan: Plan, output: Output) -> pd.DataFrame:
    rows = []
    for front in (front for row in output.rows for front in plan.fronts(row)):
        run = front.run
        bases = [plan.store.get(key) for key in run.job["builds_on"]]
        inherited = sum(base.episodes for base in bases)
        labels = {"label": front.label, "solver": run.solver, "trucks": run.trucks}
        labels |= {
            "key": run.key,
            "inherited": inherited,
            "inherited_s": sum(base.seconds for base in bases),
        }
        end = Stage(
            episodes=run.episodes, seconds=run.seconds, hypervolume=run.hypervolume, share=1
        )
        if len(run.points) == 1:  # `quick` keeps no curves, so only the end is known
            end.idle_total_s = 60 * run.front[0, 0] * run.job["scenario"]["cranes"]
        rows += [
            labels | stage.model_dump() | {"episodes": stage.episodes - inherited}
            for stage in run.curve or [end]
        ]
    return pd.DataFrame(rows)


def _measured_on(plan: Plan, output: Output, idle: bool) -> str:
    job = plan.first_job(output.rows[-1])
    if not job.sizes.curve_episodes:
        return f"{job.sizes.test_episodes} test instances of {job.scenario.name}"
    count = job.sizes.curve_episodes // (2 if idle else 1)
    return f"the first {count} test instances" + " of each scenario" * (idle and bool(job.mix))


def _final_lead(runs: Sequence[Run], rivals: Sequence[Run]) -> str:
    if len(runs) == 1:
        return paired_gain(rivals[0].objectives, runs[0].objectives, runs[0].box)
    ours, theirs = (np.array([run.hypervolume for run in side]) for side in (runs, rivals))
    if not theirs.any():
        return "-"
    lead, spread = ours.mean() - theirs.mean(), joint_half_width(ours, theirs)
    return f"{100 * lead / theirs.mean():z.1f} ± {100 * spread / theirs.mean():.1f}"


def stages(plan: Plan, output: Output) -> Captioned:
    """Like Table 6.5. Lone policies show their idle time, and fronts their hypervolume."""
    curves, lines = _curves(plan, output), []
    idle = bool(curves["idle_total_s"].notna().all())
    measure, spec = ("idle_total_s", ",.0f") if idle else ("hypervolume", ".3f")
    for trucks, fleet in curves.groupby("trucks"):
        first: list[Run] = []
        for label, runs in fleet.groupby("label", sort=False):
            ends = runs[runs["share"] == 1]
            end = ends.mean(numeric_only=True)
            own = [] if idle else list(map(plan.store.get, ends["key"]))
            lead = _final_lead(own, first) if first else "-"
            first = first or own
            lines.append(
                {"Method": label, "Trucks": str(trucks), "Seeds": str(len(ends))}
                | {
                    f"{100 * share:g}%": with_interval(runs[measure][runs["share"] == share], spec)
                    for share in sorted(curves["share"].unique())
                }
                | {
                    "Final lead (%)": lead,
                    "Episodes": f"{end['episodes']:,.0f}",
                    "Seconds": f"{end['seconds'] - end['inherited_s']:.0f}",
                    "Experts' episodes": f"{end['inherited']:,.0f}",
                    "Experts' seconds": f"{end['inherited_s']:.0f}",
                }
            )
    caption = (
        f"{'Mean total idle time (s)' if idle else 'Fixed-box hypervolume'} at the first "
        f"checkpoint past each share of the training, on {_measured_on(plan, output, idle)}. Any "
        "± is a 95% interval over training seeds. The experts' cost comes on top."
    )
    if idle:
        return pd.DataFrame(lines).drop(columns=["Trucks", "Final lead (%)"]), caption
    return pd.DataFrame(lines), (
        f"{caption} The final lead is over the first method, on all the test instances. With one "
        "seed, its interval comes from resampling them in pairs."
    )


def learning(plan: Plan, output: Output, paths: Sequence[Path]) -> str:
    """Like Figure 6.6."""
    curves = _curves(plan, output)
    if curves["idle_total_s"].isna().any():
        raise InputError(f"each run of {output.file} must train one policy, not a front")

    def draw(axes: Sequence[Axes]) -> None:
        plot_learning(curves, axes[0])

    save_journal_figure(paths, draw, (1, 1))
    return (
        f"Means on {_measured_on(plan, output, idle=True)}. Bands reach from the best training "
        "seed to the worst. An expert's own episodes are not counted here."
    )

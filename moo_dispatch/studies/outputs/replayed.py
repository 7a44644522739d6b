"""Tables that replay a front's policies in another way: ahead, or calibrated."""

from itertools import product
from typing import Annotated, Literal, get_args

import pandas as pd
from pydantic import Field

from moo_dispatch.analysis.calibration import calibration
from moo_dispatch.analysis.lookahead import PREFERENCES, looking_ahead
from moo_dispatch.analysis.measurements import Measurement, gather
from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.objectives import DEFAULT_OBJECTIVES
from moo_dispatch.reporting.cells import Number, mean
from moo_dispatch.reporting.results import paired_gain
from moo_dispatch.solvers.calibration import Spacing
from moo_dispatch.studies.outputs.base import Captioned, Table
from moo_dispatch.studies.plan import Plan, Row


class _Replayed(Table):
    def check(self, plan: Plan) -> None:
        super().check(plan)
        if plan.first_job(self.rows[0]).objectives != DEFAULT_OBJECTIVES:
            raise InputError(f"{self.file} needs the objectives {','.join(DEFAULT_OBJECTIVES)}")


class LookAhead(_Replayed):
    kind: Literal["lookahead"]

    # Handling times as the policy and its futures take them to be, over the real ones.
    believed: list[Annotated[float, Field(ge=0.1, le=10)]] = Field(default=[1.0], min_length=1)

    def _of(self, plan: Plan, row: Row, factor: float) -> list[Measurement]:
        """Look-ahead is dear, so the seeds share a quarter of the instances, or a sixteenth."""
        jobs, futures = plan.seeds(row), plan.scopes[row.run].futures
        count = max(2, jobs[0].sizes.test_episodes // (4 if factor == 1 else 16))
        return [
            Measurement(
                looking_ahead, job, (weight, range(turn, count, len(jobs)), futures, factor)
            )
            for weight in PREFERENCES
            for turn, job in enumerate(jobs[:count])
        ]

    def measurements(self, plan: Plan) -> list[Measurement]:
        return [m for row in self.rows for by in self.believed for m in self._of(plan, row, by)]

    def fronts(self, plan: Plan, row: Row, factor: float = 1.0) -> list[Array]:
        """Without look-ahead and with it, each as (preferences, instances, objectives)."""
        played = gather(self._of(plan, row, factor), plan.store)
        played = played.sort_values(["preference", "instance"], kind="stable")
        columns = plan.first_job(row).objectives.columns
        return [
            part[columns].to_numpy().reshape(len(PREFERENCES), -1, len(columns))
            for _, part in played.groupby("decides", sort=False)
        ]

    def table(self, plan: Plan) -> Captioned:
        lines = []
        for row, factor in product(self.rows, self.believed):
            played = gather(self._of(plan, row, factor), plan.store)
            run = plan.store.get(plan.first_job(row).key)
            before, after = self.fronts(plan, row, factor)
            old, new = (hypervolume(run.box.normalise(x.mean(axis=1))) for x in (before, after))
            decision_ms = played.groupby("decides")["decision_ms"].mean().max()
            lines.append(
                {
                    "Solver": row.name,
                    "Handling times believed (%)": Number(100 * factor, ".0f"),
                    "Instances": before.shape[1],
                    "HV reactively": Number(old, ".4f"),
                    "HV with look-ahead": Number(new, ".4f"),
                    "Gain (%)": paired_gain(before, after, run.box),
                    "ms a decision": Number(decision_ms, ".1f"),
                }
            )
        return pd.DataFrame(lines), (
            f"Fronts of five policies at {run.trucks} trucks, with up to "
            f"{plan.scopes[row.run].futures} futures, on paired test instances, which the training "
            "seeds take in turn. The gain's 95% interval comes from resampling them."
        )


class Calibration(_Replayed):
    kind: Literal["calibration"]

    def measurements(self, plan: Plan) -> list[Measurement]:
        jobs = (job for row in self.rows for job in plan.jobs[row.run])
        return [Measurement(calibration, job, (job.sizes.test_episodes // 4,)) for job in jobs]

    def table(self, plan: Plan) -> Captioned:
        every, lines = self.measurements(plan), []
        for (solver, count), runs in gather(every, plan.store).groupby(["solver", "preferences"]):
            wide = dict(list(runs.groupby("spacing")))
            for by in get_args(Spacing):
                sparser, larger = (
                    100 * (wide[by][name].to_numpy() / wide["even"][name].to_numpy() - 1)
                    for name in ("sparsity", "hypervolume")
                )
                lines.append(
                    {
                        "Solver": solver,
                        "Preferences": count,
                        "Calibrated by": by,
                        "Sparsity change (%)": mean(sparser, ".0f", interval=True),
                        "Runs where it fell": f"{(sparser < 0).sum()} of {len(sparser)}",
                        "HV change (%)": mean(larger, ".2f", interval=True),
                    }
                )
        return pd.DataFrame(lines), (
            "Changes from even preferences, paired by run over all fleets and seeds, with 95% "
            f"intervals. On {every[0].arguments[0]} validation and as many test instances."
        )

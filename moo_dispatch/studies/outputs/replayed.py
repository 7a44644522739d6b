"""Tables that replay a front's policies in another way: ahead, calibrated, or elsewhere."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from moo_dispatch.analysis.calibration import calibration
from moo_dispatch.analysis.lookahead import PREFERENCES, lookahead
from moo_dispatch.analysis.measurements import Measurement, gather
from moo_dispatch.analysis.transfer import transfer
from moo_dispatch.errors import InputError
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.objectives import DEFAULT_OBJECTIVES
from moo_dispatch.reporting.cells import Number, mean
from moo_dispatch.reporting.results import paired_gain
from moo_dispatch.solvers.calibration import Spacing
from moo_dispatch.studies.outputs.base import Captioned, Table
from moo_dispatch.studies.plan import Plan


class _Replayed(Table):
    def check(self, plan: Plan) -> None:
        super().check(plan)
        if plan.first_job(self.rows[0]).objectives != DEFAULT_OBJECTIVES:
            raise InputError(f"{self.file} needs the objectives {','.join(DEFAULT_OBJECTIVES)}")


class LookAhead(_Replayed):
    kind: Literal["lookahead"]

    def measurements(self, plan: Plan) -> list[Measurement]:
        """Look-ahead is dear, so it plays each row's first job on a sixteenth of the instances."""
        return [
            Measurement(lookahead, job, (weight, episodes, plan.scopes[row.run].futures))
            for row in self.rows
            for job in [plan.first_job(row)]
            for episodes in [max(2, job.sizes.test_episodes // 16)]
            for weight in PREFERENCES
        ]

    def table(self, plan: Plan) -> Captioned:
        every, size, lines = self.measurements(plan), len(PREFERENCES), []
        for number, row in enumerate(self.rows):
            played = gather(every[number * size :][:size], plan.store)
            run = plan.store.get(plan.first_job(row).key)
            before, after = (
                part[run.columns].to_numpy().reshape(size, -1, len(run.columns))
                for _, part in played.groupby("decides", sort=False)
            )
            old, new = (hypervolume(run.box.normalise(x.mean(axis=1))) for x in (before, after))
            decision_ms = played.groupby("decides")["decision_ms"].mean().max()
            lines.append(
                {
                    "Solver": row.name,
                    "HV reactively": Number(old, ".4f"),
                    "HV with look-ahead": Number(new, ".4f"),
                    "Gain (%)": paired_gain(before, after, run.box),
                    "ms a decision": Number(decision_ms, ".0f"),
                }
            )
        job, (_, episodes, futures) = every[0].job, every[0].arguments
        return pd.DataFrame(lines), (
            f"Fronts of five policies at {job.scenario.trucks} trucks, seed {job.seed}, with up to "
            f"{futures} futures, on {episodes} paired test instances. The gain's 95% interval "
            "comes from resampling them."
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


class Transfer(_Replayed):
    kind: Literal["transfer"]

    def measurements(self, plan: Plan) -> list[Measurement]:
        job = plan.first_job(self.rows[0])
        return [Measurement(transfer, job, (max(2, job.sizes.test_episodes // 4),))]

    def table(self, plan: Plan) -> Captioned:
        (measurement,) = self.measurements(plan)
        table = pd.DataFrame(
            {
                "Cranes": row["cranes"],
                "Trucks": row["fleet"],
                "Tasks": Number(row["tasks"], ","),
                "Idle weight": Number(row["preference"], "g"),
                "Less idle time (%)": Number(row["gains"][0], ".1f", row["intervals"][0]),
                "Less empty distance (%)": Number(row["gains"][1], ".1f", row["intervals"][1]),
                "Better on both": "yes"
                if all(np.greater(row["gains"], row["intervals"]))
                else "no",
            }
            for row in measurement.rows(plan.store)
        )
        return table, (
            f"Gains on {measurement.arguments[0]} paired test instances, with 95% intervals, after "
            f"{plan.store.get(measurement.job.key).episodes:,} episodes of training. Each idle "
            "weight was chosen on validation instances. Better on both means that neither interval "
            "reaches zero."
        )

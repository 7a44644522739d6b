"""Tables across the suite's problems, and across terminals that no policy was trained on."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from moo_dispatch.analysis.measurements import Measurement, gather
from moo_dispatch.analysis.transfer import COMPARED, front_on, on_problems, unseen
from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.problems.registry import SUITE
from moo_dispatch.reporting.cells import Number, mean, percent
from moo_dispatch.studies.outputs.base import Captioned, Table
from moo_dispatch.studies.plan import Plan, Row

_MEASURES = {each.column: each.heading for each in COMPARED.each} | {
    "longest_wait_min": "Longest wait (min)"
}
_GAINS = ("Less turnaround (%)", "Less empty distance (%)")
_PREFERENCE = "equal weights of turnaround and empty distance"


def _tuned_on(plan: Plan, row: Row) -> dict[str, Job]:
    """The row's first job on each problem, if it has tracks."""
    jobs = plan.jobs[row.run][:: plan.scopes[row.run].seeds] * bool(plan.scopes[row.run].tracks)
    labels = {problem.scenario: label for label, problem in SUITE.items()}
    return {labels[job.scenario]: job for job in jobs}


def _gains(rival: Array, own: Array) -> list[Number]:
    """From arrays (cases, seeds, instances): each case's gain, then the mean of those."""
    scale = rival.mean(axis=(1, 2), keepdims=True)
    rival, own = (np.vstack([x / scale, (x / scale).mean(0, keepdims=True)]) for x in (rival, own))
    return percent(rival, own, rival)


class _AcrossProblems(Table):
    """Its problems are those of the first row's tracks."""

    def check(self, plan: Plan) -> None:
        labels = set(_tuned_on(plan, self.rows[0]))
        own = [set(_tuned_on(plan, row)) for row in self.rows]
        if not labels or any(each and not each >= labels for each in own):
            raise InputError(f"{self.file} needs tracks on its first row, and none fewer on others")


class Problems(_AcrossProblems):
    """A block of lines for each measure, with a line per policy and a column per problem."""

    kind: Literal["problems"]

    def _of(self, plan: Plan, row: Row) -> list[Measurement]:
        episodes, tuned = max(2, plan.sizes.test_episodes // 16), _tuned_on(plan, row)
        return [
            Measurement(on_problems, tuned.get(label) or plan.first_job(row), (episodes, label))
            for label in _tuned_on(plan, self.rows[0])
        ]

    def measurements(self, plan: Plan) -> list[Measurement]:
        return [each for row in self.rows for each in self._of(plan, row)]

    def table(self, plan: Plan) -> Captioned:
        played = [gather(self._of(plan, row), plan.store) for row in self.rows]
        lines = []
        for measure, heading in _MEASURES.items():
            means = np.array([np.mean(each[measure].tolist(), axis=1) for each in played])
            lines += [
                {"Measure": heading, "Policy": row.name}
                | dict(zip(played[0]["problem"], (Number(v, ",.0f") for v in own), strict=True))
                | {f"Worst, times {self.rows[0].name}": Number((own / means[0]).max(), ".2f")}
                for row, own in zip(self.rows, means, strict=True)
            ]
        return pd.DataFrame(lines), (
            f"Means over {len(played[0][measure][0])} test instances, for the first training "
            f"seed. A policy that takes a preference has {_PREFERENCE}. Of any other front, the "
            "member that suits those weights was chosen on validation instances of its own problem."
        )


class General(_AcrossProblems):
    """The last row's one policy, against rivals tuned on each problem. Gains are over the first."""

    kind: Literal["general"]

    def check(self, plan: Plan) -> None:
        super().check(plan)
        if not all(_tuned_on(plan, row) for row in self.rows[:-1]):
            raise InputError(f"every row of {self.file} but the last needs tracks")

    def measurements(self, plan: Plan) -> list[Measurement]:
        return [
            Measurement(front_on, job, (label, rival.sizes.test_episodes))
            for label, rival in _tuned_on(plan, self.rows[0]).items()
            for job in plan.seeds(self.rows[-1])
        ]

    def table(self, plan: Plan) -> Captioned:
        tuned = {row.name: _tuned_on(plan, row) for row in self.rows[:-1]}
        firsts = {k: plan.store.get(job.key) for k, job in tuned[self.rows[0].name].items()}
        played = gather(self.measurements(plan), plan.store)
        played.index = pd.Index(np.repeat(list(firsts), len(played) // len(firsts)))
        lines: dict[str, dict[str, Any]] = {
            label: {"Problem": label}
            | {
                f"HV: {name}": Number(plan.store.get(jobs[label].key).hypervolume, ".3f")
                for name, jobs in tuned.items()
            }
            | {
                f"HV: {self.rows[-1].name}": mean(
                    (hypervolume(run.box.normalise(f)) for f in played["front"][[label]]),
                    ".3f",
                    interval=True,
                )
            }
            for label, run in firsts.items()
        }
        timed = [label for label, run in firsts.items() if set(COMPARED) <= set(run.minimised)]
        for heading, column in zip(_GAINS * bool(timed), COMPARED.columns, strict=False):
            rival = np.array([[getattr(firsts[label].points[0], column)] for label in timed])
            own = np.array([played[column][[label]].tolist() for label in timed])
            for label, gain in zip([*timed, "Mean"], _gains(rival, own), strict=True):
                lines.setdefault(label, {"Problem": label})[heading] = gain
        return pd.DataFrame(lines.values()).fillna("-"), (
            "Hypervolumes are in each problem's fixed box, on its own objectives and test "
            f"instances. Gains are over {self.rows[0].name}, paired by instance, at {_PREFERENCE} "
            f"on every problem. Intervals are 95%, and cover {len(plan.seeds(self.rows[-1]))} "
            "training seeds. The rivals were tuned on each problem."
        )


class Transfer(Table):
    """The first row's policy against gangs, on generated terminals of shapes it hasn't met."""

    kind: Literal["transfer"]

    def measurements(self, plan: Plan) -> list[Measurement]:
        episodes = max(2, plan.sizes.test_episodes // 8)
        terminals = 50 if episodes > 2 else 3
        return [Measurement(unseen, job, (terminals, episodes)) for job in plan.seeds(self.rows[0])]

    def table(self, plan: Plan) -> Captioned:
        seeds = [pd.DataFrame(each.rows(plan.store)) for each in self.measurements(plan)]
        names = {"terminal": "Terminal", "cranes": "Cranes", "fleet": "Trucks", "tasks": "Tasks"}
        table = seeds[0][list(names)].rename(columns=names).astype(object)
        table.loc[len(table)] = ["Mean", "-", "-", "-"]
        for heading, column in zip(_GAINS, COMPARED.columns, strict=True):
            rival, own = np.array([seed[column].tolist() for seed in seeds]).transpose(2, 1, 0, 3)
            table[heading] = pd.Series(_gains(rival, own), dtype=object)
            if column == "turnaround_min":
                least = 100 * (1 - own.mean(axis=-1) / rival.mean(axis=-1)).min()
        return table, (
            f"Gains over gangs tuned on each terminal, at {_PREFERENCE}, on {own.shape[-1]} paired "
            f"test instances. Intervals are 95%, and cover {len(seeds)} training seeds. The least "
            f"gain in turnaround of any seed on any terminal is {least:.1f}%."
        )

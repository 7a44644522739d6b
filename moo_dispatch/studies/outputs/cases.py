"""Total idle time on several cases, like the tables of the thesis's chapters 4 and 6.

Arrays here have the shape (cases, training seeds, instances), and their last case is the mean.
"""

from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field

from moo_dispatch.analysis.idle import idle, imitation, offline
from moo_dispatch.analysis.measurements import Measurement, gather
from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError
from moo_dispatch.experiments.hindsight import LABEL, STARTS
from moo_dispatch.experiments.jobs import MAX_TASKS
from moo_dispatch.reporting.cells import Number, mean, percent
from moo_dispatch.reporting.front_plots import plot_against
from moo_dispatch.reporting.style import Panels
from moo_dispatch.studies.outputs.base import (
    Captioned,
    Figure,
    Output,
    Table,
    thesis_cell,
    thesis_cells,
)
from moo_dispatch.studies.plan import Plan, Row
from moo_dispatch.terminal.cases import Case

_INTERVALS = "Intervals are 95%, and cover the noise of training where there are several seeds."
_SIZES = ("cranes", "trucks", "tasks")


def _with_mean(values: ArrayLike, cases: int) -> Array:
    """Cases share their instances' seeds, so their mean too has a value per instance."""
    by_case = np.reshape(values, (cases, -1, np.shape(values)[-1]))
    return np.vstack([by_case, by_case.mean(axis=0, keepdims=True)])


def _means(values: Array) -> list[Number]:
    return [Number(each, ",.0f") for each in values.mean(axis=(1, 2))]


def _cost(plan: Plan, row: Row) -> dict[str, Any]:
    """Of one training, on average."""
    runs = [plan.store.get(job.key) for job in plan.seeds(row)]
    return {
        "Seeds": len(runs),
        "Episodes": mean((run.episodes for run in runs), ",.0f"),
        "Seconds": mean((run.seconds for run in runs), ".0f"),
    }


def _idle_on(plan: Plan, row: Row, case: Case) -> list[Measurement]:
    """A case that only spells out its scenario's own values shares that one's measurements."""
    plain = Case(case.scenario)
    shared = plain if plain.build() == case.build() else case
    return [Measurement(idle, job, (shared,)) for job in plan.seeds(row)]


class _OnCases(Output):
    cases: list[Case] = Field(default=[], max_length=100)  # by default, the first row's scenarios
    thesis: dict[str, list[str | float]] = {}  # columns, for a table with a line per case

    def _cases(self, plan: Plan) -> list[Case]:
        job = plan.first_job(self.rows[0])
        if self.cases or job.mix:
            return self.cases or [Case(each.name) for each in job.mix]
        plain = Case(job.scenario.name, job.scenario.trucks)
        sized = Case(plain.scenario, plain.trucks, job.scenario.cranes, job.scenario.tasks)
        if sized.build() != job.scenario:
            raise InputError(f"{self.file} needs cases, or a built-in scenario")
        return [plain if plain.build() == job.scenario else sized]

    def check(self, plan: Plan) -> None:
        super().check(plan)
        cases = self._cases(plan)
        if max(case.build().tasks for case in cases) > MAX_TASKS:
            raise InputError(f"the cases of {self.file} are limited to {MAX_TASKS:,} tasks")
        if any(len(column) != len(cases) for column in self.thesis.values()):
            raise InputError(f"a thesis column of {self.file} needs a value for each case")

    def measurements(self, plan: Plan) -> list[Measurement]:
        cases = self._cases(plan)
        return [each for row in self.rows for case in cases for each in _idle_on(plan, row, case)]

    def _idle_s(self, plan: Plan, row: Row) -> Array:
        cases = self._cases(plan)
        measured = gather([m for case in cases for m in _idle_on(plan, row, case)], plan.store)
        return _with_mean(measured["idle_s"].tolist(), len(cases))

    def _by_case(self, plan: Plan, columns: dict[str, list[Number]]) -> pd.DataFrame:
        """The mean is shown only for the scenarios of a mix."""
        thesis = {f"Thesis's {h}": [*map(thesis_cell, v), "-"] for h, v in self.thesis.items()}
        table = pd.DataFrame({"Case": [*map(str, self._cases(plan)), "Mean"], **columns, **thesis})
        return table if not self.cases and len(table) > 2 else table[:-1]

    def _training(self, plan: Plan) -> str:
        costs = [
            f"{row.name} {cost['Seeds']} x {cost['Episodes']} episodes and {cost['Seconds']} s"
            for row in self.rows
            if (cost := _cost(plan, row))["Episodes"].value
        ]
        listed = f" Training, as seeds times the cost of each: {'; '.join(costs)}."
        return _INTERVALS + listed * bool(costs)


class Idle(_OnCases, Table):
    """Like Table 4.3: a line per method. The first is the one to beat."""

    kind: Literal["idle"]

    def table(self, plan: Plan) -> Captioned:
        base, lines = self._idle_s(plan, self.rows[0]), list[dict[str, Any]]()
        for row in self.rows:
            own = self._idle_s(plan, row)
            lines.append(
                {
                    "Method": row.name,
                    **dict(zip([*map(str, self._cases(plan)), "Mean"], _means(own), strict=True)),
                    "Less idle time (%)": percent(base, own, base)[-1] if lines else "-",
                    **_cost(plan, row),
                    **thesis_cells(row, plan.first_job(row).scenario.trucks),
                }
            )
        return pd.DataFrame(lines), (
            f"Means over the training seeds and {base.shape[-1]} test instances of each case. The "
            f"gain is the mean's over {self.rows[0].name}, paired by instance. {_INTERVALS}"
        )


class IdleByCase(_OnCases, Table):
    """Like Table 4.4: a line per case, with each method's gain over the first."""

    kind: Literal["idle-by-case"]

    def table(self, plan: Plan) -> Captioned:
        first, *others = self.rows
        base = self._idle_s(plan, first)
        columns = {f"{first.name} (s)": _means(base)} | {
            f"{row.name} (%)": percent(base, self._idle_s(plan, row), base) for row in others
        }
        return self._by_case(plan, columns), (
            f"How much less idle time than {first.name}, on {base.shape[-1]} paired test "
            f"instances. {self._training(plan)}"
        )


class Offline(_OnCases, Table):
    """Like Table 4.6. The search starts from the last row's policy, on one test instance in 16."""

    kind: Literal["offline"]

    def _searches(self, plan: Plan) -> list[Measurement]:
        job, swaps = plan.first_job(self.rows[-1]), plan.scopes[self.rows[-1].run].swaps
        return [
            Measurement(offline, job, (case, instance, swaps))
            for case in self._cases(plan)
            for instance in range(max(2, job.sizes.test_episodes // 16))
        ]

    def measurements(self, plan: Plan) -> list[Measurement]:
        return [*super().measurements(plan), *self._searches(plan)]

    def table(self, plan: Plan) -> Captioned:
        searches, cases = self._searches(plan), len(self._cases(plan))
        found = gather(searches, plan.store)["idle_s"].to_numpy().reshape(cases, -1)
        found, count = _with_mean(found, cases), found.shape[1]
        columns = {f"{LABEL.capitalize()} (s)": _means(found)} | {
            f"{row.name} (%)": percent(self._idle_s(plan, row)[..., :count], found, found)
            for row in self.rows
        }
        return self._by_case(plan, columns), (
            f"How much more idle time than the search, on the first {count} test instances of each "
            f"case, paired. On each it tries {searches[0].arguments[-1]:,} swaps from each of "
            f"{STARTS} episodes of {self.rows[-1].name}. A longer search would find less idle time "
            f"still, so the gaps to the true optimum are larger. {_INTERVALS}"
        )


class Imitation(_OnCases, Table):
    """Like Table 6.2."""

    kind: Literal["imitation"]
    split: Literal["training", "test"] = "test"

    def check(self, plan: Plan) -> None:
        super().check(plan)
        replays = plan.first_job(self.rows[0]).solver.replays_training and not self.cases
        if self.split == "training" and not replays:
            raise InputError(
                f"{self.file} can replay the training of imitation alone, on its own cases"
            )

    def measurements(self, plan: Plan) -> list[Measurement]:
        """Each seed has training instances of its own, so only the first seed's are replayed."""
        jobs = plan.seeds(self.rows[0])[: 1 if self.split == "training" else None]
        cases = self._cases(plan)
        return [Measurement(imitation, job, (case, self.split)) for case in cases for job in jobs]

    def table(self, plan: Plan) -> Captioned:
        measured = gather(self.measurements(plan), plan.store)
        teacher, pupil, agreement = (
            _with_mean(measured[name].tolist(), len(self._cases(plan)))
            for name in ("teacher_s", "pupil_s", "agreement")
        )
        whole = np.ones_like(agreement)
        columns = {
            "supply-demand (s)": _means(teacher),
            f"{self.rows[0].name} (s)": _means(pupil),
            "Gap (%)": percent(pupil, teacher, teacher),
            "Agreement (%)": percent(agreement, 0 * whole, whole, ".2f"),
        }
        which = "test instances" if self.split == "test" else "training instances of seed 0 alone"
        return self._by_case(plan, columns), (
            f"Total idle time on {teacher.shape[-1]} paired {which}. Agreement is counted in the "
            "network's own episodes, at decisions with more than one allowed crane. "
            f"{self._training(plan)}"
        )


class IdleAgainst(_OnCases, Figure):
    """Like Figure 4.3, against whichever of cranes, trucks and tasks the cases vary."""

    kind: Literal["idle-against"]

    def panels(self, plan: Plan) -> tuple[Panels, str]:
        points = pd.DataFrame(
            {"label": row.name, "idle_total_s": np.mean(measured["idle_s"])}
            | measured
            | {size: getattr(case.build(), size) for size in _SIZES}
            for row in self.rows
            for case in self._cases(plan)
            for seed in _idle_on(plan, row, case)
            for measured in seed.rows(plan.store)
        )
        size = max(_SIZES, key=lambda size: points[size].nunique())
        caption = (
            f"Means over {len(points['idle_s'][0])} test instances. A crane's makespan runs from "
            "the start to the end of its last move."
        )
        if points["seed"].nunique() > 1:
            caption += " Bands reach from the best training seed to the worst."
        measures = ("idle_total_s", "crane_makespan_min")
        return [[partial(plot_against, points, size, measure) for measure in measures]], caption

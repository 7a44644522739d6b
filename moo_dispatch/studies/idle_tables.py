"""Tables of idle time alone, like those of the thesis's chapters 4 and 6.

Arrays here have the shape (cases, training seeds, instances), and their last case is the mean.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from moo_dispatch.analysis.follow_ups import gather
from moo_dispatch.arrays import Array
from moo_dispatch.experiments.hindsight import LABEL, STARTS
from moo_dispatch.metrics.intervals import joint_half_width
from moo_dispatch.studies.files import Output, Row
from moo_dispatch.studies.measuring import idle_of, of_imitation, of_offline
from moo_dispatch.studies.plan import Plan
from moo_dispatch.studies.tables import Captioned, thesis_cell, thesis_cells

_INTERVALS = "Intervals are 95%, and cover the luck of training where there are several seeds."


def _with_mean(values: ArrayLike, cases: int) -> Array:
    """Cases share their instances' seeds, so their mean too has a value per instance."""
    by_case = np.reshape(values, (cases, -1, np.shape(values)[-1]))
    return np.vstack([by_case, by_case.mean(axis=0, keepdims=True)])


def _idle_s(plan: Plan, output: Output, row: Row) -> Array:
    cases = plan.cases(output)
    follow_ups = [each for case in cases for each in idle_of(plan, row, case)]
    return _with_mean(gather(follow_ups, plan.store)["idle_s"].tolist(), len(cases))


def _percent(values: Array, others: Array, base: Array, spec: str = "z.1f") -> list[str]:
    """For each case, `values` less `others` as a share of the base's mean."""
    scales, cells = 100 / base.mean(axis=(1, 2), keepdims=True), []
    for more, less in zip(scales * values, scales * others, strict=True):
        paired = more.mean(axis=0) - less.mean(axis=0)
        spread = joint_half_width(paired, more.mean(axis=1), less.mean(axis=1))
        cells.append(f"{paired.mean():{spec}} ± {spread:{spec}}")
    return cells


def _means(values: Array) -> list[str]:
    return [f"{mean:,.0f}" for mean in values.mean(axis=(1, 2))]


def _by_case(plan: Plan, output: Output, columns: dict[str, list[str]]) -> pd.DataFrame:
    """The mean is shown only for the scenarios of a mix."""
    thesis = {
        f"Thesis's {heading}": [*map(thesis_cell, values), "-"]
        for heading, values in output.thesis.items()
    }
    table = pd.DataFrame({"Case": [*map(str, plan.cases(output)), "Mean"]} | columns | thesis)
    return table if not output.cases and len(table) > 2 else table[:-1]


def _cost(plan: Plan, row: Row) -> dict[str, str]:
    """Of one training, on average."""
    runs = [plan.store.get(job.key) for job in plan.seeds(row)]
    episodes, seconds = np.mean([(run.episodes, run.seconds) for run in runs], axis=0)
    return {"Seeds": str(len(runs)), "Episodes": f"{episodes:,.0f}", "Seconds": f"{seconds:.0f}"}


def _training(plan: Plan, output: Output) -> str:
    costs = [
        f"{row.name} {cost['Seeds']} x {cost['Episodes']} episodes and {cost['Seconds']} s"
        for row in output.rows
        if (cost := _cost(plan, row))["Episodes"] != "0"
    ]
    listed = f" Training, as seeds times the cost of each: {'; '.join(costs)}."
    return _INTERVALS + listed * bool(costs)


def idle(plan: Plan, output: Output) -> Captioned:
    """Like Table 4.3: a line per method. The first is the one to beat."""
    base, lines = _idle_s(plan, output, output.rows[0]), list[dict[str, str]]()
    for row in output.rows:
        own = _idle_s(plan, output, row)
        lines.append(
            {"Method": row.name}
            | dict(zip([*map(str, plan.cases(output)), "Mean"], _means(own), strict=True))
            | {"Less idle time (%)": _percent(base, own, base)[-1] if lines else "-"}
            | _cost(plan, row)
            | thesis_cells(row, plan.first_job(row).scenario.trucks)
        )
    caption = (
        f"Means over the training seeds and {base.shape[-1]} test instances of each case. The gain "
        f"is the mean's over {output.rows[0].name}, paired by instance. {_INTERVALS}"
    )
    return pd.DataFrame(lines).fillna("-"), caption


def idle_by_case(plan: Plan, output: Output) -> Captioned:
    """Like Table 4.4: a line per case, with each method's gain over the first."""
    first, *others = output.rows
    base = _idle_s(plan, output, first)
    columns = {f"{first.name} (s)": _means(base)} | {
        f"{row.name} (%)": _percent(base, _idle_s(plan, output, row), base) for row in others
    }
    caption = (
        f"How much less idle time than {first.name}, on {base.shape[-1]} paired test instances. "
        f"{_training(plan, output)}"
    )
    return _by_case(plan, output, columns), caption


def offline(plan: Plan, output: Output) -> Captioned:
    """Like Table 4.6."""
    searches, cases = of_offline(plan, output), len(plan.cases(output))
    count = len(searches) // cases
    found = _with_mean(gather(searches, plan.store)["idle_s"].to_numpy().reshape(-1, count), cases)
    columns = {f"{LABEL.capitalize()} (s)": _means(found)} | {
        f"{row.name} (%)": _percent(_idle_s(plan, output, row)[..., :count], found, found)
        for row in output.rows
    }
    caption = (
        f"How much more idle time than the search, on the first {count} test instances of each "
        f"case, paired. On each it tries {searches[0].arguments[-1]:,} swaps from each of {STARTS} "
        f"episodes of {output.rows[-1].name}. A longer search would find less idle time still, so "
        f"the gaps to the true optimum are larger. {_INTERVALS}"
    )
    return _by_case(plan, output, columns), caption


def imitation(plan: Plan, output: Output) -> Captioned:
    """Like Table 6.2."""
    measured = gather(of_imitation(plan, output), plan.store)
    teacher, pupil, agreement = (
        _with_mean(measured[name].tolist(), len(plan.cases(output)))
        for name in ("teacher_s", "pupil_s", "agreement")
    )
    whole = np.ones_like(agreement)
    columns = {
        "supply-demand (s)": _means(teacher),
        f"{output.rows[0].name} (s)": _means(pupil),
        "Gap (%)": _percent(pupil, teacher, teacher),
        "Agreement (%)": _percent(agreement, 0 * whole, whole, ".2f"),
    }
    instances = "test instances" if output.split == "test" else "training instances of seed 0 alone"
    caption = (
        f"Total idle time on {teacher.shape[-1]} paired {instances}. Agreement is counted in the "
        "network's own episodes, at decisions with more than one allowed crane. "
        f"{_training(plan, output)}"
    )
    return _by_case(plan, output, columns), caption

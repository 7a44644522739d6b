"""Tables of idle time alone, like those of the thesis's chapters 4 and 6."""

import numpy as np
import pandas as pd

from moo_dispatch.analysis.follow_ups import gather
from moo_dispatch.arrays import Array
from moo_dispatch.experiments.hindsight import LABEL, STARTS
from moo_dispatch.reporting.tables import with_interval
from moo_dispatch.studies.files import Output, Row
from moo_dispatch.studies.measuring import idle_of, of_imitation, of_offline
from moo_dispatch.studies.plan import Plan
from moo_dispatch.studies.tables import Captioned, thesis_cell, thesis_cells


def _idle_s(plan: Plan, output: Output, row: Row) -> Array:
    """Shape (cases, instances)."""
    follow_ups = [idle_of(plan, row, case) for case in plan.cases(output)]
    return np.array(gather(follow_ups, plan.store)["idle_s"].tolist())


def _with_mean(values: Array) -> Array:
    """Cases share their instances' seeds, so their mean too has a value per instance."""
    return np.vstack([values, values.mean(axis=0)])


def _percent(differences: Array, base: Array) -> list[str]:
    """For each case, a paired difference as a share of the base's mean."""
    shares = 100 * differences / base.mean(axis=1, keepdims=True)
    return [with_interval(line, "z.1f") for line in shares]


def _means(values: Array) -> list[str]:
    return [f"{mean:,.0f}" for mean in values.mean(axis=1)]


def _by_case(plan: Plan, output: Output, columns: dict[str, list[str]]) -> pd.DataFrame:
    """`columns` end with the mean, which is shown only for the scenarios of a mix."""
    thesis = {
        f"Thesis's {heading}": [*map(thesis_cell, values), "-"]
        for heading, values in output.thesis.items()
    }
    table = pd.DataFrame({"Case": [*map(str, plan.cases(output)), "Mean"]} | columns | thesis)
    return table if not output.cases and len(table) > 2 else table[:-1]


def _costs(plan: Plan, output: Output) -> str:
    fronts = (next(plan.fronts(row)) for row in output.rows)
    costs = [f"{f.label} {f.episodes:,} episodes, {f.seconds:.0f} s" for f in fronts if f.episodes]
    return f"Training, with seed 0: {'; '.join(costs) or 'none'}."


def idle(plan: Plan, output: Output) -> Captioned:
    """Like Table 4.3: a line per method. The first is the one to beat."""
    base, lines = _with_mean(_idle_s(plan, output, output.rows[0])), list[dict[str, str]]()
    for row in output.rows:
        own, front = _with_mean(_idle_s(plan, output, row)), next(plan.fronts(row))
        lines.append(
            {"Method": front.label}
            | dict(zip([*map(str, plan.cases(output)), "Mean"], _means(own), strict=True))
            | {"Less idle time (%)": _percent(base - own, base)[-1] if lines else "-"}
            | {"Episodes": f"{front.episodes:,}", "Seconds": f"{front.seconds:.0f}"}
            | thesis_cells(row, front.run.trucks)
        )
    caption = (
        f"Means over {base.shape[1]} test instances of each case, for training seed 0. The gain is "
        f"the mean's over {output.rows[0].name}, paired by instance, with its 95% interval."
    )
    return pd.DataFrame(lines).fillna("-"), caption


def idle_by_case(plan: Plan, output: Output) -> Captioned:
    """Like Table 4.4: a line per case, with each method's gain over the first."""
    first, *others = output.rows
    base = _with_mean(_idle_s(plan, output, first))
    columns = {f"{first.name} (s)": _means(base)} | {
        f"{row.name} (%)": _percent(base - _with_mean(_idle_s(plan, output, row)), base)
        for row in others
    }
    caption = (
        f"How much less idle time than {first.name}, on {base.shape[1]} paired test instances, "
        f"with 95% intervals. {_costs(plan, output)}"
    )
    return _by_case(plan, output, columns), caption


def offline(plan: Plan, output: Output) -> Captioned:
    """Like Table 4.6."""
    searches = of_offline(plan, output)
    found = gather(searches, plan.store)["idle_s"].to_numpy().reshape(len(plan.cases(output)), -1)
    found, count = _with_mean(found), found.shape[1]
    columns = {f"{LABEL.capitalize()} (s)": _means(found)} | {
        f"{row.name} (%)": _percent(
            _with_mean(_idle_s(plan, output, row))[:, :count] - found, found
        )
        for row in output.rows
    }
    caption = (
        f"How much more idle time than the search, on the first {count} test instances of each "
        f"case, paired, with 95% intervals. On each it tries {searches[0].arguments[-1]:,} swaps "
        f"from each of {STARTS} episodes of {output.rows[-1].name}. A longer search would find "
        "less idle time still, so the gaps to the true optimum are larger."
    )
    return _by_case(plan, output, columns), caption


def imitation(plan: Plan, output: Output) -> Captioned:
    """Like Table 6.2."""
    measured = gather(of_imitation(plan, output), plan.store)
    teacher, pupil, agreement = (
        _with_mean(np.array(measured[name].tolist()))
        for name in ("teacher_s", "pupil_s", "agreement")
    )
    columns = {
        "supply-demand (s)": _means(teacher),
        f"{output.rows[0].name} (s)": _means(pupil),
        "Gap (%)": _percent(pupil - teacher, teacher),
        "Agreement (%)": [with_interval(100 * line, ".2f") for line in agreement],
    }
    caption = (
        f"Total idle time on {teacher.shape[1]} paired {output.split} instances, with 95% "
        "intervals. Agreement is counted in the network's own episodes, at decisions with more "
        f"than one allowed crane. {_costs(plan, output)}"
    )
    return _by_case(plan, output, columns), caption

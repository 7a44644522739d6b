"""Fixing a version of the suite: its best-known fronts, from everything that is published."""

from collections.abc import Iterable

from moo_dispatch.arrays import Array
from moo_dispatch.experiments.best_known import BestKnown, Frozen
from moo_dispatch.experiments.published import SUITE_STUDY
from moo_dispatch.problems.registry import SUITE, label_of
from moo_dispatch.studies.outputs.replayed import LookAhead
from moo_dispatch.studies.running import Planned

BOUNDING_RUN = "tuned-rule"


def _published(planned: Iterable[Planned]) -> dict[str | None, list[Array]]:
    """By problem, the results of each run and of each front with look-ahead."""
    results: dict[str | None, list[Array]] = {}
    for study, plan in planned:
        found = [
            (job, plan.store.get(job.key).objectives)
            for job in plan.all_jobs
            if job.key in plan.store
        ]
        for output in (each for each in study.outputs if isinstance(each, LookAhead)):
            found += [(plan.first_job(row), output.fronts(plan, row)[1]) for row in output.rows]
        for job, values in found:
            label = label_of(job.scenario)
            if label and job.objectives == SUITE[label].objectives:
                results.setdefault(label, []).append(values)
    return results


def freeze(planned: dict[str, Planned]) -> Frozen:
    published, plan = _published(planned.values()), planned[SUITE_STUDY].plan
    bounding = {label_of(j.scenario): plan.store.get(j.key) for j in plan.jobs[BOUNDING_RUN]}
    return Frozen(
        problems={name: BestKnown.of(published[name], bounding[name].objectives) for name in SUITE}
    )

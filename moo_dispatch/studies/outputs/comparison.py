"""The files of `pareto`: all of a study's runs, and perhaps the published ones beside them."""

from pathlib import Path
from typing import Literal

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.comparisons import CONTENTS, Contents
from moo_dispatch.experiments.jobs import sizes_for
from moo_dispatch.experiments.published import STORE, published_runs
from moo_dispatch.files import write_output
from moo_dispatch.reporting.comparison import ANYTIME_FILES, FILES, Comparison
from moo_dispatch.studies.outputs.base import Output
from moo_dispatch.studies.plan import Plan, Row


def _published_keys(plan: Plan) -> list[str]:
    features, keys = plan.scope.features, dict[tuple[str, int, int], str]()
    every = [run for run in published_runs() if run.job.features == features]
    for problem in plan.scope.problems():
        scenario, mix = problem.scenario, [each.name for each in problem.mix]
        runs = [
            run
            for run in every
            if (run.job.scenario.resized(scenario.trucks), run.job.mix) == (scenario, mix)
            and (run.minimised, run.job.problem_version) == (problem.objectives, problem.version)
        ]
        fleets = sorted({run.trucks for run in runs})
        if scenario.trucks not in fleets:
            others = f"for {', '.join(map(str, fleets))} trucks, not {scenario.trucks}"
            raise InputError(
                f"for {scenario.name} with {scenario.cranes} cranes, {scenario.tasks} tasks, "
                f"{features} features and the objectives {','.join(problem.objectives)}, "
                + (f"runs are published {others}" if fleets else "no runs are published")
            )
        keys |= {(r.solver, r.trucks, r.seed): r.key for r in runs if r.trucks == scenario.trucks}
    return list(keys.values())


class ComparisonFiles(Output):
    kind: Literal["comparison"] = "comparison"
    file: Literal["pareto"] = "pareto"
    title: str = "Comparison"
    rows: list[Row] = []
    published: bool = False

    def check(self, plan: Plan) -> None:
        if self.rows or not (plan.jobs or self.published):
            raise InputError("a comparison is of all the study's runs: it needs some, and no rows")
        every = self.model_copy(update={"rows": [Row(run=name) for name in plan.jobs]})
        Output.check(every, plan)
        if len({(jobs[0].name, jobs[0].features) for jobs in plan.jobs.values()}) < len(plan.jobs):
            raise InputError("a comparison can't hold one solver twice; use an indicators table")
        self._contents(plan)

    def files(self, plan: Plan) -> list[str]:
        curves = any(job.sizes.curve_episodes or job.read_at for job in plan.all_jobs)
        return [*FILES, *ANYTIME_FILES * curves, CONTENTS]

    def _contents(self, plan: Plan) -> Contents:
        return Contents(
            runs=[job.key for job in plan.all_jobs],
            published=_published_keys(plan) if self.published else [],
            test_episodes=sizes_for(plan.scope.problems()[0], plan.sizes).test_episodes,
        )

    def comparison(self, plan: Plan) -> Comparison:
        return Comparison(self._contents(plan).load(plan.store, STORE))

    def write(self, plan: Plan, folder: Path) -> str:
        """Published runs are copied in, so that the folder is whole."""
        contents, comparison = self._contents(plan), self.comparison(plan)
        for key in contents.published:
            STORE.copy(key, plan.store)
        write_output(folder / CONTENTS, contents.model_dump_json(indent=2))
        comparison.write(folder)
        return self._section(plan, repr(comparison))

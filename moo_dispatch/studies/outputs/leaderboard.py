"""The files of `suite`: all of a study's runs, and perhaps the published ones beside them."""

from pathlib import Path
from typing import Literal

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.entries import Entered, published_entries, write_entries
from moo_dispatch.experiments.profiles import Sizes
from moo_dispatch.problems.registry import label_of
from moo_dispatch.reporting.leaderboard import FILES, Leaderboard
from moo_dispatch.studies.outputs.base import Output
from moo_dispatch.studies.plan import Plan, Row


class LeaderboardFiles(Output):
    kind: Literal["leaderboard"] = "leaderboard"
    file: Literal["leaderboard"] = "leaderboard"
    title: str = "Leaderboard"
    rows: list[Row] = []
    published: bool = False

    def check(self, plan: Plan) -> None:
        if self.rows or not (plan.jobs or self.published):
            raise InputError("a leaderboard is of all the study's runs: it needs some, and no rows")
        for name, jobs in plan.jobs.items():
            if not plan.scopes[name].tracks or jobs[0].sizes.front_size != Sizes().front_size:
                raise InputError(f"on a leaderboard, {name} needs tracks, and no more preferences")

    def files(self, plan: Plan) -> list[str]:  # noqa: ARG002
        return list(FILES)

    def entered(self, plan: Plan) -> list[Entered]:
        own = [
            Entered(plan.store.get(job.key), plan.store).named(name)
            for name, jobs in plan.jobs.items()
            for job in jobs
        ]
        labels = [label_of(problem.scenario) for problem in plan.scope.problems()]
        others = published_entries() if self.published else []
        return own + [each for each in others if each.place[0] in labels]

    def write(self, plan: Plan, folder: Path) -> str:
        entered = self.entered(plan)
        board = Leaderboard([each.run for each in entered])
        if plan.store.folder == folder / "runs":  # else the folder is for figures alone
            write_entries(entered, folder)
        board.write(folder)
        images = "".join(f"\n![]({name})\n" for name in FILES if name.endswith(".png"))
        return self._section(plan, repr(board) + images)

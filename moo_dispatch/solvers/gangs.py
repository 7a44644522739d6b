"""`gangs` as a solver: today's practice, with its one number tuned."""

from pydantic import PositiveInt

from moo_dispatch.objectives import Objectives
from moo_dispatch.policies.expression import Expression
from moo_dispatch.policies.rules import gangs
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import Problem
from moo_dispatch.solvers.presets import presets
from moo_dispatch.solvers.racing import Raced

LIST_WEIGHTS = (1.0, 0.0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1.25, 1.5, 1.75, 2.0)


@settings
class Gangs(Raced):
    """One policy: the rule `gangs`, at the weight of lists that validates best."""

    most_tasks: PositiveInt = 10_000_000
    version = 1

    def candidates(self, problem: Problem) -> list[Expression]:  # noqa: ARG002
        return [gangs(weight) for weight in LIST_WEIGHTS]

    def objectives(self, problem: Problem) -> Objectives:
        """Gangs are sized to get ships away. For idle time alone, they would ignore the lists."""
        return Objectives(
            "turnaround" if "turnaround" in problem.objectives else problem.objectives.main
        )


PRESETS = {"gangs": presets(Gangs(), (300, 2000, 2000), features="extended")}

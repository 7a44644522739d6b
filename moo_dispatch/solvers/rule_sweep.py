"""Solvers that train nothing."""

from collections.abc import Iterator

from moo_dispatch.policies.base import Member
from moo_dispatch.policies.rules import RULES, rule_sweep
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import BaseSolver, Checkpoint, Problem
from moo_dispatch.solvers.presets import presets


@settings
class RuleSweep(BaseSolver):
    """`supply-demand`, with its travel weight swept from 64 down to 0.25."""

    version = 1
    trains = False

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:  # noqa: ARG002
        objectives, members = problem.objectives, []
        for rule, weight in rule_sweep(problem.features, problem.front_size):
            named = objectives.time_against_distance(weight)
            if len(objectives) > 1 or named[objectives.main] == 1:
                members.append(Member(rule, objectives.at(objectives.weights(named))))
        yield Checkpoint(members)


@settings
class Rule(BaseSolver):
    name: str
    version = 1
    trains = False

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:  # noqa: ARG002
        yield Checkpoint([Member(RULES[self.name])])


PRESETS = {"rule-sweep": presets(RuleSweep())}

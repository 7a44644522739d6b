"""Solvers that train nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

from moo_dispatch.policies.base import Member
from moo_dispatch.policies.rules import RULES, rule_sweep
from moo_dispatch.solvers.base import Checkpoint, Problem


@dataclass(frozen=True)
class RuleSweep:
    """`supply-demand`, with its travel weight swept from 64 down to 0.25."""

    builds_on = ()

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:  # noqa: ARG002
        yield Checkpoint(rule_sweep(problem.features, problem.front_size))


@dataclass(frozen=True)
class Rule:
    name: str
    builds_on = ()

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:  # noqa: ARG002
        yield Checkpoint([Member(RULES[self.name])])

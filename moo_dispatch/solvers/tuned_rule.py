"""`tuned-rule`: the best front from a grid of short rules."""

from collections.abc import Sequence
from itertools import chain, product

from pydantic import PositiveInt

from moo_dispatch.errors import InputError
from moo_dispatch.policies.expression import OPERATORS, Expression, Token
from moo_dispatch.policies.rules import uncrowded
from moo_dispatch.settings import settings
from moo_dispatch.simulator.features import CROWDED
from moo_dispatch.solvers.base import Problem
from moo_dispatch.solvers.presets import presets
from moo_dispatch.solvers.racing import Raced

Term = list[Token]


def _times(weights: Sequence[float], *terms: Term | str) -> list[Term]:
    """Each term at each weight. At 0 it is left out."""
    listed: list[Term] = [[term] if isinstance(term, str) else term for term in terms]
    return [["mul", weight, *term] if weight else [] for weight in weights for term in listed]


_EMPTY_M: list[Term] = [
    ["empty_m"],
    ["mul", "empty_m", "add", 1.0, "is_discharge"],
    ["mul", "empty_m", "add", 1.0, "mul", 3.0, "is_discharge"],
]
_WITH_NEIGHBOURS: list[Term] = [
    ["add", *term, "mul", 0.6, "sub", "onward_m", "rival_m"] for term in _EMPTY_M
]
# A rule adds up one term from each row of a family. The grid is the first family whose features
# are all there.
FAMILIES: tuple[list[list[Term]], ...] = (
    [
        [["need_s"]],
        _times((0.4, 0.08, 0.15, 0.25, 0.6, 1, 2, 4), "waste_m"),
        _times((-100, 0, -250), "is_load"),
        _times((0, -100, -300, -800, -2000), "list_share"),
        [[], *_times((-20, -60), "list_excess"), *_times((-100, -300), "is_critical")],
        _times((0, 0.08), "drive_m"),
    ],
    [
        [["workload_s"]],
        _times((0.15, 0.04, 0.08, 0.25, 0.5, 1.2), *_EMPTY_M, *_WITH_NEIGHBOURS),
        _times((-150, 0, -350), "is_load"),
        _times((0, -1, -4, -15, -50), "remaining"),
        [[], *_times((40,), "working"), *_times((0.5,), "block_backlog_s")],
    ],
    [
        [["working"]],
        _times((0.002, 0.0005, 0.001, 0.003, 0.005, 0.01), *_EMPTY_M),
        _times((0, -1, 1, 2), "is_load"),
        _times((0, -0.01, -0.03, -0.1, -0.3, -0.8), "remaining"),
        _times((0, 0.3), "block_queue"),
    ],
)


def short_rules(features: tuple[str, ...]) -> list[Expression]:
    for family in FAMILIES:
        names = {
            token for row in family for term in row for token in term if isinstance(token, str)
        }
        if names <= {*features, *OPERATORS}:
            sums = ([term for term in terms if term] for terms in product(*family))
            rule = uncrowded if CROWDED in features else Expression
            return [rule(chain(["add"] * (len(terms) - 1), *terms)) for terms in sums]
    raise InputError("tuned-rule has no grid of rules for these features")


@settings
class TunedRule(Raced):
    most_tasks: PositiveInt = 10_000_000
    version = 1

    def candidates(self, problem: Problem) -> list[Expression]:
        return short_rules(problem.features)


PRESETS = {
    "tuned-rule": presets(
        TunedRule(), (1000, 10_000, 60_000), paper=TunedRule(most_tasks=60_000_000)
    )
}

"""A generation of 1,000 trees, beside the usual way: DEAP's `compile`, then SimPy.

The usual way is charged for one episode per child, timed on a sample, and for nothing else. Ours
also plays the parents again, and its time includes breeding and selection.
"""

import operator
import random
from dataclasses import replace
from functools import cache
from itertools import islice

import pytest
from deap import gp

from moo_dispatch.experiments.profiles import PROFILES
from moo_dispatch.policies.expression import OPERATORS
from moo_dispatch.policies.playing import play
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.solvers.base import Problem
from moo_dispatch.terminal.model import SCENARIOS
from tests.oracle import Terminal

TABLE = "GP generations a minute, against DEAP and SimPy"
SOLVER = replace(PROFILES["paper"].entries["gp-nsga2-thesis"].solver, finalists=1000)
SKIPPED, SAMPLE = 15, 30  # generations for the trees to grow in; trees
FUNCTIONS = vars(operator) | {
    "div": lambda a, b: a / b if abs(b) > 1e-9 else 1.0,
    "min": min,
    "max": max,
    "if_less": lambda a, b, then, otherwise: then if a < b else otherwise,
}


@cache
def grown(features):
    problem = Problem(SCENARIOS["pareto"], FEATURE_SETS[features], 0)
    generations = SOLVER.solve(problem, 10**9, 0)
    *_, last = islice(generations, SKIPPED)
    return generations, [member.policy for member in last.members], problem.validation(1)


def compiled_by_deap(expression):
    primitives = gp.PrimitiveSet("score", len(expression.features))
    primitives.renameArguments(**{f"ARG{i}": name for i, name in enumerate(expression.features)})
    for name, details in OPERATORS.items():
        primitives.addPrimitive(FUNCTIONS[name], details.arity, name)
    nodes = [primitives.mapping.get(t) or gp.Terminal(t, False, object) for t in expression.tokens]
    function = gp.compile(gp.PrimitiveTree(nodes), primitives)
    return function if expression.features else lambda: function


@pytest.mark.parametrize("features", FEATURE_SETS)
def test_the_usual_way(timed, features):
    _, trees, instance = grown(features)
    sample = random.Random(0).sample(trees, SAMPLE)

    def run():
        return [Terminal(instance, 0, tree, compiled_by_deap(tree)).run()[0] for tree in sample]

    idle_s = timed(run, TABLE, features, "DEAP and SimPy", 60 * SAMPLE / SOLVER.population)
    assert idle_s == pytest.approx([play(tree, instance).idle_total_s[0] for tree in sample])


@pytest.mark.parametrize("features", FEATURE_SETS)
def test_ours(timed, features):
    generations, *_ = grown(features)
    assert timed(lambda: next(generations), TABLE, features, "Ours", 60, rounds=5).members

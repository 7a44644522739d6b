"""`gangs`, `tuned-rule`, `inventory` and `assignment`, beyond what every solver must do."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.box import fixed_box
from moo_dispatch.experiments.policy_files import load_policy, save_policy
from moo_dispatch.experiments.profiles import PROFILES, RULE_ENTRIES
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.policies.assignment import Assignment
from moo_dispatch.policies.inventory import Inventory
from moo_dispatch.policies.matching import columns
from moo_dispatch.policies.playing import play
from moo_dispatch.policies.rules import rule_sweep
from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.solvers.base import Problem
from moo_dispatch.solvers.gangs import Gangs
from moo_dispatch.solvers.matching import TunedAssignment, TunedInventory
from moo_dispatch.solvers.tuned_rule import short_rules
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.seeds import Stream
from tests.terminals import SMALL, days, ring_instance, terminals

EXTENDED = FEATURE_SETS["extended"]
UNSEEN = draw_instances(SMALL, Stream.VALIDATION, range(100, 132))
LOAD, DISCHARGE = ("LOAD", "A"), ("DISCHARGE", "A")


def new_problem(**changes):
    return replace(Problem(SMALL, EXTENDED, 0, 11, 16), **changes)


GRIDS = [solver.candidates(new_problem()) for solver in (TunedAssignment(), TunedInventory())]


@settings(max_examples=60)
@given(terminals | days, st.sampled_from(GRIDS[0] + GRIDS[1]))
def test_a_matching_always_names_one_allowed_crane(terminal, policy):
    batch = Batch(terminal[1], ())
    while batch.decisions_left:
        seen = batch.observe()
        scores = policy.score(seen)
        assert seen.allowed[scores == 0].tolist() == [True]
        batch.step(scores)


@pytest.mark.parametrize("grid", GRIDS, ids=["assignment", "inventory"])
def test_a_matching_plays_an_episode_the_same_in_any_company(grid):
    chosen, batch = grid[::7], Batch(UNSEEN.take(slice(len(grid[::7]))), ())
    while batch.decisions_left:
        batch.step(grid[0].score_each(columns(chosen), batch.observe()))
    alone = [play(policy, UNSEEN.take([row])) for row, policy in enumerate(chosen)]
    assert np.array_equal(batch.outcomes, np.hstack(alone))


@pytest.mark.parametrize(("loading", "expected"), [(1.0, [4, 4]), (1.6, [3, 5]), (3.5, [2, 6])])
def test_inventory_shares_trucks_by_level(loading, expected):
    """Eight trucks set off at once, so they take the eight lowest levels."""
    batch = Batch(ring_instance(8, [DISCHARGE] * 20, [LOAD] * 20), ())
    policy = Inventory(horizon_s=0, loading=loading)
    chosen = [batch.step(policy.score(batch.observe()))[0] for _ in range(8)]
    assert np.bincount(chosen).tolist() == expected


@pytest.mark.parametrize("policy", [GRIDS[0][3], GRIDS[1][3]], ids=["assignment", "inventory"])
def test_a_matching_is_stored_as_its_settings_and_they_are_checked(policy, tmp_path):
    path = save_policy(policy, tmp_path / "policy")
    assert load_policy(path) == policy
    content = json.loads(path.read_text())
    for wrong in ({"depth": 10**9}, {"loading": 0}):
        path.write_text(json.dumps(content | {"architecture": wrong}))
        with pytest.raises(InputError, match="can't load the policy"):
            load_policy(path)


@pytest.mark.parametrize("name", ["tuned-rule", "inventory", "assignment"])
def test_a_tuned_baseline_beats_the_sweep(name):
    problem, box = new_problem(), fixed_box(SMALL)
    (tuned,) = PROFILES["standard"].entries[name].solver.solve(problem, 1000, 0)
    ours, sweep = (problem.play(each, UNSEEN) for each in (tuned.members, rule_sweep(EXTENDED)))
    assert hypervolume(box.normalise(ours)) > hypervolume(box.normalise(sweep))


@pytest.mark.parametrize("budget", [0, 1, 2, 7, 50, 10**6])
def test_tuning_keeps_to_any_budget_and_to_its_limit_of_tasks(budget):
    problem = new_problem()
    (tuned,) = TunedAssignment(most_tasks=60 * SMALL.tasks).solve(problem, budget, 0)
    assert problem.episodes <= min(budget, 60)
    assert {type(policy) for policy, _ in tuned.members} == {Assignment}


def test_the_solver_gangs_is_the_best_weight_for_the_main_objective():
    problem = new_problem(objectives="empty,turnaround")
    (tuned,) = Gangs().solve(problem, 10**6, 0)
    (ours,) = problem.play(tuned.members, problem.validation())
    assert ours[1] == problem.play(Gangs().candidates(problem), problem.validation())[:, 1].min()
    assert "gangs" not in RULE_ENTRIES


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_every_feature_set_has_a_grid_of_different_rules(name):
    rules = short_rules(FEATURE_SETS[name])
    assert len({rule.tokens for rule in rules}) == len(rules) > 100

"""The contract that every solver in the profiles inherits, then what is particular to each."""

import json
import random
from dataclasses import FrozenInstanceError, replace
from functools import cache
from typing import get_args

import numpy as np
import pytest
import torch
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.algorithms.moo.rvea import RVEA
from pymoo.algorithms.moo.spea2 import SPEA2
from scipy.spatial.distance import pdist

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.box import fixed_box
from moo_dispatch.experiments.profiles import PROFILES
from moo_dispatch.learning.settings import PpoSettings
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.objectives import Objectives
from moo_dispatch.policies.base import even_preferences
from moo_dispatch.policies.playing import play_members
from moo_dispatch.simplex import lattice
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.solvers import base
from moo_dispatch.solvers.base import Checkpoint, Problem
from moo_dispatch.solvers.calibration import Calibration, Spacing, calibrate, calibrate_surface
from moo_dispatch.solvers.general import ALL
from moo_dispatch.solvers.gp.solvers import Gp
from moo_dispatch.solvers.gp.trees import Grammar, seeded_deap
from moo_dispatch.solvers.own import Own
from moo_dispatch.solvers.pamoo import Pamoo
from moo_dispatch.solvers.scalarising import Scalariser, Tchebycheff, standard_ranks
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.seeds import Stream
from tests import golden_training as golden
from tests.terminals import SMALL

ENTRIES = PROFILES["quick"].entries
UNSEEN = draw_instances(SMALL, Stream.VALIDATION, range(100, 164))
TWO, THREE = Objectives(), Objectives("turnaround,idle,empty")


def new_problem(name, seed=0, features="extended"):
    bases = {other: solved(other, 0, features)[1][-1] for other in ENTRIES[name].solver.builds_on}
    return Problem(SMALL, FEATURE_SETS[features], seed, 11, 16, bases)


@cache
def solved(name, seed=0, features="extended"):
    problem = new_problem(name, seed, features)
    return problem, list(ENTRIES[name].solver.solve(problem, ENTRIES[name].budget, seed))


def front(checkpoint):
    return TWO.means(play_members(checkpoint.members, UNSEEN))


@pytest.mark.parametrize("name", ENTRIES)
class TestEverySolver:
    def test_is_frozen(self, name):
        with pytest.raises(FrozenInstanceError):
            ENTRIES[name].solver.builds_on = ()

    def test_stays_in_its_budget_with_room_to_cut_its_front(self, name):
        problem, checkpoints = solved(name)
        cut = problem.selection_episodes(len(checkpoints[-1].members))
        assert problem.episodes + cut <= ENTRIES[name].budget

    def test_gives_usable_members_at_every_checkpoint(self, name):
        for checkpoint in solved(name)[1]:
            assert checkpoint.members
            for policy, preference in checkpoint.members:
                assert not policy.conditioned if preference is None else 0 <= preference <= 1

    def test_repeats_itself_without_test_instances_or_side_effects(self, name, monkeypatch):
        expected, problem, streams = solved(name)[1], new_problem(name), set()

        def watched(scenario, stream, *rest):
            streams.add(stream)
            return draw_instances(scenario, stream, *rest)

        monkeypatch.setattr(base, "draw_instances", watched)
        random.seed(7)
        torch.manual_seed(7)
        before = random.getstate(), torch.get_rng_state().tolist(), torch.get_num_threads()
        again = ENTRIES[name].solver.solve(problem, ENTRIES[name].budget, 0)
        first = next(again)
        at_the_time = front(first)
        *_, last = first, *again
        assert np.array_equal(front(last), front(expected[-1]))
        assert np.array_equal(front(first), at_the_time)
        assert streams <= {Stream.TRAINING, Stream.VALIDATION}
        assert (
            random.getstate(),
            torch.get_rng_state().tolist(),
            torch.get_num_threads(),
        ) == before

    def test_trains_as_its_version_always_has(self, name):
        old, new = json.loads(golden.FILE.read_text()).get(name), golden.record(name)
        advice = "raise the solver's version, then run python -m tests.golden_training"
        assert old, advice
        assert (new["version"], golden.same_behaviour(old, new)) == (old["version"], True), advice

    @pytest.mark.parametrize("names", ["empty", "empty,turnaround", "turnaround,idle,empty"])
    def test_takes_any_objectives(self, name, names):
        problem, (*_, last) = golden.trained(name, names)
        assert problem.episodes <= golden.shortened(name)[1]
        for policy, preference in last.members:
            if preference is not None:
                assert (list(preference), sum(preference.values())) == (
                    names.split(","),
                    pytest.approx(1),
                )
            known = ALL if name == "pamoo-es-general" else problem.objectives
            assert not policy.conditioned or policy.objectives == known
        front = problem.cut(last.members, fixed_box(golden.TINY, names))
        assert len(front) <= {1: 1, 2: 3, 3: 6}[len(problem.objectives)]

    def test_reads_only_the_features_it_is_given(self, name):
        if name == "drl-hh":
            with pytest.raises(InputError, match="need the extended features"):
                solved(name, 0, "thesis")
            return
        constants = {"cycle_s", "empty_s"}  # a constant, and `empty_m` times one
        if name == "gangs":  # it is the same rule whatever the features
            constants |= {"gang_need", "gang_share", "was_last"}
        for policy, _ in solved(name, 0, "thesis")[1][-1].members:
            assert set(policy.features) <= set(FEATURE_SETS["thesis"]) | constants


@pytest.mark.parametrize("name", ["gp-nsga2", "gp-moead", "pamoo-es", "pamoo", "outer-loop"])
def test_learning_solvers_improve_on_their_start(name):
    solver, problem, box = ENTRIES[name].solver, new_problem(name), fixed_box(SMALL)
    first, *_, last = solver.solve(problem, 3000 if name in ("pamoo", "outer-loop") else 12_000, 0)
    last = replace(last, members=problem.cut(last.members, box))
    before, after = (hypervolume(box.normalise(front(each))) for each in (first, last))
    assert after > 1.03 * before


@pytest.mark.parametrize("scalarisation", ["tchebycheff", "weighted-sum"])
def test_the_thesis_way_of_training_also_learns(scalarisation):
    ppo = PpoSettings(groups=1, group=16, exploration=None, ranked=False, kept_share=0.4)
    solver = Pamoo(ppo=ppo, warm_start=False, scalarisation=scalarisation, training_preferences=11)
    first, *_, last = solver.solve(new_problem("pamoo"), 1000, 0)
    assert front(last).min(axis=0).prod() < 0.9 * front(first).min(axis=0).prod()


def test_the_outer_loop_can_start_each_policy_afresh_within_its_budget():
    solver, problem = (
        replace(ENTRIES["outer-loop"].solver, from_neighbour=False),
        new_problem("pamoo"),
    )
    *_, last = solver.solve(problem, 200, 0)
    assert [member.preference for member in last.members] == even_preferences(11)
    assert 190 < problem.episodes <= 200


def test_ranks_are_centred_and_ties_share_one():
    ranks = standard_ranks(np.array([[5.0, 1e9, 5.0, -1.0]]))
    assert ranks[0] / np.sqrt(3) == pytest.approx([0, 0.75, 0, -0.75])


ENDS = np.array([[20.0, 500.0], [10.0, 800.0]])


def test_the_weighted_sum_is_on_the_scale_of_the_fronts_own_ends():
    weighted = Scalariser(TWO)
    weighted.record(np.array([0.0, 1.0]), ENDS)
    # The ideal is (9, 470), a tenth of each span beyond the ends.
    costs = weighted.costs(np.array([0.5]), np.array([[[15.0, 530.0]]]))
    assert costs == pytest.approx(0.5 * (0.6 + 0.2))


def test_tchebycheff_measures_from_the_corner_of_the_box():
    # The box runs from (7, 350) to (20, 800).
    costs = Tchebycheff(TWO, ENDS).costs(np.array([0.5]), np.array([[[13.5, 440], [8.3, 710]]]))
    assert costs[0] == pytest.approx([0.5 * 0.5, 0.5 * 0.8])


@pytest.mark.parametrize("level", [2, 1, 0.1], ids=["behind", "level", "far ahead"])
@pytest.mark.parametrize("weight", [0.1, 0.9])
def test_under_tchebycheff_the_more_weighted_objective_sets_the_cost(weight, level):
    more = np.eye(2)[int(weight < 0.5)]
    results = level * ENDS.min(axis=0) * (1 + 0.05 * np.array([[0 * more, more, 1 - more]]))
    scalariser = Tchebycheff(TWO, ENDS)
    scalariser.record(np.array([weight]), ENDS[:1])
    usual, worse_in_more, worse_in_less = scalariser.costs(np.array([weight]), results)[0]
    assert worse_in_more > usual == worse_in_less > 0


@pytest.mark.parametrize("weight", [0.0, 1.0])
def test_under_tchebycheff_the_end_weights_give_a_gradient(weight):
    scalariser, rng = Tchebycheff(TWO, ENDS), np.random.default_rng(0)
    for level in np.geomspace(2, 0.1, 30):  # a learner that keeps improving
        results = level * ENDS.min(axis=0) * rng.uniform(0.95, 1.05, (1, 10, 2))
        scalariser.record(np.array([weight]), results.mean(axis=1))
        costs = scalariser.costs(np.array([weight]), results)
        assert np.corrcoef(costs[0], results[0, :, int(weight == 0)])[0, 1] == pytest.approx(1)


def test_a_short_training_under_tchebycheff_follows_its_preference():
    solver = Pamoo(warm_start=False, scalarisation="tchebycheff", training_preferences=3)
    *_, last = solver.solve(new_problem("pamoo"), 1500, 0)
    (idle_at_0, empty_at_0), *_, (idle_at_1, empty_at_1) = front(last)
    assert (idle_at_1 < 0.95 * idle_at_0, empty_at_0 < 0.95 * empty_at_1) == (True, True)


def test_only_users_of_tchebycheff_have_a_second_version():
    assert (Pamoo().version, Pamoo(scalarisation="tchebycheff").version) == (1, 2)


def test_settings_under_their_released_name_load_and_match():
    solver = ENTRIES["pamoo"].solver
    sampling = solver.with_settings({"ppo": {"leaning": False}})
    assert sampling == replace(solver, ppo=replace(solver.ppo, exploration=None))
    for each in (solver, sampling):
        stored = json.loads(
            json.dumps(each.description()["settings"]).replace("exploration", "leaning")
        )
        assert (solver.matches(stored), sampling.matches(stored)) == (
            each is solver,
            each is sampling,
        )


@pytest.mark.parametrize("name", ["gp-nsga2", "gp-moead", "pamoo-es"])
def test_learners_improve_on_three_objectives(name):
    problem, box = replace(new_problem(name), objectives=THREE), fixed_box(SMALL, THREE)
    first, *_, last = ENTRIES[name].solver.solve(problem, 8_000, 0)
    fronts = (problem.play(problem.cut(each.members, box), UNSEEN) for each in (first, last))
    before, after = (hypervolume(box.normalise(each)) for each in fronts)
    assert after > 1.03 * before


def test_a_users_number_is_the_weight_of_the_problems_first_objective():
    class Mine:
        def solve(self, *_):
            yield Checkpoint([(lambda seen: seen.empty_m, 0.25)])

    problem = replace(new_problem("pamoo"), objectives="empty,turnaround")
    (last,) = Own.of("mine", Mine).solve(problem, 0, 0)
    assert last.members[0].preference == {"empty": 0.25, "turnaround": 0.75}
    assert problem.start(UNSEEN, ()).observe(0.25).weights["turnaround"][0] == 0.75


@pytest.mark.parametrize(
    "make",
    [
        lambda **operators: MOEAD(lattice(2, 11) / 11, 4, **operators),
        lambda **operators: SPEA2(12, eliminate_duplicates=False, **operators),
        lambda **operators: RVEA(lattice(2, 11) / 11, eliminate_duplicates=False, **operators),
    ],
    ids=["MOEAD", "SPEA2", "RVEA"],
)
def test_gp_repeats_itself_and_learns_under_pymoos_other_algorithms(make):
    class Mine(Gp):
        def algorithm(self, operators):
            return make(**operators)

    def formulas(outside_seed):
        random.seed(outside_seed)
        problem = new_problem("gp-nsga2")
        checkpoints = list(Mine(population=12, finalists=11).solve(problem, 1500, 0))
        assert problem.episodes <= 1500
        return [{str(policy) for policy, _ in each.members} for each in checkpoints]

    once = formulas(1)
    assert once == formulas(2)
    assert once[-1] - once[1]


@pytest.mark.parametrize("spacing", get_args(Spacing))
def test_calibrating_three_objectives_spreads_a_crowded_front_and_keeps_its_corners(spacing):
    def surface(weights):
        return 1 - weights**3 / (weights**3).sum(axis=1, keepdims=True)

    wanted, probes = lattice(3, 4) / 4, lattice(3, 8) / 8
    weights = calibrate_surface(surface(probes), wanted, spacing)
    assert (weights.max(axis=1) == 1).sum() == 3
    assert pdist(surface(weights)).min() > 2 * pdist(surface(wanted)).min()


def test_calibration_interpolates_by_angle_as_in_equation_5_9():
    # The middle policy lies at 30 degrees; 45 is a quarter of the way from there to 90.
    middle = [0.4 * np.cos(np.pi / 6), 0.4 * np.sin(np.pi / 6)]
    assert calibrate([0, 0.5, 1], [[1, 0], middle, [0, 1]], [0, 0.5, 1]) == [0, 0.625, 1]


def test_calibration_from_the_worst_corner_measures_its_angles_there():
    # Seen from (1, 1), the middle policy lies 30 degrees from the first.
    middle = [1 - 0.8 * np.sin(np.pi / 6), 1 - 0.8 * np.cos(np.pi / 6)]
    front = [[1, 0], middle, [0, 1]]
    assert calibrate([0, 0.5, 1], front, [0, 0.5, 1], "reference-angle") == [0, 0.625, 1]


def test_calibration_by_length_spaces_points_evenly_along_the_front():
    front = [[1, 0], [0.75, 0.25], [0, 1]]
    assert calibrate([0, 0.5, 1], front, [0, 0.25, 0.625, 1], "length") == [0, 0.5, 0.75, 1]


@pytest.mark.parametrize("spacing", get_args(Spacing))
def test_calibration_leaves_an_even_front_alone(spacing):
    weights = even_preferences(11)
    assert calibrate(weights, [[1 - w, w] for w in weights], weights, spacing) == pytest.approx(
        weights
    )


def test_calibration_by_length_leaves_out_a_tail_that_gains_nothing():
    front = [[1, 0], [0.5, 0.25], [0.005, 0.5], [0.0, 0.75], [0.0, 1]]
    calibrated = calibrate(even_preferences(5), front, [0, 0.5, 1], "length")
    assert calibrated == pytest.approx([0, 0.25, 0.5], abs=0.002)


@pytest.mark.parametrize("seed", range(20))
def test_calibration_keeps_the_order_on_any_front_and_by_angle_the_ends(seed):
    weights, front = even_preferences(11), np.random.default_rng(seed).random((11, 2))
    by_angle, by_length = (calibrate(weights, front, weights, by) for by in ("angle", "length"))
    assert (by_angle[0], by_angle[-1]) == (0, 1)
    assert by_angle == sorted(by_angle)
    assert [0, *by_length, 1] == sorted([0, *by_length, 1])


def test_only_a_conditioned_policy_can_be_calibrated():
    problem = replace(new_problem("pamoo"), bases={"rule-sweep": solved("rule-sweep")[1][-1]})
    with pytest.raises(InputError, match="takes no preference"):
        list(Calibration("rule-sweep").solve(problem, 100, 0))


def test_trees_stay_within_their_limits_and_parents_stay_as_they_were():
    grammar = Grammar({"supply": 1.5, "empty_m": 640.0}, max_depth=5, max_nodes=25)
    with seeded_deap(np.random.default_rng(0)):
        genome = grammar.random()
        for _ in range(500):
            parent, nodes = genome, list(genome.nodes)
            genome = grammar.mutate(grammar.cross(parent, grammar.random()))
            assert list(parent.nodes) == nodes
            assert genome.tree().height <= 5
            assert len(genome.nodes) <= 25
            assert set(genome.expression.features) <= {"supply", "empty_m"}

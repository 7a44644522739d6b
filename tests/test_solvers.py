"""The contract that every solver in the profiles inherits, then what is particular to each."""

import random
from dataclasses import FrozenInstanceError, replace
from functools import cache

import numpy as np
import pytest
import torch

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.box import fixed_box
from moo_dispatch.experiments.profiles import PROFILES
from moo_dispatch.experiments.scoring import cut_front
from moo_dispatch.learning.settings import PpoSettings
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.policies.base import even_preferences
from moo_dispatch.policies.playing import play_members
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.solvers import base
from moo_dispatch.solvers.base import Problem
from moo_dispatch.solvers.calibration import Calibration, calibrate
from moo_dispatch.solvers.gp.trees import Grammar, seeded_deap
from moo_dispatch.solvers.pamoo import Pamoo
from moo_dispatch.solvers.scalarising import Scalariser, standard_ranks
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.seeds import Stream
from tests.terminals import SMALL

ENTRIES = PROFILES["quick"].entries
UNSEEN = draw_instances(SMALL, Stream.VALIDATION, range(100, 164))


def new_problem(name, seed=0, features="extended"):
    bases = {other: solved(other, 0, features)[1][-1] for other in ENTRIES[name].solver.builds_on}
    return Problem(SMALL, FEATURE_SETS[features], seed, 11, 16, bases)


@cache
def solved(name, seed=0, features="extended"):
    problem = new_problem(name, seed, features)
    return problem, list(ENTRIES[name].solver.solve(problem, ENTRIES[name].budget, seed))


def front(checkpoint):
    return play_members(checkpoint.members, UNSEEN).mean_objectives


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

    def test_reads_only_the_features_it_is_given(self, name):
        if name == "drl-hh":
            with pytest.raises(InputError, match="need the extended features"):
                solved(name, 0, "thesis")
            return
        constants = {"cycle_s", "empty_s"}  # a constant, and `empty_m` times one
        for policy, _ in solved(name, 0, "thesis")[1][-1].members:
            assert set(policy.features) <= set(FEATURE_SETS["thesis"]) | constants


@pytest.mark.parametrize("name", ["gp-nsga2", "gp-moead", "pamoo-es", "pamoo", "outer-loop"])
def test_learning_solvers_improve_on_their_start(name):
    solver, problem, box = ENTRIES[name].solver, new_problem(name), fixed_box(SMALL)
    first, *_, last = solver.solve(problem, 3000 if name in ("pamoo", "outer-loop") else 12_000, 0)
    last = replace(last, members=cut_front(problem, last.members, box))
    before, after = (hypervolume(box.normalise(front(each))) for each in (first, last))
    assert after > 1.03 * before


@pytest.mark.parametrize("scalarisation", ["tchebycheff", "weighted-sum"])
def test_the_thesis_way_of_training_also_learns(scalarisation):
    ppo = PpoSettings(groups=1, group=16, leaning=None, ranked=False, kept_share=0.4)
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


def test_scalarising_is_on_the_scale_of_the_fronts_own_ends():
    ends, half = np.array([[20.0, 500.0], [10.0, 800.0]]), np.array([0.5])
    tchebycheff, weighted = Scalariser("tchebycheff"), Scalariser("weighted-sum")
    for scalariser in (tchebycheff, weighted):
        scalariser.record(np.array([0.0, 1.0]), ends)
    # The ideal is (9, 470), a tenth of each span beyond the ends.
    assert tchebycheff.costs(half, np.array([[[15.0, 530.0]]])) == pytest.approx(0.5 * 0.6)
    assert weighted.costs(half, np.array([[[15.0, 530.0]]])) == pytest.approx(0.5 * (0.6 + 0.2))


def test_calibration_interpolates_by_angle_as_in_equation_5_9():
    # The middle policy lies at 30 degrees; 45 is a quarter of the way from there to 90.
    middle = [0.4 * np.cos(np.pi / 6), 0.4 * np.sin(np.pi / 6)]
    assert calibrate([0, 0.5, 1], [[1, 0], middle, [0, 1]], [0, 0.5, 1]) == [0, 0.625, 1]


def test_calibration_by_length_spaces_points_evenly_along_the_front():
    front = [[1, 0], [0.75, 0.25], [0, 1]]
    assert calibrate([0, 0.5, 1], front, [0, 0.25, 0.625, 1], "length") == [0, 0.5, 0.75, 1]


@pytest.mark.parametrize("spacing", ["angle", "length"])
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

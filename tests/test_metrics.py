import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given

from moo_dispatch.errors import InputError
from moo_dispatch.fidelity.targets import thesis_table
from moo_dispatch.metrics.fronts import Box, nondominated
from moo_dispatch.metrics.indicators import expected_utility, hypervolume, igd_plus, sparsity
from moo_dispatch.metrics.intervals import half_width, joint_half_width
from moo_dispatch.metrics.selection import best_subset
from tests.terminals import seeds


@pytest.mark.parametrize(
    ("table", "compared_with", "volume", "sparsity_e4"),
    [
        ("5.2", "5.3", 0.7002, 257.76),
        ("5.3", "5.2", 0.7471, 23.06),
        ("6.6", "5.2", 0.7395, 248.69),
        ("5.2", "6.6", 0.7860, 163.56),
    ],
)
def test_the_thesis_points_give_the_known_figures(table, compared_with, volume, sparsity_e4):
    fronts = [thesis_table(number).iloc[:, 1:].to_numpy() for number in (table, compared_with)]
    points = Box.min_max(fronts).normalise(fronts[0])
    assert round(hypervolume(points), 4) == volume
    assert round(sparsity(points) * 1e4, 2) == sparsity_e4


def test_indicators_on_a_front_worked_by_hand():
    front = [[0.2, 0.8], [0.6, 0.4], [0.6, 0.4], [0.7, 0.9], [1.5, 0.4]]
    assert len(nondominated(front)) == 2
    assert hypervolume(front) == pytest.approx(0.8 * 0.2 + 0.4 * 0.4)
    assert sparsity(front) == pytest.approx(0.4**2 + 0.4**2)
    assert igd_plus(front, [[0.2, 0.5]]) == pytest.approx(0.3)
    assert expected_utility([[0.2, 0.6]]) == pytest.approx(0.6)
    assert Box((0.3, 0.0), (1.0, 1.0)).outside(front) == 2


def test_sparsity_needs_two_points():
    assert math.isnan(sparsity([[1, 1], [1, 1], [2, 2]]))


def test_a_dominated_point_does_not_stretch_the_min_max_box():
    assert Box.min_max([[[0, 1], [1, 0], [9, 9]]]) == ((0, 0), (1, 1))


@pytest.mark.parametrize("points", [[[np.nan, 1]], [[np.inf, 0], [0, 1]], [], [[], []]])
def test_what_is_not_a_front_is_refused(points):
    with pytest.raises(InputError):
        hypervolume(points)


def test_a_short_reference_is_refused():
    with pytest.raises(InputError, match="2 finite values"):
        hypervolume([[0, 0]], [1])


@given(seeds)
def test_the_best_subset_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    points = np.stack([np.sort(rng.random(9)), np.sort(rng.random(9))[::-1]], axis=1) * 1.3 - 0.1
    points, size = rng.permutation(points + rng.normal(0, 0.05, points.shape)), 1 + seed % 4
    chosen = best_subset(points, size)
    assert len(set(chosen)) == len(chosen) <= size
    best = max(hypervolume(subset) for subset in combinations(points.tolist(), size))
    assert hypervolume(points[chosen]) == pytest.approx(best)


def test_intervals_use_students_t():
    assert half_width([1, 2, 3]) == pytest.approx(4.3027 / math.sqrt(3), rel=1e-4)
    assert math.isnan(half_width([1]))


def test_independent_intervals_add_in_quadrature():
    assert joint_half_width([0, 3, 6], [1, 5, 9], [7]) == pytest.approx(5 * half_width([1, 2, 3]))


def test_one_objective_is_the_plain_case_of_many():
    values = [[0.5], [0.25], [0.25], [2.0]]
    assert nondominated(values).tolist() == [[0.25]]
    assert (hypervolume(values), expected_utility(values), hypervolume([[2]])) == (0.75, 0.75, 0)
    assert (igd_plus(values, [[0.125]]), best_subset(values, 11).tolist()) == (0.125, [1])


def test_indicators_of_three_objectives_worked_by_hand():
    assert hypervolume([[0, 0.5, 0.5], [0.5, 0, 0.5]]) == pytest.approx(0.375)
    assert expected_utility([[0.1, 0.2, 0.6]]) == pytest.approx(0.7)


@given(seeds)
def test_a_subset_for_three_objectives_is_near_the_best(seed):
    points = np.random.default_rng(seed).dirichlet(np.ones(3), 7) * 1.3
    chosen = best_subset(points, 3)
    assert len(set(chosen)) == 3
    best = max(hypervolume(subset) for subset in combinations(points.tolist(), 3))
    assert hypervolume(points[chosen]) >= 0.85 * best

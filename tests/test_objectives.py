import numpy as np
import pytest

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.box import fixed_box
from moo_dispatch.objectives import Objectives
from moo_dispatch.simplex import knot_shares, lattice
from tests.terminals import SMALL

THREE = Objectives("turnaround, Idle,empty")


@pytest.mark.parametrize("names", ["", "idle,idle", "makespan", []])
def test_objectives_must_be_known_and_different(names):
    with pytest.raises(InputError, match="objective"):
        Objectives(names)


@pytest.mark.parametrize(
    "given",
    ["1,0,3", "0.25/0/0.75", "empty=3, turnaround=1", (2, 0, 6), {"empty": 3, "turnaround": 1}],
)
def test_a_preference_is_a_weight_for_each(given):
    assert THREE.preference(given) == {"turnaround": 0.25, "idle": 0, "empty": 0.75}


@pytest.mark.parametrize(
    "given",
    [
        0.5,
        "1,1",
        "0,0,0",
        "1,-1,1",
        "nan,1,1",
        "inf,1,1",
        "a",
        "idle=1,1,1",
        "idle=1,idle=2",
        "late=1",
    ],
)
def test_what_is_no_preference_is_refused(given):
    with pytest.raises(InputError):
        THREE.preference(given)


def test_a_number_is_the_first_of_twos_weight():
    assert Objectives().preference(0.7) == 0.7
    assert Objectives("empty,idle").preference("0.25") == {"empty": 0.25, "idle": 0.75}


def test_a_weight_that_a_policy_doesnt_know_goes_to_time_or_is_shared():
    given = {"turnaround": 0.5, "idle": 0.25, "empty": 0.25}
    assert Objectives("empty,turnaround").weights(given).tolist() == [0.25, 0.75]
    assert Objectives("turnaround,idle").weights(given).tolist() == [0.625, 0.375]
    assert Objectives("empty").weights(given).tolist() == [1]


@pytest.mark.parametrize(("size", "divisions"), [(2, 2), (2, 3), (3, 1), (3, 2), (3, 3)])
def test_blending_the_knots_own_places_gives_back_the_weights(size, divisions):
    places = lattice(size, divisions) / divisions
    weights = np.vstack([places, np.random.default_rng(0).dirichlet(np.ones(size), 50)])
    shares = knot_shares(weights, len(places))
    assert shares @ places == pytest.approx(weights)
    assert shares[: len(places)] == pytest.approx(np.eye(len(places)))


def test_an_objectives_side_of_the_box_is_the_same_in_any_problem():
    whole = np.array(fixed_box(SMALL, THREE))
    assert np.array(fixed_box(SMALL)) == pytest.approx(whole[:, 1:])
    assert np.array(fixed_box(SMALL, "turnaround")) == pytest.approx(whole[:, :1])

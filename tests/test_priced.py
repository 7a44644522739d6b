"""The priced features, and that policies which read them hold up far from where they trained."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from pytest import approx  # noqa: PT013

import moo_dispatch as md
from moo_dispatch.learning.attention import Attention
from moo_dispatch.learning.settings import Architecture
from moo_dispatch.policies.playing import steps
from moo_dispatch.policies.rules import RULES, uncrowded
from moo_dispatch.policies.scorer import Scorer
from moo_dispatch.problems.registry import SUITE
from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.seeds import Stream
from moo_dispatch.terminal.variety import MOST_TASKS, varied_scenario
from tests.terminals import SMALL, days, policies, ring_instance, terminals

PRICED = md.FEATURE_SETS["priced"]
LONG = md.scenario(tasks=5600)


def observations(policy, instances, features=PRICED):
    batch = Batch(instances, (*features, *(set(policy.features) - set(features))))
    while batch.decisions_left:
        yield (seen := batch.observe()), batch.step(policy.score(seen.only(policy.features)))


@given(terminals | days, policies)
def test_every_priced_feature_keeps_to_its_range_and_some_crane_is_never_crowded(terminal, policy):
    for seen, _ in observations(policy, terminal[1]):
        for name in PRICED:
            most = 4000 if name.endswith(("_m", "_s")) else 3
            assert (np.abs(seen[name]) <= most).all(), name
        assert (seen.allowed & (seen.is_crowded == 0)).any()


def test_a_drive_that_any_truck_must_make_is_not_waste():
    instance = ring_instance(1, [("DISCHARGE", "A")] * 40)
    *_, (seen, _) = observations(RULES["random"], instance)
    assert (seen.drive_m[0, 0], seen.waste_m[0, 0]) == approx((550, 0), abs=1)


def test_prices_save_empty_driving_that_distances_alone_do_not():
    by_distance, by_waste = (
        md.evaluate(md.Expression(["add", "need_s", name]), episodes=4, split="validation").mean()
        for name in ("drive_m", "waste_m")
    )
    assert by_waste["empty_m_per_task"] < 0.9 * by_distance["empty_m_per_task"]


def greedy_for_one_crane():
    """Of each kind, a policy that would send every truck to the busiest crane."""
    weights = np.array([[[-float(name == "need_s") for name in PRICED]]])
    network = Attention(PRICED, Architecture(gates=("is_load",)))
    network.products.knots.data[0, PRICED.index("need_s"), 0] = 100
    scorer = Scorer(PRICED, np.zeros(len(PRICED)), np.ones(len(PRICED)), weights)
    return [uncrowded(["sub", 0.0, "need_s"]), scorer, network]


@pytest.mark.parametrize("policy", greedy_for_one_crane(), ids=["formula", "scorer", "network"])
def test_no_kind_of_policy_chooses_a_crowded_crane(policy):
    instances = draw_instances(SMALL.resized(tasks=200), Stream.VALIDATION, [0])
    met = [(seen.is_crowded[0], chosen[0]) for seen, chosen in observations(policy, instances)]
    assert any(crowded.any() for crowded, _ in met)
    assert not any(crowded[chosen] for crowded, chosen in met)


@pytest.mark.parametrize("name", ["pamoo-es", "gp-nsga2", "gp-moead", "pamoo", "outer-loop"])
def test_a_shipped_policy_keeps_up_with_dedicated_trucks_on_a_list_eight_times_as_long(name):
    ours, theirs = (md.evaluate(each, LONG, episodes=1).mean() for each in (name, "dedicated"))
    assert ours["makespan_min"] < 1.15 * theirs["makespan_min"]


@pytest.mark.parametrize("name", ["shift-fleet", "day-feeder"])
def test_the_general_policy_beats_gangs_on_both_objectives(name):
    options = {"objectives": "turnaround,empty", "episodes": 4, "split": "validation"}
    ours, theirs = (md.evaluate(each, name, **options).mean() for each in ("pamoo-es", "gangs"))
    assert ours["turnaround_min"] < theirs["turnaround_min"]
    assert ours["empty_m_per_task"] < 0.95 * theirs["empty_m_per_task"]


@pytest.mark.parametrize("label", SUITE)
def test_every_problems_objectives_conflict(label):
    problem = SUITE[label]
    objectives, options = problem.objectives, {"episodes": 4, "split": "validation"}
    corners = np.array(
        [
            md.evaluate(
                "pamoo-es", problem.scenario, objectives=objectives, preference=weights, **options
            )[objectives.columns].mean()
            for weights in np.eye(len(objectives))
        ]
    )
    assert corners.argmin(axis=0).tolist() == list(range(len(objectives)))


def test_the_general_policy_needs_no_torch():
    code = "import sys, moo_dispatch as md; md.evaluate('pamoo-es', episodes=1); "
    subprocess.run([sys.executable, "-c", code + "assert 'torch' not in sys.modules"], check=True)


@pytest.mark.parametrize("stream", [Stream.TRAINING, Stream.VALIDATION])
def test_generated_terminals_repeat_and_can_be_played_and_unseen_ones_are_no_grids(stream):
    for index in range(12):
        scenario = varied_scenario(stream, index)
        assert scenario == varied_scenario(stream, index)
        assert scenario.name.startswith("street_grid") == (stream == Stream.TRAINING)
        assert scenario.tasks <= MOST_TASKS
        *_, batch = steps(RULES["gangs"], draw_instances(scenario.thinned(4), stream, [0]))
        assert (batch.state.calls["unserved"] == 0).all()

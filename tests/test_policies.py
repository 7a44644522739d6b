"""The contract that every kind of policy keeps, then what is particular to each."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given

import moo_dispatch as md
from moo_dispatch.errors import InputError
from moo_dispatch.experiments.policy_files import encode_safetensors, load_policy, save_policy
from moo_dispatch.learning.assisted import CrossScenario, Fusion
from moo_dispatch.learning.attention import Attention
from moo_dispatch.learning.dqn import HyperHeuristic
from moo_dispatch.learning.recurrent import Recurrent
from moo_dispatch.learning.repeatable import repeatable
from moo_dispatch.learning.settings import Architecture
from moo_dispatch.objectives import Objectives
from moo_dispatch.policies.base import Policy
from moo_dispatch.policies.expression import Expression
from moo_dispatch.policies.playing import play, resolve, steps
from moo_dispatch.policies.rules import RULES, rule_sweep, sweep_coefficients
from moo_dispatch.policies.schedule import Schedule
from moo_dispatch.policies.scorer import GATES
from moo_dispatch.simulator.episodes import Batch, Observation
from moo_dispatch.simulator.features import FEATURE_SETS, FEATURES
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.seeds import Stream
from tests.oracle import as_function
from tests.terminals import SMALL, play_traced, policies, random_expression, random_scorer

INSTANCES = draw_instances(SMALL, Stream.VALIDATION, range(3))
THREE = "turnaround,idle,empty"


def network(conditioned, kind=Attention, experts=0, gates=(), objectives="idle,empty"):
    with repeatable(np.random.default_rng(0)):
        features = FEATURE_SETS["thesis"]
        frozen = [Recurrent(features, Architecture(width=4)) for _ in range(experts)]
        return kind(
            features, Architecture(gates=gates), conditioned, frozen, Objectives(objectives)
        )


def shortlisting():
    with repeatable(np.random.default_rng(0)):
        policy = Attention(FEATURE_SETS["thesis"], Architecture(gates=GATES, shortlist=2), True)
        for weights in (policy.output, policy.products.knots):
            weights.data.normal_()
        return policy


KINDS = {
    **RULES,
    "tree": random_expression(0, 30),
    "scorer": random_scorer(0),
    "network": network(conditioned=True),
    "scorer of three": replace(
        random_scorer(0),
        knots=np.concatenate([random_scorer(seed).knots for seed in (1, 2)]),
        objectives=Objectives(THREE),
    ),
    "network of three": network(True, gates=GATES, objectives=THREE),
    "shortlisting network": shortlisting(),
    "plain network": network(conditioned=False),
    "recurrent": network(False, Recurrent),
    "cross-scenario": network(False, CrossScenario, experts=1),
    "fusion": network(True, Fusion, experts=2),
    "hyper-heuristic": network(False, HyperHeuristic),
}


def midway(features, instances=INSTANCES, preference=0.5):
    batch = Batch(instances, features)
    for decision in range(instances.tasks.shape[1] // 2):
        batch.step(np.random.default_rng(decision).random((instances.size, instances.cranes)))
    return batch.observe(preference)


@pytest.mark.parametrize("policy", KINDS.values(), ids=KINDS)
class TestEveryPolicy:
    def test_scores_every_crane_of_every_episode(self, policy):
        assert isinstance(policy, Policy)
        assert policy.score(midway(policy.features)).shape == (3, SMALL.cranes)

    def test_reads_the_preference_only_if_it_says_so(self, policy):
        low, high = (policy.score(midway(policy.features, preference=w)) for w in (0, 1))
        assert np.array_equal(low, high) != policy.conditioned

    def test_plays_the_same_stepped_or_whole_and_in_any_batch(self, policy):
        *_, alone = steps(policy, INSTANCES.take(slice(1, 2)), 0.3)
        assert np.array_equal(np.array(play(policy, INSTANCES, 0.3))[:, 1:2], alone.outcomes)

    def test_plays_the_same_after_saving_and_loading(self, policy, tmp_path):
        loaded = load_policy(save_policy(policy, tmp_path / "policy"))
        assert np.array_equal(play(loaded, INSTANCES, 0.3), play(policy, INSTANCES, 0.3))

    def test_a_cut_off_file_is_refused_by_name(self, policy, tmp_path):
        path = save_policy(policy, tmp_path / "policy")
        path.write_bytes(path.read_bytes()[:-20])
        with pytest.raises(InputError, match=path.name):
            load_policy(path)


@given(policies)
def test_an_expression_scores_as_its_python_formula_does(expression):
    seen = midway(expression.features)
    expected = [as_function(expression)(*crane) for crane in seen.values[0].tolist()]
    assert expression.score(seen)[0].tolist() == expected


@pytest.mark.parametrize(
    ("tokens", "formula"),
    [
        (["sub", "supply", "sub", "demand", 1], "supply - (demand - 1)"),
        (["add", "mul", 2, "supply", "div", "empty_m", 0.5], "2 * supply + empty_m / 0.5"),
        (["div", 1, "mul", "working", "heading"], "1 / (working * heading)"),
        (["if_less", "supply", 2, "min", 1, "demand", 0], "(min(1, demand) if supply < 2 else 0)"),
    ],
)
def test_an_expression_prints_as_a_formula(tokens, formula):
    assert str(Expression(tokens)) == formula


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"tokens": ["add", "supply"]}, "needs 2 arguments"),
        ({"tokens": ["supply", "demand"]}, "2 expressions"),
        ({"tokens": ["print('hello')"]}, "unknown feature"),
        ({"format_version": 99}, "format version is 99"),
        ({"kind": "scorer"}, "a scorer has the arrays"),
        ({"kind": "network"}, "don't fit"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(change, cause, tmp_path):
    path = save_policy(RULES["supply-demand"], tmp_path / "policy")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        load_policy(path)


def test_a_header_alone_takes_no_memory_for_the_layers_that_it_claims(tmp_path):
    header = {"format_version": 1, "model_version": 1, "kind": "recurrent", "features": ["supply"]}
    path, held = tmp_path / "wide.safetensors", []
    path.write_bytes(encode_safetensors(json.dumps(header | {"architecture": {"width": 512}}), {}))
    watching = torch.nn.modules.module.register_module_parameter_registration_hook(
        lambda _, __, weights: held.append(0 if weights.is_meta else weights.numel())
    )
    with watching, pytest.raises(InputError, match="don't fit its architecture"):
        load_policy(path)
    assert 0 < sum(held) < 1000


@pytest.mark.parametrize("features", FEATURE_SETS.values(), ids=FEATURE_SETS)
def test_learners_start_from_the_very_rules_of_the_sweep(features):
    site, seen = INSTANCES.site, midway(FEATURES)
    for rule, preference in rule_sweep(features):
        (weights,) = sweep_coefficients(
            features, np.array([preference]), site.quay_cycle_s, site.empty_s_per_m
        )
        linear = sum(weight * seen[name] for name, weight in zip(features, weights, strict=True))
        assert rule.score(seen) == pytest.approx(linear)


def test_round_robin_takes_turns_and_dedicated_trucks_stay_home_while_there_is_work():
    layout, instances = SMALL.map.layout, INSTANCES.take(slice(1))
    turns = play_traced(RULES["round-robin"], layout, instances)[0].sort_values("decision")
    assert list(turns["crane"]) == layout.cranes.names * 12
    trace = play_traced(RULES["dedicated"], layout, instances)[0]
    all_open = trace[trace["decision"] <= trace.groupby("crane")["decision"].max().min()]
    assert (all_open.groupby("truck")["crane"].nunique() == 1).all()


def test_the_random_rule_picks_evenly():
    many = draw_instances(SMALL, Stream.VALIDATION, range(800))
    shares = np.bincount(Batch(many, ["draw"]).observe()["draw"].argmin(axis=1)) / 800
    assert shares == pytest.approx([0.25] * 4, abs=0.05)


@pytest.mark.parametrize("cranes", [3, 28, 70])
def test_the_scorer_computes_its_documented_formula_for_any_number_of_cranes(cranes):
    scorer = random_scorer(1)
    instances = draw_instances(SMALL.resized(100, cranes, 4 * cranes), Stream.VALIDATION, [0])
    seen = midway(scorer.features, instances, preference=0.25)
    x = ((seen.values - scorer.centre) / scorer.spread)[seen.allowed]
    linear, *gated = scorer.knots[:2].mean(axis=0)
    expected = x @ linear + sum(x[:, gate] * (x @ row) for gate, row in enumerate(gated))
    assert scorer.score(seen)[seen.allowed] == pytest.approx(expected, rel=1e-3, abs=1e-3)


def test_the_network_ignores_masked_cranes_and_the_order_of_the_others():
    policy, seen = KINDS["network"], midway(FEATURE_SETS["thesis"])
    values = np.concatenate([seen.values[:, ::-1], np.full_like(seen.values, 77)], axis=1)
    allowed = np.concatenate([seen.allowed[:, ::-1], np.zeros_like(seen.allowed)], axis=1)
    padded = policy.score(Observation(seen.features, values, allowed, seen.weights))
    assert padded[:, 3::-1] == pytest.approx(policy.score(seen), rel=1e-4)


def test_a_schedule_changes_decisions_from_its_minute_on_and_not_before():
    def first_episode(preference):
        *_, batch = steps(KINDS["scorer"], INSTANCES, preference)
        return np.sort(batch.state.log[0], order="decision")[["dispatched_s", "truck", "empty_m"]]

    held, changed = first_episode(0.0), first_episode(Schedule((0, 10), (0.0, 1.0)))
    assert (held != changed).any()
    assert held[held != changed]["dispatched_s"].min() >= 600


@pytest.mark.parametrize("text", ["", "0.5", "5:0.5", "0:2", "0:0.1,0:0.2", "0:nan", "0:1:2"])
def test_a_bad_schedule_is_refused(text):
    with pytest.raises(InputError):
        Schedule.parse(text)


def test_scores_of_the_wrong_shape_never_reach_the_compiled_loop():
    with pytest.raises(InputError, match="episodes, cranes"):
        Batch(INSTANCES, ()).step(np.zeros(4))


@pytest.mark.parametrize("policy", [KINDS["scorer"], KINDS["network"], md.load_policy("gp-nsga2")])
def test_a_policy_for_idle_time_takes_turnarounds_weight_as_idle_times(policy):
    expected = play(policy, INSTANCES, 0.75)
    for weights in ({"turnaround": 0.75}, {"idle": 0.25, "turnaround": 0.5}):
        assert np.array_equal(play(policy, INSTANCES, weights | {"empty": 0.25}), expected)


@pytest.mark.parametrize("policy", [KINDS["scorer of three"], KINDS["network of three"]])
def test_a_policy_for_three_objectives_knows_each_by_name_in_any_problem(policy):
    def scores(objectives, given):
        return policy.score(
            midway(policy.features, preference=Objectives(objectives).preference(given))
        )

    expected = scores(THREE, [3, 0, 1])
    assert np.array_equal(scores("turnaround,empty", 0.75), expected)
    assert np.array_equal(scores("empty,turnaround", 0.25), expected)
    assert not np.array_equal(scores("idle,empty", 0.75), expected)


def test_a_users_policy_reads_each_weight_and_the_weight_of_time():
    seen = midway(("supply",), preference={"turnaround": 0.5, "idle": 0.125, "empty": 0.375})
    assert seen.weight("turnaround").tolist() == [[0.5]] * 3
    assert (seen.preference.tolist(), seen.idle_weight.shape) == ([0.625] * 3, (3, 1))


@pytest.mark.parametrize("given", [Schedule((0,), (0.25,)), lambda minutes: 0.25 + 0 * minutes])
def test_a_changing_number_is_the_first_objectives_weight_too(given):
    policy, preference = KINDS["scorer of three"], resolve(given, Objectives("empty,turnaround"))
    expected = play(policy, INSTANCES, {"empty": 0.25, "turnaround": 0.75})
    assert np.array_equal(play(policy, INSTANCES, preference), expected)


def test_a_scorers_knots_must_fit_its_objectives():
    with pytest.raises(InputError, match="knots don't fit"):
        replace(KINDS["scorer of three"], knots=KINDS["scorer of three"].knots[:5])


def test_saving_replaces_a_policy_and_no_other_file(tmp_path):
    for rule in ("random", "dedicated"):
        path = save_policy(RULES[rule], tmp_path / "mine")
    assert load_policy(path).tokens == RULES["dedicated"].tokens
    path.write_text('{"notes": 1}')
    with pytest.raises(InputError, match="not a policy file"):
        save_policy(RULES["random"], tmp_path / "mine")
    assert path.read_text() == '{"notes": 1}'


def test_a_policy_that_gives_only_nan_is_named_but_one_that_sometimes_does_plays_on():
    def broken(seen):
        return np.where(seen.allowed, np.nan, 0)

    def relative(seen):
        return np.where(seen.working.sum(axis=1, keepdims=True) > 0, seen.working, np.nan)

    with pytest.raises(InputError, match="broken gave only NaN"):
        md.evaluate(broken, SMALL, episodes=2)
    assert len(md.evaluate(relative, SMALL, episodes=2)) == 2

"""The compiled core against SimPy on the built-in scenarios, and against itself as plain Python."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from moo_dispatch.experiments.policy_files import save_policy
from moo_dispatch.policies.expression import Expression
from moo_dispatch.policies.playing import play
from moo_dispatch.policies.rules import RULES
from moo_dispatch.simulator import jit
from moo_dispatch.simulator.features import FEATURES
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.long_scenarios import LONG_SCENARIOS
from moo_dispatch.terminal.model import SCENARIOS
from moo_dispatch.terminal.seeds import Stream
from tests.oracle import Terminal
from tests.terminals import random_expression, random_scorer


def assert_agrees_with_simpy(policy, scenario, episodes=2):
    instances = draw_instances(scenario, Stream.VALIDATION, range(episodes))
    ours = play(policy, instances)
    idle_s, empty_m, *_ = np.transpose(
        [Terminal(instances, i, policy).run() for i in range(episodes)]
    )
    assert ours.idle_total_s == pytest.approx(idle_s, rel=1e-9)
    assert ours.empty_m_per_task == pytest.approx(empty_m / scenario.tasks, rel=1e-9)


@pytest.mark.parametrize("scenario", sorted(set(SCENARIOS) - set(LONG_SCENARIOS)))
@pytest.mark.parametrize("rule", RULES)
def test_every_rule_agrees_on_every_scenario(rule, scenario):
    assert_agrees_with_simpy(RULES[rule], SCENARIOS[scenario])


@pytest.mark.parametrize("scenario", ["shift-yard", "day-feeder", "day-hub", "day-disrupted"])
def test_gangs_agree_on_a_whole_shift_or_day(scenario):
    assert_agrees_with_simpy(RULES["gangs"], SCENARIOS[scenario], episodes=1)


@pytest.mark.parametrize("feature", FEATURES)
def test_every_feature_agrees_when_it_alone_is_asked_for(feature):
    scenario = SCENARIOS["pareto"].resized(trucks=40, cranes=12, tasks=150)
    assert_agrees_with_simpy(Expression(["sub", "draw", "mul", 0.3, feature]), scenario)


def test_a_tree_agrees_on_a_terminal_larger_than_the_built_in_one():
    scenario = SCENARIOS["config-2"].resized(trucks=130, cranes=41, tasks=300)
    assert_agrees_with_simpy(random_expression(1, 30), scenario, episodes=1)


@pytest.mark.parametrize(
    "policy", [random_expression(3, 120), random_scorer(0)], ids=["tree", "scorer"]
)
@pytest.mark.parametrize("extra", [[], ["--lookahead", "2"]], ids=["whole", "stepped"])
def test_plain_python_gives_the_same_numbers(policy, extra, tmp_path, cli):
    path = save_policy(policy, tmp_path / "policy")
    size = ["--trucks", "4", "--cranes", "3", "--tasks", "9"] if extra else ["--tasks", "150"]
    arguments = ["evaluate", str(path), *size, "--episodes", "1", "--json", *extra]
    plain = subprocess.run(
        [sys.executable, "-W", "error", "-m", "moo_dispatch", *arguments],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        check=True,
    )
    assert json.loads(plain.stdout) == json.loads(cli(*arguments)[1])


def test_an_empty_file_in_numbas_cache_is_dropped_and_a_whole_one_kept(tmp_path):
    (tmp_path / "cut.nbi").touch()
    (tmp_path / "whole.nbi").write_bytes(b"index")
    jit._drop_empty_files(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["whole.nbi"]

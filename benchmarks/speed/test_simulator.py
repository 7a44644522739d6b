"""Episodes per second on one core, beside SimPy in the same run.

pytest benchmarks/speed
"""

import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest

from moo_dispatch.policies.playing import play
from moo_dispatch.policies.rules import RULES
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.model import SCENARIOS
from moo_dispatch.terminal.seeds import Stream
from tests.oracle import Terminal
from tests.terminals import random_expression

POLICIES = {
    "supply-demand": RULES["supply-demand"],
    "shortest-distance": RULES["shortest-distance"],
    "30-node tree, thesis": random_expression(0, 30, FEATURE_SETS["thesis"]),
    "30-node tree, extended": random_expression(0, 30, FEATURE_SETS["extended"]),
}
INSTANCES = draw_instances(SCENARIOS["pareto"], Stream.VALIDATION, range(256))
SIMPY_EPISODES, COMMAND_EPISODES = 4, 10_000


def measure(benchmark, policy, engine, episodes, run, rounds):
    benchmark.group = policy
    benchmark.extra_info.update(engine=engine, episodes=episodes)
    return benchmark.pedantic(run, rounds=rounds, warmup_rounds=1)


@pytest.mark.parametrize("name", POLICIES)
def test_simpy(benchmark, name):
    def run():
        return [Terminal(INSTANCES, row, POLICIES[name]).run()[0] for row in range(SIMPY_EPISODES)]

    idle_s = measure(benchmark, name, "SimPy", SIMPY_EPISODES, run, rounds=5)
    assert idle_s == pytest.approx(play(POLICIES[name], INSTANCES).idle_total_s[:SIMPY_EPISODES])


@pytest.mark.parametrize("name", POLICIES)
def test_compiled(benchmark, name):
    outcomes = measure(
        benchmark,
        name,
        "compiled",
        INSTANCES.size,
        lambda: play(POLICIES[name], INSTANCES),
        rounds=10,
    )
    assert len(outcomes.idle_total_s) == INSTANCES.size


@pytest.mark.parametrize("name", ["supply-demand", "shortest-distance"])
def test_command(benchmark, name):
    """The whole process: start-up and drawing the instances count."""
    options = ["--episodes", str(COMMAND_EPISODES), "--workers", "1", "--json"]
    command = [sys.executable, "-m", "moo_dispatch", "evaluate", name, *options]
    output = measure(
        benchmark,
        name,
        "evaluate",
        COMMAND_EPISODES,
        lambda: subprocess.check_output(command),
        rounds=1,
    )
    assert f'"episodes": {COMMAND_EPISODES}'.encode() in output


@pytest.mark.parametrize("count", [1, 256])
@pytest.mark.parametrize("features", FEATURE_SETS)
def test_environment(benchmark, features, count):
    """Beside the tree that reads the same feature set. Resets count, choosing actions doesn't."""
    name = "moo_dispatch:TruckDispatch-v0"
    env = (
        gym.make_vec(name, count, features=features)
        if count > 1
        else gym.make(name, features=features)
    )
    scenario = SCENARIOS["pareto"]
    actions = np.random.default_rng(0).integers(scenario.cranes, size=(scenario.tasks, count))

    def run():
        env.reset(seed=0)
        for action in actions.squeeze():
            _, _, ended, _, _ = env.step(action)
        return ended

    assert np.all(measure(benchmark, f"30-node tree, {features}", f"env x{count}", count, run, 5))

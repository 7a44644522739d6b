"""Episodes per second on one core, beside SimPy in the same run."""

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

TABLE = "Episodes a second, against SimPy"
POLICIES = {
    "shortest-distance": RULES["shortest-distance"],
    "supply-demand": RULES["supply-demand"],
    "30-node tree, thesis": random_expression(0, 30, FEATURE_SETS["thesis"]),
    "30-node tree, extended": random_expression(0, 30, FEATURE_SETS["extended"]),
}
INSTANCES = draw_instances(SCENARIOS["pareto"], Stream.VALIDATION, range(256))
SIMPY_EPISODES, COMMAND_EPISODES = 4, 10_000


@pytest.mark.parametrize("name", POLICIES)
def test_simpy(timed, name):
    def run():
        return [Terminal(INSTANCES, row, POLICIES[name]).run()[0] for row in range(SIMPY_EPISODES)]

    idle_s = timed(run, TABLE, name, "SimPy", SIMPY_EPISODES, rounds=5, warm_up=True)
    assert idle_s == pytest.approx(play(POLICIES[name], INSTANCES).idle_total_s[:SIMPY_EPISODES])


@pytest.mark.parametrize("name", POLICIES)
def test_compiled(timed, name):
    def run():
        return play(POLICIES[name], INSTANCES).idle_total_s

    assert len(timed(run, TABLE, name, "Compiled", INSTANCES.size, 10, True)) == INSTANCES.size


@pytest.mark.parametrize("column", ["SimPy", "Compiled"])
@pytest.mark.parametrize("rule", ["gangs", "supply-demand"])
def test_a_day(timed, rule, column):
    count = 1 if column == "SimPy" else 32
    instances = draw_instances(SCENARIOS["day-hub"], Stream.VALIDATION, range(count))

    def run():
        if column == "SimPy":
            return Terminal(instances, 0, RULES[rule]).run()[0]
        return play(RULES[rule], instances).idle_total_s[0]

    idle_s = timed(run, TABLE, f"{rule}, day-hub", column, count, rounds=5, warm_up=True)
    assert idle_s == pytest.approx(play(RULES[rule], instances).idle_total_s[0])


@pytest.mark.parametrize("name", ["shortest-distance", "supply-demand"])
def test_command(timed, command, name):
    """The whole process: start-up and drawing the instances count."""

    def run():
        return command("evaluate", name, "--episodes", COMMAND_EPISODES, "--workers", 1, "--json")

    output = timed(run, TABLE, name, "`evaluate`", COMMAND_EPISODES)
    assert f'"episodes": {COMMAND_EPISODES}' in output


@pytest.mark.parametrize("count", [1, 256])
@pytest.mark.parametrize("features", ["thesis", "extended"])
def test_environment(timed, features, count):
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

    assert np.all(timed(run, TABLE, f"30-node tree, {features}", f"Gym x{count}", count, 5, True))

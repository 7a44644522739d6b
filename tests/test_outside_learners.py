"""Agents of the Gymnasium environment: what they see, what they cost, and their entries."""

import re
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

import moo_dispatch as md
from moo_dispatch.problems.registry import SUITE
from moo_dispatch.simulator.features import FEATURES
from tests.terminals import SMALL
from tests.test_api import EXAMPLES, run_own

NAME = "moo_dispatch:TruckDispatch-v0"


@pytest.mark.parametrize("problem", SUITE)
def test_every_problem_is_an_environment_whose_observations_keep_their_bounds(problem):
    plain, scaled = (gym.make(NAME, scenario=problem, features="all", scaled=s) for s in (0, 1))
    assert plain.unwrapped.objectives == SUITE[problem].objectives
    assert np.abs([scaled.observation_space.low, scaled.observation_space.high]).max() == 1
    assert plain.observation_space.high.max() < 1e6
    for env in (plain, scaled):
        env.reset(seed=0)
        for action in np.random.default_rng(0).integers(env.action_space.n, size=400):
            assert env.step(action)[0] in env.observation_space


def nearest(observations, _weights, masks):
    column = md.FEATURE_SETS["extended"].index("empty_m")
    return np.where(masks, observations.reshape(*masks.shape, -1)[..., column], np.inf).argmin(1)


@pytest.mark.parametrize("scaled", [False, True])
def test_an_agent_plays_as_it_does_in_its_environment(scaled):
    env = gym.make(NAME, scenario=SMALL, split="test", scaled=scaled)
    (seen, info), total = env.reset(seed=0), 0
    for _ in range(SMALL.tasks):
        action = nearest(seen[None], None, info["action_mask"][None])[0]
        seen, reward, *_, info = env.step(action)
        total += reward
    results = md.evaluate(md.entry(nearest, env), SMALL, episodes=1)
    assert results.loc[0, ["idle_min_per_qc", "empty_m_per_task"]].tolist() == pytest.approx(-total)
    with pytest.raises(md.InputError, match="made for 4 cranes, not 28"):
        md.evaluate(md.entry(nearest, env), episodes=1)


@dataclass(frozen=True)
class Outside:
    split: str = "training"

    def solve(self, problem, _budget, _seed):
        batch = gym.make_vec(NAME, 3, scenario=problem.scenario, split=self.split)
        batch.reset()
        for _ in range(problem.scenario.tasks + 2):  # into a second episode each
            batch.step(np.zeros(3, int))
        md.evaluate("random", problem.scenario, episodes=4, split="validation")
        yield md.Checkpoint([md.entry(nearest, batch)])


def test_a_solver_is_charged_for_episodes_that_it_plays_itself(tmp_path):
    assert run_own(Outside(), tmp_path).episodes == 3 + 3 + 4
    with pytest.raises(md.InputError, match="may not play test instances"):
        run_own(Outside("test"), tmp_path)


def test_a_function_may_read_whatever_a_rule_may(tmp_path):
    assert run_own(lambda seen: sum(seen[name] for name in FEATURES), tmp_path).points


@pytest.mark.skipif(not find_spec("morl_baselines"), reason="it runs in `tox run -e morl`")
def test_envelope_learns_to_beat_random_on_both_objectives(tmp_path):
    out = subprocess.check_output(
        [sys.executable, EXAMPLES / "envelope.py"], cwd=tmp_path, text=True
    )
    found = re.findall(r"^(\w+): (\d+) min, (\d+) m", out, re.MULTILINE)
    means = {name: np.array(values, int) for name, *values in found}
    assert (means["trained"] < means["random"]).all()
    assert (means["trained"] < means["untrained"]).all()
    scores = pd.read_csv(tmp_path / "envelope-results" / "leaderboard.csv", index_col="solver")
    assert scores.loc["envelope", "seconds"] > 0

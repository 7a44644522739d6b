"""The parts that commands are made of, on one core, on a small input and a large one."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch

import moo_dispatch as md
from moo_dispatch.experiments import published
from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.experiments.profiles import PROFILES
from moo_dispatch.learning.recurrent import Recurrent
from moo_dispatch.learning.settings import Architecture, ImitationSettings
from moo_dispatch.planning.template import write_template
from moo_dispatch.policies.base import Member
from moo_dispatch.policies.playing import play
from moo_dispatch.solvers.base import Checkpoint, Problem

TABLE = "Parts (ms)"
SIZES = {"Small": md.scenario("config-2"), "Large": md.scenario(trucks=230, cranes=56, tasks=800)}
FEATURES = md.FEATURE_SETS["extended"]
pytestmark = pytest.mark.parametrize("size", SIZES)
torch.set_num_threads(1)


@pytest.fixture
def each(timed, benchmark, size):
    """Milliseconds for each of the `count` things that `run` does."""

    def time(run, row, count=1, **options):
        result = timed(run, TABLE, row, size, **options)
        benchmark.extra_info["value"] = 1000 * benchmark.stats.stats.median / count
        return result

    return time


def test_drawing(each, size):
    drawn = each(lambda: Sample(SIZES[size]).draw(range(64)), "Drawing an instance", 64, rounds=5)
    assert drawn.size == 64


@pytest.mark.parametrize(
    "name", ["gp-nsga2", "pamoo-es", "drl-hh", "pamoo", "ppo", "expert-ppo", "policy-fusion"]
)
def test_playing(each, size, name):
    policy, instances = md.load_policy(name), Sample(SIZES[size]).draw(range(16))
    play(policy, Sample(md.scenario(tasks=10)).draw(range(1)))
    outcomes = each(lambda: play(policy, instances), f"An episode of `{name}`", instances.size)
    assert outcomes.idle_total_s.all()


@pytest.mark.parametrize(
    "name", ["pamoo-es", "drl-hh", "pamoo", "ppo", "imitation", "expert-ppo", "policy-fusion"]
)
def test_training(each, size, name):
    """One iteration: its rollouts and its update."""
    solver = PROFILES["standard"].entries[name].solver
    if hasattr(solver, "ppo"):
        solver = replace(solver, warm_start=False, imitation=ImitationSettings(episodes=2))
    expert = Recurrent(FEATURES, Architecture(8, hidden=16) if "fusion" in name else Architecture())
    bases = {base: Checkpoint([Member(expert)]) for base in solver.builds_on}
    problem = Problem(SIZES[size], FEATURES, 0, bases=bases)
    checkpoints = solver.solve(problem, 10**6, 0)
    next(checkpoints)
    before, row = problem.episodes, f"A training episode of `{name}`"
    iterations = 16 if name == "pamoo" else 1  # most of them compiled
    count = iterations * getattr(solver, "episodes", 128 if name.startswith("pamoo") else 48)
    each(lambda: list(islice(checkpoints, iterations)), row, count)
    assert problem.episodes == before + count


def test_lookahead(each, size):
    scenario, policy = SIZES[size].resized(tasks=300), md.load_policy("pamoo-es")
    md.evaluate(policy, scenario.resized(tasks=5), episodes=1, lookahead=16)

    def run():
        return md.evaluate(policy, scenario, episodes=1, lookahead=16)

    assert len(each(run, "A decision with look-ahead, 16 futures", scenario.tasks)) == 1


def test_indicators(each, size):
    along = np.random.default_rng(0).random({"Small": 11, "Large": 1_000_000}[size])
    front = np.stack([along, 1 - along], axis=1)
    found = each(lambda: (md.hypervolume(front), md.sparsity(front)), "Hypervolume and sparsity")
    assert 0 < found[0] < 0.5


def test_reading(each, size, tmp_path):
    terminal, work = write_template(tmp_path, {"Small": 480, "Large": 200_000}[size])
    assert each(lambda: md.scenario(terminal, work_list=work), "Reading a work list").work


def test_plots(each, size, tmp_path):
    runs = [run for run in published.published_runs() if run.job.scenario.name == "pareto"]
    comparison = md.Comparison(runs[: 2 if size == "Small" else None])
    each(lambda: comparison.write(tmp_path), "A comparison's tables and plots")
    assert (tmp_path / "pareto.pdf").exists()

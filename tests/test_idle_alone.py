"""What is particular to the thesis's chapters 4 and 6."""

from copy import deepcopy
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

import moo_dispatch as md
from moo_dispatch.analysis.idle import idle
from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.experiments.hindsight import offline_idle_s
from moo_dispatch.experiments.profiles import PROFILES, Sizes
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.learning.recurrent import AlongTheQuay
from moo_dispatch.learning.settings import Architecture
from moo_dispatch.metrics.intervals import half_width
from moo_dispatch.policies.base import Member
from moo_dispatch.policies.playing import play
from moo_dispatch.policies.rules import RULES
from moo_dispatch.simulator.bounds import lower_bounds
from moo_dispatch.simulator.episodes import Batch, play_logged
from moo_dispatch.simulator.offline import improve
from moo_dispatch.solvers.base import Problem
from moo_dispatch.solvers.imitation import TEACHER, watch, with_teacher
from moo_dispatch.terminal.cases import Case
from moo_dispatch.terminal.seeds import Stream
from tests.running import job_for, run_here
from tests.terminals import SMALL

UNSEEN = Sample(SMALL, stream=Stream.VALIDATION).draw(range(100, 164))
STUDY = """
format_version = 1
title = "Mine"
scenario = "config-2"
mix = ["config-1", "config-2"]
swaps = 50

[runs]
supply-demand = {}
pamoo-es-idle = { budget = 700, seeds = 2 }

[[outputs]]
file = "gains"
kind = "idle-by-case"
title = "Gains"
rows = [{ run = "supply-demand" }, { run = "pamoo-es-idle", label = "es" }]
cases = [{ scenario = "config-2", trucks = 80, road_noise = true }, { scenario = "config-1" }]

[[outputs]]
file = "gaps"
kind = "offline"
title = "Gaps"
rows = [{ run = "pamoo-es-idle", label = "es" }]

[[outputs]]
file = "curve"
kind = "learning"
title = "Curve"
rows = [{ run = "supply-demand" }, { run = "pamoo-es-idle" }]
"""


@pytest.mark.parametrize("compiled", [False, True])
def test_the_lstm_is_torchs_bidirectional_one_on_the_allowed_cranes_alone(compiled):
    torch.manual_seed(0)
    ours, theirs = AlongTheQuay(5, Architecture(width=4)), nn.LSTM(5, 4, 3, bidirectional=True)
    theirs.load_state_dict(
        {
            name.replace("l0", f"l{layer}") + suffix: weights
            for stack, suffix in ((ours.eastward, ""), (ours.westward, "_reverse"))
            for layer, lstm in enumerate(stack)
            for name, weights in lstm.state_dict().items()
        }
    )
    inputs, allowed = torch.randn(20, 7, 5), torch.rand(20, 7) < 0.5
    allowed[:, 3] = True
    inputs[0] *= 100  # every gate is then wide open or shut
    with torch.set_grad_enabled(not compiled):
        forward = ours.fastest()
    assert (forward is not ours) == compiled
    for values, kept, states, last in zip(inputs, allowed, *forward(inputs, allowed), strict=True):
        expected, (ends, _) = theirs(values[kept])
        assert torch.allclose(states[kept], expected, atol=2e-5)
        assert torch.allclose(last, ends[-2:].flatten(), atol=2e-5)


def test_the_scenarios_of_a_mix_take_turns():
    problem = Problem(SMALL, ("working",), 0, mix=(SMALL, SMALL.resized(cranes=8)))
    assert [problem.training(2).cranes for _ in range(3)] == [4, 8, 4]


@pytest.mark.parametrize(
    ("name", "budget"),
    [("ppo", 1000), ("expert-ppo", 1000), ("gp", 6000), ("pamoo-es-idle", 6000)],
)
def test_each_learner_beats_supply_demand(name, budget, tmp_path):
    store = RunStore(tmp_path)
    ((policy, weight),) = store.members(run_here(job_for(name, budget=budget), store))
    ours, theirs = (play(each, UNSEEN, weight).idle_total_s.mean() for each in (policy, TEACHER))
    assert ours < 0.97 * theirs


def test_drl_hh_beats_its_untrained_self_and_matches_the_best_of_its_rules():
    """Most of the rules beat `supply-demand`, so a network that picks any of them would too."""
    problem = Problem(SMALL, md.FEATURE_SETS["extended"], 0)
    first, *_, last = PROFILES["quick"].entries["drl-hh"].solver.solve(problem, 3000, 0)
    untrained, trained = first.members[0].policy, last.members[0].policy
    rules = [deepcopy(untrained) for _ in untrained.rules]
    for network, rule in zip(rules, untrained.rules, strict=True):
        network.rules[:] = rule
    before, after, *each = problem.play([untrained, trained, *rules], problem.validation(256))[:, 0]
    assert after < 0.985 * before
    assert after < 1.01 * min(each)


def test_imitation_agrees_with_its_teacher_and_stays_frozen_as_an_expert(tmp_path):
    job, store = job_for("expert-ppo"), RunStore(tmp_path)
    job = replace(job, bases=(replace(job.bases[0], budget=200),))
    ((assisted, _),) = store.members(run_here(job, store))
    ((pupil, _),) = store.artefact(job.bases[0].key).members()
    seen, chosen = watch(pupil, Batch(UNSEEN, with_teacher(pupil.features)))
    taught = np.where(seen.allowed, TEACHER.score(seen), np.inf).argmin(axis=1)
    assert (taught == chosen).mean() > 0.95
    own = seen.only(pupil.features)
    assert np.array_equal(assisted.experts[0].score(own), pupil.score(own))


def replayed_idle_s(instance, order):
    batch = Batch(instance, ())
    for crane in order:
        if not batch.observe().allowed[0, crane]:
            return np.inf
        batch.step(-np.eye(instance.cranes)[[crane]])
    return batch.outcomes.idle_total_s[0]


def test_the_offline_search_reports_an_order_that_can_be_played():
    instance = UNSEEN.take(slice(1))
    log, (start_s, *_) = next(play_logged(TEACHER.program(0), instance))
    order = instance.tasks[0]["crane"][log["decision"].argsort()].astype(np.int64)
    *_, found_s = improve(instance, order, 3000, np.random.default_rng(0))
    assert lower_bounds(instance)[0][0] <= found_s < start_s
    assert replayed_idle_s(instance, order) == pytest.approx(found_s)


def test_the_offline_search_ends_between_the_optimum_and_its_policy():
    instance = Sample(SMALL.resized(trucks=2, cranes=2, tasks=6)).draw(range(1))
    orders = set(permutations(instance.tasks[0]["crane"].tolist()))
    best_s = min(replayed_idle_s(instance, order) for order in orders)
    for rule in RULES.values():
        found_s = offline_idle_s(Member(rule), instance, 100)
        assert best_s - 1e-6 <= found_s <= play(rule, instance).idle_total_s[0] + 1e-6


def test_evaluate_labels_the_offline_search(cli):
    lines = cli(
        "evaluate", "most-urgent", "--scenario", "config-2", "--episodes", 2, "--offline", 300
    )[1]
    means = {line.split()[0]: line.split()[1] for line in lines.splitlines()}
    assert float(means["idle_total_s_knowing_the_future"]) < float(means["idle_total_s"])


def test_the_mean_crane_makespan_is_that_of_the_cranes_last_moves():
    case = Case("config-2", cranes=4, tasks=40)
    (row,) = idle(job_for("gp", sizes=Sizes(1)), [Member(TEACHER)], case)
    instance = Sample(case.build()).draw(range(1))
    log, _ = next(play_logged(TEACHER.program(0), instance))
    ends_s = log["quay_end_s"][instance.site.first_task[1:] - 1]
    assert row["crane_makespan_min"] == pytest.approx(ends_s.mean() / 60)


def test_a_studys_gains_are_those_that_evaluate_gives(cli, tmp_path):
    (tmp_path / "mine.toml").write_text(STUDY)
    assert cli("study", tmp_path / "mine.toml", "--profile", "quick", "--out", tmp_path)[0] == 0
    first, second = tmp_path.glob("runs/pamoo-es-idle-*/policy-0.safetensors")
    *seeds, theirs = (
        md.evaluate(each, "config-1", episodes=16)["idle_total_s"].to_numpy()
        for each in (first, second, "supply-demand")
    )
    each_gain = 100 * (theirs - seeds) / theirs.mean()
    spread = np.hypot(half_width(each_gain.mean(axis=0)), half_width(each_gain.mean(axis=1)))
    gains, gaps = pd.read_csv(tmp_path / "gains.csv"), pd.read_csv(tmp_path / "gaps.csv")
    assert gains["Case"].tolist() == ["config-2, 80 trucks, road noise", "config-1"]
    assert gains.iloc[1, 2:].tolist() == pytest.approx([each_gain.mean(), spread], abs=0.06)
    assert (gaps["es (%)"] >= 0).all()
    assert "knows the future" in gaps.columns[1]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("trucks = 80", "truks = 80", "truks"),
        ("trucks = 80", "tasks = 30000", "20,000 tasks"),
        ('"config-1" }]', '"pareto", mixed = true }]', "stacking"),
        ("swaps = 50", "trucks = [50]", "own fleets"),
        ('title = "Gains"', 'title = "Gains"\nthesis.x = [1]', "each case"),
    ],
)
def test_a_faulty_case_is_refused_before_any_training(old, new, cause, cli, tmp_path):
    (tmp_path / "mine.toml").write_text(STUDY.replace(old, new))
    code, _, message = cli("study", tmp_path / "mine.toml", "--out", tmp_path / "out")
    assert (code, cause in message, (tmp_path / "out").exists()) == (2, True, False)

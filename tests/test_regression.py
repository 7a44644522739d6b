"""The gate must fail for a changed simulator, and for a solver that has stopped learning."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from moo_dispatch.experiments import published
from moo_dispatch.experiments.profiles import PROFILES
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.learning.exploration import ParameterNoise
from moo_dispatch.learning.optimiser import Optimiser
from moo_dispatch.solvers import evolution_strategies, racing
from moo_dispatch.solvers.gp.operators import Breeding
from moo_dispatch.studies import gate
from tests.running import run_here

ROOT = Path(__file__).parent.parent
BASELINE = gate.read_baseline(ROOT / "results" / "regression.json")


@pytest.mark.parametrize(("expected", "code", "word"), [(0.1, 0, "ok"), (0.9, 1, "FELL")])
def test_the_command_prints_old_and_new_and_fails_below(expected, code, word, cli, tmp_path):
    baseline = tmp_path / "baseline.json"
    solvers = {"rule-sweep": {"hypervolume": expected, "tolerance": 0.01}}
    baseline.write_text(json.dumps({"solvers": solvers}))
    result = cli("regression", "--baseline", baseline)
    assert (result[0], result[1].split()[-1]) == (code, word)
    assert f"old {expected:.6f}  new 0.49" in result[1]


def test_accepting_writes_a_baseline_that_then_passes(cli, tmp_path, monkeypatch):
    study = gate.gate_study({"rule-sweep": 0})
    monkeypatch.setattr(gate, "unpublished_study", lambda _: study)
    only = {"gp-moead": published.shipped()["gp-moead"]}
    monkeypatch.setattr(gate, "rescored", lambda _: only)
    assert cli("regression", "--baseline", tmp_path / "new.json", "--accept")[0] == 0
    code, out, _ = cli("regression", "--baseline", tmp_path / "new.json")
    assert (code, [line.split()[0] for line in out.splitlines()]) == (0, ["shipped", "trained"])


def test_it_fails_for_a_changed_simulator(tmp_path):
    copy = shutil.copytree(ROOT / "moo_dispatch", tmp_path / "moo_dispatch")
    events = copy / "simulator" / "events.py"
    shutil.copytree(published.STORE.folder, copy / "published")
    assert "30 - 2 * queued" in events.read_text()
    events.write_text(events.read_text().replace("30 - 2 * queued", "30 - 2.01 * queued"))
    compiled = {name: BASELINE.policies[name] for name in ("pamoo-es", "gp-nsga2")}
    short = BASELINE.model_copy(
        update={"policies": compiled, "solvers": {"rule-sweep": BASELINE.solvers["rule-sweep"]}}
    )
    (tmp_path / "baseline.json").write_text(short.model_dump_json())
    result = subprocess.run(
        [sys.executable, "-m", "moo_dispatch", "regression", "--baseline", "baseline.json"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    verdicts = {line.split()[1]: line.split()[-1] for line in result.stdout.splitlines()}
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert {verdicts[name] for name in compiled} <= {"FELL", "ROSE"}


def no_pull(self, advantages, left, favoured=ParameterNoise.favoured):
    return favoured(self, 0 * advantages, left)


NO_RANKS = (evolution_strategies, "standard_ranks", lambda costs: 0 * costs)
NO_BREEDING = (Breeding, "_child", lambda _self, mother, _father: mother)
NO_PULL = (ParameterNoise, "favoured", no_pull)
NO_STEPS = (Optimiser, "descend", lambda *_: None)
NO_CHOICE = (racing, "best_subset", lambda points, size: np.arange(len(points))[-size:])
FAULTS = {
    **dict.fromkeys(["tuned-rule", "gangs", "inventory", "assignment"], NO_CHOICE),
    **dict.fromkeys(["pamoo-es", "pamoo-es-general"], NO_RANKS),
    **dict.fromkeys(["gp-nsga2", "gp-moead", "gp"], NO_BREEDING),
    **dict.fromkeys(["pamoo", "outer-loop", "ppo"], NO_PULL),
    **dict.fromkeys(
        ["drl-hh", "imitation", "pamoo-thesis", "expert-ppo", "policy-fusion"], NO_STEPS
    ),
}


def test_every_class_of_learner_is_in_the_gate_and_has_a_fault_here():
    solvers = {name: entry.solver for name, entry in PROFILES["quick"].entries.items()}
    learners = {type(each) for each in solvers.values() if each.trains and not each.any_front_size}
    assert learners <= {type(solvers[name]) for name in FAULTS}
    assert set(FAULTS) <= set(BASELINE.solvers) == set(gate.gate_study().runs)


def test_the_baseline_has_the_budgets_that_the_study_states():
    stated = {name: run.budget for name, run in gate.gate_study().runs.items()}
    assert {name: expected.budget for name, expected in BASELINE.solvers.items()} == stated


ON_TRACKS = dict.fromkeys(["shift-pamoo-es", "day-pamoo-es"], NO_RANKS)


@pytest.mark.parametrize("name", FAULTS | ON_TRACKS)
def test_it_fails_for_a_solver_whose_learning_is_broken(name, tmp_path, monkeypatch):
    monkeypatch.setattr(*(FAULTS | ON_TRACKS)[name])
    expected, store = BASELINE.solvers[name], RunStore(tmp_path)
    (job,) = gate.gate_study({name: expected.budget}).plan("quick", store).all_jobs
    assert gate.judge_trained(name, expected, run_here(job, store)).outcome in ("FELL", "STUCK")

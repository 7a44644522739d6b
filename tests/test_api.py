"""The top of the package, and users' own policies and solvers."""

import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import moo_dispatch as md
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.studies.comparing import comparison_study
from tests.running import run_here
from tests.terminals import SMALL

EXAMPLES = Path(__file__).parent.parent / "docs" / "examples"


def own_job(target, **options):
    study = comparison_study([target], "quick", scenario=SMALL, **options)
    return study.plan("quick", RunStore(Path())).all_jobs[0]


def run_own(target, folder, **options):
    return run_here(own_job(target, **options), RunStore(folder))


def python(*arguments, cwd):
    return subprocess.check_output([sys.executable, *map(str, arguments)], cwd=cwd, text=True)


def test_every_public_name_loads():
    assert all(getattr(md, name) is not None for name in md.__all__)


def test_a_function_plays_as_the_rule_that_it_spells_out():
    results = md.evaluate(lambda seen: seen.empty_m, SMALL, episodes=5)
    assert results.equals(md.evaluate("shortest-distance", SMALL, episodes=5))
    assert {"idle_min_per_qc", "empty_m_per_task", "makespan_min"} < set(results)


def test_with_one_worker_a_policy_runs_on_the_callers_thread():
    threads = set()

    def policy(seen):
        threads.add(threading.get_ident())
        return seen.empty_m

    md.evaluate(policy, SMALL, episodes=1, workers=1)
    assert threads == {threading.get_ident()}


def test_a_preference_weighs_the_objectives_that_are_named():
    def weighed(seen):
        return seen.weight("turnaround") * -seen.remaining + seen.weight("empty") * seen.empty_m

    def play(**options):
        return md.evaluate(weighed, SMALL, episodes=2, **options)

    first = play(objectives="turnaround,empty", preference=1)
    assert first.equals(md.evaluate(lambda seen: -seen.remaining, SMALL, episodes=2))
    assert first.equals(play(objectives=["idle", "empty", "turnaround"], preference=[0, 0, 2]))


def divides(seen):
    return len(seen.features) / 0


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (divides, r"policy divides failed \(test_api.py, line \d+\): ZeroDivisionError"),
        (lambda seen: seen.empty_m[0], r"<lambda> failed \(test_api.py.*\(3, 4\), not float64 of"),
        (lambda _: None, "must return numbers"),
        (lambda seen: seen.emty_m, "no field 'emty_m'"),
        (7, "neither a function"),
    ],
)
def test_a_faulty_policy_is_named(policy, message):
    with pytest.raises(md.InputError, match=message):
        md.evaluate(policy, SMALL, episodes=3)


@dataclass(frozen=True)
class Broken:
    fault: str

    def solve(self, problem, budget, _seed):
        if self.fault == "raises":
            raise KeyError("oops")
        if self.fault == "overspends":
            problem.play([md.Expression(["empty_m"])], problem.training(budget + 1))
        if self.fault != "is silent":
            yield (
                [] if self.fault == "yields a list" else md.Checkpoint([md.Expression(["supply"])])
            )


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raises", r"solver Broken failed \(test_api.py, line \d+\): KeyError"),
        ("overspends", "Broken spent 6 episodes, but its budget is 5"),
        ("is silent", "Broken yielded no checkpoint"),
        ("yields a list", "must yield Checkpoints"),
        ("peeks", "reads 'supply', which the other solvers aren't given"),
    ],
)
def test_a_faulty_solver_is_named(fault, message, tmp_path):
    features = "thesis" if fault == "peeks" else "extended"
    with pytest.raises(md.InputError, match=message):
        run_own(Broken(fault), tmp_path, budget=5, features=features)


def test_an_own_run_is_reused_only_on_request(tmp_path):
    first = run_own(Broken("none"), tmp_path)
    again = own_job(Broken("none"))
    assert again.key != first.key
    assert again.found_in(RunStore(tmp_path)).key == first.key


def test_own_names_may_not_hide_other_solvers():
    for solvers in ({"pamoo": divides}, [lambda _: 0, lambda _: 1]):
        with pytest.raises(md.InputError, match="two solvers are called"):
            comparison_study(solvers, "quick")


def test_the_examples_are_short_and_appear_in_the_standard_table(tmp_path):
    lines = {n: (EXAMPLES / f"{n}.py").read_text().count("\n") for n in ("my_policy", "my_solver")}
    assert lines["my_policy"] <= 15
    assert lines["my_solver"] <= 40
    own = ["my_policy:balanced", "my_solver:HillClimber", "sms_emoa.py:GpSmsEmoa"]
    options = ["--profile", "quick", "--budget", 1200, "--out", tmp_path]
    solvers = ",".join(["rule-sweep", *own])
    table = python("-m", "moo_dispatch", "pareto", "--solvers", solvers, *options, cwd=EXAMPLES)
    summary = pd.read_csv(tmp_path / "summary.csv", index_col="solver")
    assert all(name in table for name in own)
    assert (summary.loc[own, "hypervolume"] > summary.loc["rule-sweep", "hypervolume"]).all()
    assert summary["episodes"].max() <= 1200


def test_evaluate_takes_a_reference(cli):
    reference = f"{EXAMPLES / 'my_policy.py'}:balanced"
    assert cli("evaluate", reference, "--tasks", 56, "--episodes", 2)[0] == 0


def test_the_script_compares_its_own_function_with_the_published_runs(tmp_path):
    assert "pamoo-es (published)" in python(EXAMPLES / "from_python.py", cwd=tmp_path)
    fronts = pd.read_csv(tmp_path / "my-results" / "fronts.csv")
    row = fronts[fronts["solver"] == "pamoo-es (published)"].iloc[4]
    policy = tmp_path / "my-results" / row["policy"]
    replayed = md.evaluate(policy, preference=row["preference"], episodes=16)
    assert np.isclose(replayed["idle_min_per_qc"].mean(), row["idle_min_per_qc"])
    assert (fronts["solver"] == "nearest_hungry").sum() == 11

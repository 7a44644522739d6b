"""What release 0.3.0 stored opens whole, and gives the numbers that it gave then."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import moo_dispatch as md
from moo_dispatch.experiments.comparisons import read_comparison
from moo_dispatch.experiments.profiles import Sizes
from moo_dispatch.experiments.store import RunStore
from tests.running import job_for, run_here

RELEASED = Path(__file__).parent / "data" / "release-0.3"
EXPECTED = json.loads((RELEASED / "expected.json").read_text())
TERMINAL = RELEASED / "terminal.toml"


def same_numbers(old, new):
    old, new = (pd.read_csv(path) for path in (old, new))
    pd.testing.assert_frame_equal(old, new[old.columns])


@pytest.mark.parametrize("path", sorted(RELEASED.glob("policies/*")), ids=lambda path: path.name)
def test_each_kind_of_policy_plays_as_it_did(path):
    means = md.evaluate(path, TERMINAL, preference=0.7, episodes=2).mean()
    assert dict(means[list(EXPECTED[path.name])]) == pytest.approx(EXPECTED[path.name])


def test_a_comparisons_folder_is_read_reused_and_written_again(cli, tmp_path):
    out = shutil.copytree(RELEASED / "out", tmp_path / "out")
    assert [run.solver for run in read_comparison(out)] == ["rule-sweep", "pamoo-es"]
    options = "--solvers rule-sweep,pamoo-es --profile quick --budget 600 --features extended"
    command = ("pareto", *options.split(), "--scenario", TERMINAL, "--reuse-older", "--out", out)
    code, _, progress = cli(*command)
    assert (code, progress.count("reused")) == (0, 2)
    for name in ("summary.csv", "fronts.csv"):
        same_numbers(RELEASED / "out" / name, out / name)


def test_a_study_finds_its_runs_and_measurements(cli, tmp_path):
    out = shutil.copytree(RELEASED / "study-out", tmp_path / "out")
    stored = set(out.glob("runs/*/*"))
    options = ("--profile", "quick", "--reuse-older", "--out", out)
    assert cli("study", RELEASED / "study.toml", *options)[0] == 0
    assert set(out.glob("runs/*/*")) == stored
    for name in ("indicators.csv", "idle.csv"):
        same_numbers(RELEASED / "study-out" / name, out / name)


def test_a_checkpoint_is_trained_on_to_the_same_front(tmp_path):
    job = job_for("pamoo-es", scenario=md.scenario(TERMINAL), budget=1200, sizes=Sizes(2, 2, 2))
    store, shares = RunStore(tmp_path), []
    shutil.copy(RELEASED / "pamoo-es.checkpoint.safetensors", store.checkpoint_path(job.key))
    front = run_here(job, store, shares.append).front
    assert shares[0] >= 0.5
    assert front == pytest.approx(np.array(EXPECTED["resumed"]))

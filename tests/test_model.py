"""The model stays as its version recorded it, and as close to the thesis as the docs say."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pandas as pd
import pytest

from moo_dispatch.fidelity.fitting import BOUNDS, choose_rule, fit_model
from moo_dispatch.terminal.model import MODEL
from tests import golden


def test_golden_episodes_features_and_boxes_are_unchanged():
    now = golden.measure()
    changed = [
        name
        for name, values in json.loads(golden.PATH.read_text()).items()
        if now.get(name) != pytest.approx(values, rel=1e-9)
    ]
    assert not changed, (
        "the model has changed: raise MODEL_VERSION, then run python -m tests.golden"
    )


def test_the_published_comparison_with_the_thesis_is_current_and_close(cli, tmp_path, pytestconfig):
    published = pytestconfig.rootpath / "results" / "fidelity" / "report.md"
    assert cli("check-model", "--out", tmp_path)[1] == published.read_text(encoding="utf-8")
    errors = pd.read_csv(tmp_path / "table_4_4.csv")["error_percent"].abs()
    assert errors.median() <= 10
    assert errors.max() <= 25
    means = pd.read_csv(tmp_path / "table_4_3.csv").groupby("rule")["ours_s"].mean()
    assert means.idxmin() == "supply-demand"


def test_supply_demand_has_the_window_and_weight_that_validate_best():
    assert choose_rule(MODEL, episodes=64) == MODEL


def test_a_fit_stays_inside_the_sensible_ranges_as_the_frozen_one_does():
    generations = []
    with ThreadPoolExecutor(1) as pool:
        fitted = fit_model(1, 1, pool, lambda: generations.append(1))
    assert generations == [1]
    for model in (fitted, MODEL):
        assert all(low <= asdict(model)[name] <= high for name, (low, high) in BOUNDS.items())

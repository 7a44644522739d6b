"""Study files, and what is published from the built-in ones."""

import re
import shutil
from math import nan
from pathlib import Path

import pandas as pd
import pytest

import moo_dispatch as md
from moo_dispatch.experiments import published
from moo_dispatch.experiments.profiles import PROFILES
from moo_dispatch.experiments.runner import with_bases
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.studies import publishing
from moo_dispatch.studies.outputs.curves import cost_to_reach
from moo_dispatch.studies.running import run_studies
from moo_dispatch.studies.study import built_in_studies, find_studies, unpublished_study
from moo_dispatch.workers.scheduling import Resources
from tests.running import train_here
from tests.terminals import SMALL

ROOT = Path(__file__).parent.parent
STUDY = """
format_version = 1
title = "Mine"
scenario = "config-2"
trucks = [30]
budget = 900

[runs]
dense = { solver = "pamoo-es", preferences = 21, settings = { pairs = 2 } }
same = { solver = "pamoo-es", settings = { pairs = 2 } }
gp-moead = { read_at = [0.5], budget = 2000 }

[[outputs]]
file = "table"
kind = "indicators"
title = "A table"
rows = [
    { run = "dense", preferences = 11, thesis = { HV = { 30 = 0.5 } } },
    { run = "same" },
    { run = "gp-moead", at = 0.5 },
    { run = "gp-moead", label = "all of it" },
]

[[outputs]]
file = "points"
kind = "points"
title = "Unseen"
rows = [{ run = "dense", without = 11 }]
"""


def jobs_of(name, profile="paper"):
    (study,) = find_studies(name).values()
    return with_bases(study.plan(profile, RunStore(Path("nowhere"))).all_jobs)


def test_a_study_file_runs_and_trains_each_policy_once(cli, tmp_path):
    (tmp_path / "mine.toml").write_text(STUDY)
    command = ("study", tmp_path / "mine.toml", "--profile", "quick", "--out", tmp_path)
    code, page, progress = cli(*command)
    assert (code, progress.count("started")) == (0, 3)
    table = pd.read_csv(tmp_path / "table.csv")
    assert table["HV"][0] == table["HV"][1]
    assert table["Thesis's HV"][0] == 0.5
    assert 1000 <= table["Episodes"][2] < table["Episodes"][3] <= 2000
    weights = pd.read_csv(tmp_path / "points.csv")["Idle weight"]
    assert weights.tolist() == pytest.approx([0.95 - 0.1 * step for step in range(10)])
    _, again, progress = cli(*command)
    assert (again, progress.count("started")) == (page, 0)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format_version = 1", "format_version = 2", "format_version"),
        ("trucks = [30]", "truks = [30]", "truks"),
        ("trucks = [30]", "trucks = [0]", "trucks"),
        ("pairs = 2 } }\ngp", "pears = 2 } }\ngp", "'same': pears"),
        ('same = { solver = "pamoo-es"', 'same = { solver = "os:system"', "unknown solver"),
        ('run = "same"', 'run = "other"', "'other'"),
        ("at = 0.5 }", "at = 0.25 }", "read_at"),
        ("without = 11", "without = 4", "4 even"),
        ('file = "points"', 'file = "../points"', "file"),
        ('file = "points"', 'file = "Table"', "same file"),
        ('title = "Mine"', "title = Mine", "line 3"),
        ("trucks = [30]", f"trucks = {list(range(1, 101))}\nseeds = 1000", "10,000 runs"),
        ("trucks = [30]", 'objectives = ["cost"]', "unknown objective"),
    ],
)
def test_a_faulty_study_is_refused_before_any_training(old, new, cause, cli, tmp_path):
    (tmp_path / "mine.toml").write_text(STUDY.replace(old, new))
    code, _, message = cli("study", tmp_path / "mine.toml", "--out", tmp_path / "out")
    assert (code, message.count("\n"), (tmp_path / "out").exists()) == (2, 1, False)
    assert cause in message


@pytest.mark.parametrize("profile", PROFILES)
def test_the_built_in_studies_plan_in_every_profile_and_share_their_runs(profile):
    planned = {name: jobs_of(name, profile) for name in built_in_studies()}
    for name in ("sample-efficiency", "calibration", "additions"):
        assert planned[name].keys() & planned["against-gp"].keys()
    assert planned["outer-loop"].keys() <= planned["sample-efficiency"].keys()


def test_a_study_is_found_by_what_it_makes():
    assert jobs_of("Table-5.1").keys() == jobs_of("against-gp").keys()


def test_the_figures_command_gives_the_committed_tables(cli, tmp_path):
    assert cli("figures", "--out", tmp_path)[0] == 0
    committed = ROOT / "paper_figures"
    assert {path.name for path in tmp_path.glob("[!.]*")} == {
        path.name for path in committed.glob("[!.]*")
    }
    for path in tmp_path.glob("[!.]*"):
        if path.suffix not in (".png", ".pdf"):
            assert path.read_bytes() == (committed / path.name).read_bytes(), path.name


def test_every_published_run_is_found_by_its_study_and_the_index_follows_from_them(tmp_path):
    store = RunStore(shutil.copytree(published.STORE.folder, tmp_path / "runs"))
    (store.folder / published.INDEX).unlink()
    planned = publishing.plan_built_in(store)
    used = with_bases(job for _, plan in planned.values() for job in plan.all_jobs)
    assert set(used) == set(store.keys())
    assert publishing.update_index(planned, store) == published.index()
    assert all("features" in study.model_fields_set for study, _ in planned.values())

    policy = store.folder / published.shipped()["pamoo-es"] / "policy-0.safetensors"
    policy.write_bytes(policy.read_bytes()[:-8])
    with pytest.raises(md.InputError, match=policy.name):
        publishing.update_index({"tracks": planned["tracks"]}, store)


def test_two_studies_may_not_write_one_file(cli, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.toml").write_text(STUDY)
    code, _, message = cli("study", tmp_path / "a.toml", tmp_path / "b.toml", "--out", tmp_path)
    assert (code, "two outputs would write table.md" in message) == (2, True)


def test_a_study_takes_its_own_terminal_and_the_solvers_that_the_command_names(cli, tmp_path):
    shutil.copy(ROOT / "tests" / "data" / "release-0.3" / "terminal.toml", tmp_path)
    mine = f"{ROOT / 'docs' / 'examples' / 'my_policy.py'}:balanced"
    (tmp_path / "mine.toml").write_text(f"""
        format_version = 1
        title = "Mine"
        scenario = "terminal.toml"
        features = "all"
        objectives = ["turnaround", "idle", "empty"]
        runs = {{ mine.solver = '{mine}', rule-sweep = {{}} }}
        outputs = [
            {{ file = "points", kind = "points", title = "", rows = [{{ run = "mine" }}] }},
            {{ file = "fronts", kind = "fronts", title = "", rows = [{{ run = "rule-sweep" }}] }},
        ]""")
    command = ("study", tmp_path / "mine.toml", "--profile", "quick", "--out", tmp_path)
    assert "unknown solver" in cli(*command)[2]
    assert cli(*command, "--solvers", mine)[0] == 0
    assert pd.read_csv(tmp_path / "points.csv").shape == (10, 4)


@pytest.mark.parametrize(("hypervolume", "seconds"), [(0.4, 1), (0.6, 6), (0.75, 35), (0.9, nan)])
def test_the_cost_to_reach_a_hypervolume_is_read_off_the_curve(hypervolume, seconds):
    curve = pd.DataFrame({"seconds": [1, 11, 30, 40], "hypervolume": [0.5, 0.7, 0.65, 0.8]})
    assert cost_to_reach(curve, "seconds", hypervolume) == pytest.approx(seconds, nan_ok=True)


def test_head_to_head_makes_every_table_and_again_from_what_was_kept(tmp_path):
    changes = {"scenario": SMALL, "trucks": [], "seeds": 1, "futures": 2, "curve_episodes": 2}
    study = unpublished_study("head-to-head").model_copy(update=changes)
    first, second = (
        run_studies([study], "quick", tmp_path, Resources(1), train=train_here)[1] for _ in "ab"
    )
    assert first == second  # timings too, so nothing was replayed
    lines = [len(pd.read_csv(tmp_path / f"{n}.csv")) for n in ("leads", "calibration", "lookahead")]
    assert lines == [6, 12, 3]


@pytest.mark.parametrize(
    "name", ["pamoo", "pamoo-es", "pamoo-calibrated", "outer-loop", "gp-nsga2", "policy-fusion"]
)
def test_a_shipped_policy_follows_the_preference(name):
    low, high = (md.evaluate(name, preference=w, episodes=4).mean() for w in (0.0, 1.0))
    assert high["idle_min_per_qc"] < low["idle_min_per_qc"]
    assert high["empty_m_per_task"] > low["empty_m_per_task"]


@pytest.mark.parametrize("name", ["ppo", "expert-ppo", "gp", "drl-hh", "pamoo-es-idle"])
def test_a_shipped_policy_for_idle_time_beats_supply_demand(name):
    ours, theirs = (md.evaluate(each, "config-2", episodes=8) for each in (name, "supply-demand"))
    assert ours["idle_total_s"].mean() < 0.95 * theirs["idle_total_s"].mean()


@pytest.mark.parametrize("name", ["gp-moead", "pamoo-calibrated"])
def test_a_shipped_front_acts_the_same_under_a_constant_schedule(name):
    fixed, scheduled = (
        md.evaluate(name, SMALL, preference=preference, episodes=3)
        for preference in (0.7, md.Schedule((0,), (0.7,)))
    )
    assert fixed.equals(scheduled)


def test_the_readmes_table_holds_the_published_figures():
    page = (ROOT / "paper_figures" / "leaderboard.md").read_text(encoding="utf-8")
    table = [[cell.strip() for cell in line.split("|")[1:-1]] for line in page.splitlines()]
    wanted = [[row[i] for i in (0, 1, 2, 3, 5, 9)] for row in table[2 : table.index([])]]
    rows = re.findall(r"^\| `(.+)` \| (0\..+) \|$", (ROOT / "README.md").read_text("utf-8"), re.M)
    assert [[solver, *cells.split(" | ")] for solver, cells in rows] == wanted

"""The suite: its scores, and merging other people's folders."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import moo_dispatch as md
from moo_dispatch.experiments.best_known import BestKnown, best_known
from moo_dispatch.experiments.entries import published_entries
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.metrics.bootstrap import Estimate
from moo_dispatch.problems.registry import SUITE, TRACKS
from moo_dispatch.reporting.leaderboard import Leaderboard
from moo_dispatch.reporting.ranking import profile
from moo_dispatch.studies.suite import run_suite, suite_study
from moo_dispatch.workers.scheduling import Resources
from tests.running import train_here

EXAMPLES = Path(__file__).parent.parent / "docs" / "examples"
PROBLEM = "shift-small"


def nearest_hungry(seen):
    return seen.need_s + 0.1**seen.idle_weight * seen.waste_m


@dataclass(frozen=True)
class Mine:
    depth: int = 1

    def solve(self, _problem, _budget, _seed):
        yield md.Checkpoint([nearest_hungry])


def run(solvers, folder, published=False, write=True, **options):
    study = suite_study(solvers, [PROBLEM], "quick", published, **options)
    return run_suite(study, "quick", folder, Resources(1), train=train_here, write=write)


def lines(board, solver):
    scores = board.scores.set_index("solver")
    return scores.loc[[solver], ["problem", "seed", "share", "igd_plus"]].to_numpy().tolist()


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite") / "ours"
    return folder, run({"mine": nearest_hungry, "rule-sweep": "rule-sweep"}, folder)


@pytest.fixture
def copy(ours, tmp_path):
    return shutil.copytree(ours[0], tmp_path / "theirs")


@pytest.fixture(scope="module")
def published():
    return md.leaderboard(published=True)


def test_a_share_and_its_box_by_hand():
    best = np.array([[[10.0, 30.0]], [[20.0, 10.0]]])
    tuned = np.array([[[30.0, 20.0]]])
    known = BestKnown.of([best, tuned], tuned)
    assert (known.front, known.box) == ([[10, 30], [20, 10]], ((10, 10), (32, 32)))
    whole = 22 * 2 + 12 * 20
    fronts = [known.front, [[30, 20]] * 2, [[40, 10]] * 2, [[10, 10]] * 2]
    assert known.shares(fronts) == pytest.approx([1, 2 * 12 / whole, 0, 22 * 22 / whole])
    assert (
        0 == known.igd_plus(known.front) < known.igd_plus([[40, 10]]) < known.igd_plus([[50, 10]])
    )


def test_a_few_instances_are_corrected_for_their_luck():
    results = np.array([[10.0, 30.0], [20.0, 10.0]])[:, None] * np.array([0.5, 0.9, 1.6])[:, None]
    known = BestKnown.of([results], results)
    assert known.points(results[:, :2]) == pytest.approx(results.mean(axis=1))


def test_bootstrap_intervals_cover_the_true_mean_with_three_seeds():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        seeds = rng.normal(size=3)
        estimate = Estimate.over_seeds(seeds, np.tile(seeds[:, None], 400), rng)
        covered += abs(estimate.value) <= estimate.half_width
    assert 0.92 < covered / 400 < 0.98


def test_scores_are_the_same_alone_beside_the_published_runs_and_after_merging(ours, tmp_path):
    folder, among_others = ours
    alone = run({"mine": nearest_hungry}, tmp_path / "alone", write=False)
    beside = run({"mine": nearest_hungry}, tmp_path / "beside", published=True)
    merged = md.leaderboard(folder, tmp_path / "beside")
    assert "pamoo (published)" in set(merged.scores["solver"])
    own = [
        (lines(board, "mine"), each.scores[PROBLEM].half_width)
        for board in (alone, among_others, beside, merged)
        for each in board.standings
        if each.name == "mine"
    ]
    assert own == [own[0]] * 4


def test_the_commands_write_the_same_csv_and_a_repeated_one_trains_nothing(cli, tmp_path):
    solvers = f"{EXAMPLES / 'my_policy.py'}:balanced,rule-sweep"
    command = ("suite", "--tracks", PROBLEM, "--profile", "quick", "--out", tmp_path / "a")
    assert cli(*command, "--solvers", solvers, "--workers", 1)[0] == 0
    assert cli("leaderboard", tmp_path / "a", "--out", tmp_path / "b")[0] == 0
    first, second = (pd.read_csv(tmp_path / name / "leaderboard.csv") for name in "ab")
    assert list(first) == ["solver", "track", "problem", "seed", "share", "igd_plus", "seconds"]
    assert first.equals(second)
    assert "started" not in cli(*command, "--solvers", "rule-sweep")[2]


def test_further_seeds_join_an_entry_and_another_method_of_that_name_stays_apart(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(Leaderboard, "write", lambda *_: None)
    for name, seed, depth in (("ann", 0, 2), ("bo", 1, 2), ("cy", 0, 3)):
        run([Mine(depth)], tmp_path / name, seed=seed)
    together = md.leaderboard(tmp_path / "ann", tmp_path / "bo", tmp_path / "ann").scores
    assert together[["solver", "seed"]].to_numpy().tolist() == [["Mine", 0], ["Mine", 1]]
    apart = md.leaderboard(tmp_path / "ann", tmp_path / "cy").scores
    assert set(apart["solver"]) == {"Mine (ann)", "Mine (cy)"}


def rewrite(path, change):
    fields = json.loads(path.read_text())
    change(fields)
    path.write_text(json.dumps(fields))


def record(folder):
    return next(folder.glob("runs/rule-sweep*/run.json"))


DAMAGE = {
    "no file suite.json": lambda f: (f / "suite.json").unlink(),
    "Invalid JSON": lambda f: (f / "suite.json").write_text("{"),
    "suite's version 2": lambda f: rewrite(f / "suite.json", lambda m: m.update(suite_version=2)),
    "pattern": lambda f: rewrite(f / "suite.json", lambda m: m["runs"][0].update(run="../x")),
    "twice": lambda f: rewrite(f / "suite.json", lambda m: m["runs"].extend(m["runs"])),
    "no file run.json": lambda f: record(f).unlink(),
    "Expecting": lambda f: record(f).write_text("{"),
    "no file 'policy-0.json'": lambda f: record(f).with_name("policy-0.json").unlink(),
    "damaged or edited": lambda f: rewrite(record(f), lambda r: r.update(seconds=0)),
    "model version is 2": lambda f: rewrite(record(f), lambda r: r["job"].update(model_version=2)),
    "not the suite's": lambda f: rewrite(
        record(f), lambda r: r["job"]["scenario"].update(trucks=99)
    ),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_or_mismatched_folder_is_refused_by_name(cause, ours, copy, cli, tmp_path):
    DAMAGE[cause](copy)
    code, _, message = cli("leaderboard", ours[0], copy, "--out", tmp_path / "out")
    assert (code, message.count("\n"), (tmp_path / "out").exists()) == (2, 1, False)
    assert str(copy) in message
    assert cause in message


def test_a_name_from_another_folder_stays_text(copy, tmp_path):
    rewrite(copy / "suite.json", lambda m: m["runs"][0].update(solver=r"=1+1|\input{x}$"))
    md.leaderboard(copy, out=tmp_path / "out")
    assert "'=1+1" in (tmp_path / "out" / "leaderboard.csv").read_text()
    assert r"\input{" not in (tmp_path / "out" / "leaderboard.tex").read_text()


def test_a_cost_is_declared_or_unknown(tmp_path):
    entries = {
        "declared": md.entry(nearest_hungry, seconds=1234, general=True),
        "silent": md.entry(nearest_hungry),
    }
    board = run(entries, tmp_path, write=False)
    table = board.table.set_index("Solver")
    assert table.loc["declared", ["Trained", "Seconds"]].tolist() == ["general", "1,234"]
    assert table.loc["silent", ["Trained", "Seconds"]].tolist() == ["per problem", "unknown"]
    assert board.scores["seconds"].isna().tolist() == [False, True]


def test_budgets_count_tasks():
    plan = suite_study(["pamoo-es"], TRACKS, "standard").plan("standard", RunStore(Path()))
    tasks = [job.budget * job.scenario.tasks for job in plan.all_jobs]
    assert len(tasks) == 12
    assert tasks == pytest.approx([37_000 * 700] * 12, rel=1e-3)


def test_settings_reach_built_in_solvers_and_users_own():
    changes = {"pamoo": {"ppo": {"groups": 3}}, "Mine": {"depth": 4}}
    study = suite_study(["pamoo", "pamoo-calibrated", Mine()], [PROBLEM], "quick", settings=changes)
    pamoo, calibrated, mine = study.plan("quick", RunStore(Path())).all_jobs
    assert (pamoo.solver.ppo.groups, mine.solver.target.depth) == (3, 4)
    assert calibrated.bases == (pamoo,)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--tracks week", "unknown track or problem"),
        ("--solvers pamoo --set ppo.grops=3", "grops"),
        ("--solvers pamoo,gp-nsga2 --set population=3", "SOLVER.SETTING=VALUE"),
        ("--solvers pamoo --set gp-nsga2.population=8", "gp-nsga2"),
    ],
)
def test_bad_options_are_refused_before_any_training(arguments, cause, cli, tmp_path):
    code, _, message = cli("suite", *arguments.split(), "--out", tmp_path / "out")
    assert (code, cause in message, (tmp_path / "out").exists()) == (2, True, False)


def test_every_published_solver_has_every_problem_and_each_learner_its_seeds(published):
    seeds = published.scores.groupby(["solver", "problem"]).size().unstack()
    assert set(seeds) == set(SUITE)
    assert seeds.notna().all(axis=None)
    for name in ("pamoo", "pamoo-es", "outer-loop", "gp-nsga2", "gp-moead"):
        assert seeds.loc[f"{name} (published)"].to_dict() == dict.fromkeys(SUITE, 3) | {
            "pareto-120": 5
        }


def test_no_published_policy_beats_the_best_known_front():
    for entered in published_entries():
        known = best_known()[entered.place[0]]
        points = entered.run.objectives.mean(axis=1)
        assert (np.array(known.front)[:, None] <= points + 1e-5).all(axis=2).any(axis=0).all()


def test_pairs_and_profiles_agree_with_the_scores(published):
    means = published.scores.groupby(["track", "solver", "problem"])["share"].mean()
    tracks = means.groupby(["track", "solver"]).mean()
    for pair in published.pairs[published.pairs["track"] != "all"].itertuples():
        lead = tracks[pair.track, pair.solver] - tracks[pair.track, pair.rival]
        assert pair.difference == pytest.approx(lead)
        assert 0 <= pair.p_value <= pair.p_holm <= 1
    for standing in published.standings:
        shares, parts = profile(standing)
        area = -np.diff(shares) @ parts[:-1]
        assert area == pytest.approx(means[:, standing.name].mean(), abs=1e-5)

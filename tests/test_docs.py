"""The examples in the docs run, and their links lead somewhere."""

import re
from pathlib import Path

import pytest

from moo_dispatch.experiments.evaluation import Sample, evaluate
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.policies.schedule import Schedule
from moo_dispatch.studies.study import read_study
from moo_dispatch.terminal.model import get_scenario

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


class Blend:
    features, conditioned = ("workload_s", "empty_m"), True

    def score(self, observation):
        return observation.preference[:, None] * observation["workload_s"] + observation["empty_m"]


def examples(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(r"```(\w*)\n(.*?)```", text, re.DOTALL)
    return [code for kind, code in blocks if kind == language]


def test_the_python_examples_run():
    policy, environments = examples("python.md", "python")
    assert policy in (ROOT / "docs" / "examples" / "my_policy.py").read_text()
    scope = {}
    exec(environments, scope)
    assert scope["batch"].num_envs == 256


def test_the_study_example_plans(tmp_path):
    (tmp_path / "mine.toml").write_text(*examples("studies.md", "toml"))
    plan = read_study(tmp_path / "mine.toml").plan("standard", RunStore(tmp_path))
    assert len({job.key for job in plan.all_jobs}) == 12


def test_the_planners_walk_through_runs(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = [code.split()[1:] for code in examples("planning.md", "") if "moo-dispatch" in code]
    results = [cli(*command) for command in commands]
    assert [code for code, _, _ in results] == [0] * 5
    assert "Recommended:" in results[3][1]


def test_the_imports_that_the_first_release_documented_still_work():
    sample = Sample(get_scenario("pareto").resized(tasks=56), episodes=2)
    outcomes = evaluate(Blend(), sample, Schedule(minutes=(0, 20), preferences=(0.2, 0.9)))
    assert outcomes.idle_min_per_qc.shape == (2,)


def test_the_hand_written_rule_loads(cli, tmp_path):
    (tmp_path / "rule.json").write_text(*examples("commands.md", "json"))
    assert "workload_s + 0.3 * empty_m" in cli("evaluate", tmp_path / "rule.json")[1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

"""The examples in the docs run, and their links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def example(language):
    text = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    return re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1]


def test_the_python_example_runs():
    scope = {}
    exec(example("python"), scope)
    assert scope["outcomes"].idle_min_per_qc.shape == (16,)


def test_the_hand_written_rule_loads(cli, tmp_path):
    (tmp_path / "rule.json").write_text(example("json"))
    assert "workload_s + 0.3 * empty_m" in cli("evaluate", tmp_path / "rule.json")[1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

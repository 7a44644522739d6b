"""The planner's commands."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import moo_dispatch as md
from moo_dispatch.planning.fleets import plan_fleet
from moo_dispatch.planning.template import write_template
from moo_dispatch.planning.trials import try_fleet
from moo_dispatch.terminal.seeds import Stream


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return write_template(tmp_path_factory.mktemp("sample"), tasks=120)


@pytest.fixture(scope="module")
def scenario(sample):
    return md.scenario(sample[0], work_list=sample[1])


def test_the_template_never_overwrites(sample, cli):
    code, _, message = cli("template", sample[0].parent)
    assert (code, "already there" in message) == (2, True)


def test_the_recommended_fleet_meets_the_deadline_and_one_truck_fewer_does_not(scenario):
    plan = plan_fleet(scenario, finish_within_min=100, episodes=8)
    fewer = scenario.resized(plan.recommended_trucks - 1)
    assert (plan.chosen.episodes["finish_min"] <= 100).mean() >= 0.9
    assert try_fleet(fewer, plan.chosen.way, 32, 0, Stream.TEST).likely_finish_min > 100
    assert plan.recommended_trucks <= plan.today_trucks
    assert plan.bottleneck[0] == "trucks"
    assert plan.one_more_truck_saves_min[0] > 0
    assert (plan.chosen.vessels.max(axis=1) <= plan.chosen.episodes["finish_min"]).all()


def test_a_plans_figures_are_those_of_evaluate(scenario):
    today = plan_fleet(scenario, fleets=[9], episodes=2).today.episodes
    evaluated = md.evaluate("dedicated", scenario.resized(9), episodes=8)
    assert today["finish_min"].tolist() == evaluated["makespan_min"].tolist()
    assert today["idle_min_per_qc"].tolist() == evaluated["idle_min_per_qc"].tolist()
    assert np.allclose(1000 * today["empty_km"] / scenario.tasks, evaluated["empty_m_per_task"])


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (lambda n: f"{'long' if n else 'short'},{n},D", ("quay crane", "long")),
        (lambda n: f"{n % 6},{'busy' if n else 'other'},L", ("block", "busy")),
    ],
)
def test_an_impossible_deadline_gets_no_fleet_and_the_bottleneck(row, expected, tmp_path):
    (tmp_path / "list.csv").write_text("\n".join(["crane,block,type", *map(row, range(60))]))
    plan = plan_fleet(md.scenario(work_list=tmp_path / "list.csv"), 10, episodes=4)
    assert plan.recommended_trucks is None
    assert plan.bottleneck[:2] == expected


def test_the_command_needs_no_torch_and_its_files_keep_names_as_text(tmp_path):
    rows = [f"+{n},=cmd|{n % 2},$x^{n % 3}$,LOAD,@ship" for n in range(12)]
    (tmp_path / "list.csv").write_text("\n".join(["id,crane,block,type,vessel", *rows]))
    script = (
        "import sys; from moo_dispatch.cli.main import main; main(sys.argv[1:]);"
        "assert 'torch' not in sys.modules"
    )
    options = ["plan", "--work-list", "list.csv", "--json", "--out", "out", "--episodes", "2"]
    record = json.loads(
        subprocess.check_output([sys.executable, "-c", script, *options], cwd=tmp_path)
    )
    assert record["recommended_trucks"] == record["plan"]["trucks"]
    assert record["plan"]["vessels"][0]["vessel"] == "@ship"
    schedule = pd.read_csv(tmp_path / "out" / "schedule.csv")
    assert (set(schedule["crane"]), set(schedule["vessel"])) == ({"'=cmd|0", "'=cmd|1"}, {"'@ship"})
    assert schedule["dispatched_s"].is_monotonic_increasing
    assert len(schedule) == 12
    assert (tmp_path / "out" / "curves.png").exists()

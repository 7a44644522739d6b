"""Planning a day's fleet."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import moo_dispatch as md
from moo_dispatch.planning import advice, figures
from moo_dispatch.planning.differences import Gain
from moo_dispatch.planning.fleets import Request, plan_fleet, read_brief
from moo_dispatch.planning.levers import bottlenecks
from moo_dispatch.planning.template import write_template
from moo_dispatch.planning.trials import OBJECTIVES, WAYS, Days
from moo_dispatch.terminal.seeds import Stream

QUICK = Request(episodes=8)
BLOCKS = ["A1", "B2", "C3", "A4", "B3"]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return write_template(tmp_path_factory.mktemp("sample"), tasks=120)


@pytest.fixture
def brief(sample, tmp_path):
    """Each vessel is a name, its cranes, each one's tasks, its arrival and its deadline."""

    def brief(*vessels, blocks=BLOCKS, change=lambda text: text):
        rows = [
            f"{name},QC{crane},{blocks[(crane + n) % len(blocks)]},D,{arrival},{deadline}"
            for name, cranes, tasks, arrival, deadline in vessels
            for crane in cranes
            for n in range(tasks)
        ]
        (tmp_path / "list.csv").write_text("\n".join(["vessel,crane,block,type,eta,etd", *rows]))
        (tmp_path / "own.toml").write_text(change(sample[0].read_text()))
        return read_brief(tmp_path / "own.toml", tmp_path / "list.csv")

    return brief


def words(plan):
    return " ".join(advice.as_text(advice.sections(plan, figures.as_record(plan))).split())


def test_the_template_never_overwrites(sample, cli):
    code, _, message = cli("template", sample[0].parent)
    assert (code, "already there" in message) == (2, True)


def test_the_promise_holds_on_fresh_days_and_not_with_two_trucks_fewer(sample):
    plan = plan_fleet(read_brief(*sample), Request(100, episodes=32))
    fresh, trucks = Days(plan.days.scenario, Stream.TEST, 7, 1), plan.recommended_trucks
    enough, fewer = (
        plan.goals.met_share(fresh.play(plan.chosen.way, fresh.scenario.resized(n), 200))
        for n in (trucks, trucks - 2)
    )
    assert fewer < 0.86 < enough
    assert plan.chosen.truck_hours <= plan.gangs.truck_hours


def test_each_vessel_has_its_own_deadline_and_each_shift_its_own_trucks(brief):
    day = brief(("DAWN", [1], 20, "06:00", "09:00"), ("DUSK", [4, 5], 40, "23:00", "00:30"))
    plan = plan_fleet(day, QUICK)
    dawn, dusk = figures.vessels(plan, plan.chosen.trial)
    assert plan.chosen.roster[:2] == (1, 0)
    assert plan.recommended_trucks == plan.chosen.roster[2] > 3
    assert dawn["finish_p90_min"] < 180
    assert 17 * 60 < dusk["finish_median_min"] < 18.5 * 60


def test_a_deadline_out_of_reach_is_named_and_the_rest_is_planned(brief):
    day = brief(("RUSH", [1], 40, "06:00", "06:30"), ("CALM", [4], 30, "06:00", "09:00"))
    plan = plan_fleet(day, QUICK)
    assert plan.goals.missed.tolist() == [True, False]
    assert figures.vessels(plan, plan.chosen.trial)[1]["in_time_share"] > 0.8
    assert "No fleet gets RUSH done by 06:30" in words(plan)
    assert plan_fleet(day, QUICK._replace(finish_within_min=5)).recommended_trucks is None


def test_a_small_vessel_is_not_held_up_to_save_trucks(brief):
    day = brief(("LARGE", [1, 2, 3], 60, "", ""), ("SMALL", [4, 5], 20, "", ""))
    plan = plan_fleet(day, QUICK._replace(finish_within_min=140))
    ours, gangs = (each.trial.finish_min[:, 1].mean() for each in (plan.chosen, plan.gangs))
    assert ours < 1.15 * gangs < 100


def test_the_answer_depends_on_neither_the_fleets_shown_nor_the_workers(brief):
    day = brief(("ONE", [1, 2], 25, "", ""))
    plain, other = (plan_fleet(day, r) for r in (QUICK, QUICK._replace(fleets=[40, 50], workers=2)))
    assert other.chosen[:3] == plain.chosen[:3]
    assert "40 was the fewest tried" in words(other)
    assert plan_fleet(day, QUICK._replace(most_trucks=3)).recommended_trucks == 3


@pytest.mark.parametrize(
    ("blocks", "within_min", "expected"),
    [(BLOCKS, None, "quay cranes"), (["A1"], None, "yard"), (BLOCKS, 300, "trucks")],
)
def test_the_bottleneck_is_what_helps_most_when_tried(blocks, within_min, expected, brief):
    day = brief(("ONE", [1, 2], 40, "", ""), blocks=blocks)
    plan = plan_fleet(day, QUICK._replace(finish_within_min=within_min))
    assert bottlenecks(plan.effects) == [expected]


def test_the_best_gangs_share_out_the_fleet_by_the_lists(brief):
    plan = plan_fleet(brief(("ONE", [1], 80, "", ""), ("ONE", [2], 30, "", "")), QUICK)
    gangs = figures.as_record(plan)["gangs"]["sizes"][0]["trucks"]
    assert sum(gangs.values()) == plan.gangs.roster[0]
    assert gangs["QC1"] > gangs["QC2"]


def test_what_ifs_differ_only_where_the_scenarios_do(brief):
    vessel = ("ONE", [1, 2], 40, "06:00", "08:00")
    slower = brief(vessel, change=lambda text: text.replace("[22, 30]", "[8, 10]"))
    plan = plan_fleet(brief(vessel), QUICK, [brief(vessel), slower])
    same, slow = (each.needs.truck_hours for each in plan.what_ifs)
    assert plan.chosen.truck_hours == same < slow
    assert "no clear difference" in words(plan).partition("What if")[2]
    assert Gain.of(np.array([5.0, 1, 4]), np.array([3.0, 2, 3])).in_words() == "no clear difference"


def test_prices_turn_the_day_into_money(brief):
    prices = "\n[prices]\ntruck_hour = 50\nfuel_litre = 2\nco2_tonne = 100\nlate_hour = 600"
    day = brief(("ONE", [1], 30, "06:00", "06:10"), change=lambda text: text + prices)
    plan = plan_fleet(day, QUICK)
    trial, costs = plan.chosen.trial, figures.summary(plan, plan.chosen)
    litres = (7.5 * trial.driving_h + 2.5 * trial.waiting_h).mean()
    late = 10 * (trial.finish_min.mean() - 10)
    expected = 50 * 8 * plan.chosen.roster[0] + (2 + 0.268) * litres + late
    assert costs["cost_total"] == pytest.approx(expected)
    # Each task is driven both ways at about 30 km/h.
    assert trial.driving_h.mean() == pytest.approx(2 * trial.empty_km.mean() / 30, rel=0.4)


def test_with_no_equipment_described_usual_rates_are_assumed_and_named(brief):
    day = brief(("ONE", [1], 30, "", ""), change=lambda text: text.partition("[equipment]")[0])
    plan = plan_fleet(day, QUICK)
    assert 22 < plan.chosen.trial.moves_per_crane_hour.mean() < 30
    assert "Assumed, as the scenario doesn't say: 125 s for a quay move" in words(plan)


def test_the_recommendation_runs_by_name_with_the_same_result(brief, cli, tmp_path):
    brief(("A", [1, 2], 40, "13:00", "15:30"), ("B", [4], 40, "13:30", "16:00"))
    shifts = "[day]\nshifts = [{start = '06:00'}, {start = '14:00'}]\nlate_chance = 0.1"
    (tmp_path / "own.toml").write_text(f"format_version = 1\n{shifts}")
    (tmp_path / "list.csv").write_text((tmp_path / "list.csv").read_text().replace("crane", "che"))
    inputs = ("--scenario", tmp_path / "own.toml", "--work-list", tmp_path / "list.csv")
    options = ("--columns", "crane=che", "--episodes", 4, "--out", tmp_path / "out", "--json")
    record = json.loads(cli("plan", *inputs, *options)[1])
    again = json.loads(cli(*record["evaluate"][1:], "--episodes", 16, "--json")[1])
    assert len(record["shifts"]) == 2
    assert again["turnaround_min"] == pytest.approx(record["plan"]["turnaround_min"])
    assert record["recommended_trucks"] == again["trucks"]


def test_every_way_of_dispatching_is_the_one_that_evaluate_knows(sample):
    scenario = md.scenario(sample[0], work_list=sample[1], trucks=9)
    for way in WAYS:
        ours = Days(scenario, Stream.TEST, 0, 1).play(way, scenario, 2)
        preference = OBJECTIVES.preference(way.preference)
        options = {"objectives": OBJECTIVES, "preference": preference, "episodes": 2}
        theirs = md.evaluate(way.name, scenario, **options)
        assert ours.turnaround_min == pytest.approx(theirs["turnaround_min"].tolist())


def test_a_folder_that_cannot_be_written_is_named_before_the_work(sample, cli, monkeypatch):
    monkeypatch.setattr("moo_dispatch.planning.fleets.plan_fleet", None)
    code, _, message = cli("plan", "--work-list", sample[1], "--out", sample[0] / "inside")
    assert (code, "can't write to" in message) == (2, True)


def test_the_command_needs_no_torch_and_its_files_keep_names_as_text(tmp_path):
    rows = [f"+{n},=cmd|{n % 2},$x^{n % 3}$,LOAD,@<b>\u6d77" for n in range(12)]
    text = "\n".join(["id,crane,block,type,vessel", *rows])
    (tmp_path / "list.csv").write_text(text, encoding="utf-8")
    script = (
        "import sys; from moo_dispatch.cli.main import main; main(sys.argv[1:]);"
        "assert 'torch' not in sys.modules"
    )
    options = ["plan", "--work-list", "list.csv", "--out", "out", "--episodes", "2"]
    narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
    subprocess.run([sys.executable, "-c", script, *options], cwd=tmp_path, env=narrow, check=True)
    schedule = pd.read_csv(tmp_path / "out" / "schedule.csv")
    assert set(schedule["crane"]) | set(schedule["vessel"]) == {"'=cmd|0", "'=cmd|1", "'@<b>\u6d77"}
    assert schedule["dispatched_s"].is_monotonic_increasing
    page = (tmp_path / "out" / "plan.html").read_text(encoding="utf-8")
    assert ("@&lt;b&gt;\u6d77" in page, "<b>" in page, page.count("<img")) == (True, False, 3)

"""The planner's commands."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import moo_dispatch as md
from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.planning.fitting import fit
from moo_dispatch.planning.fleets import plan_fleet
from moo_dispatch.planning.template import write_template
from moo_dispatch.planning.trials import try_fleet
from moo_dispatch.terminal.seeds import Stream
from tests.terminals import play_traced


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


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    """A log from the template's equipment, and its terminal with that equipment left out."""
    terminal, work = write_template(tmp_path_factory.mktemp("fit"), tasks=2000)
    truth = md.scenario(terminal, work_list=work)
    instances = Sample(truth).draw(range(1))
    log, _ = play_traced(md.load_policy("supply-demand"), truth.map.layout, instances)
    terminal.write_text(terminal.read_text().partition("[equipment]")[0])
    return terminal, log


def fitted(logged, tmp_path, change=lambda log: log):
    terminal, log = logged
    change(log.copy()).to_csv(tmp_path / "moves.csv", index=False)
    return fit(tmp_path / "moves.csv", terminal)


@pytest.mark.parametrize("dropped", [[], ["quay_arrival_s", "yard_arrival_s"]])
def test_fit_recovers_known_times_and_the_logs_finish(dropped, logged, tmp_path):
    result = fitted(logged, tmp_path, lambda log: log.drop(columns=dropped))
    found = result.scenario.equipment
    moves_s = [found.mean_s(move) for move in (found.quay_move, found.yard_move)]
    paces = [speed.mean_s_per_m for speed in (found.empty, found.loaded, found.gantry)]
    # A speed that is uniform from a to b takes ln(b / a) / (b - a) seconds a metre, on average.
    true_paces = [3.6 * np.log(40 / 30) / 10, 3.6 * np.log(30 / 22) / 8, np.log(2)]
    assert moves_s + paces == pytest.approx([95, 45, *true_paces], rel=0.05)
    assert abs(result.gaps["gap_percent"]["finish_min"]) < 5
    (tmp_path / "fitted.toml").write_text(result.text)
    assert md.scenario(tmp_path / "fitted.toml").equipment == result.scenario.equipment
    assert "# Trucks start where" in result.text


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p"]
)
def test_dates_give_the_fit_that_seconds_do(spelling, logged, tmp_path):
    times = logged[1].filter(regex="_s$").round()

    def dated(seconds):
        return (pd.Timestamp("2027-02-03 22:00") + pd.to_timedelta(seconds, "s")).dt.strftime(
            spelling
        )

    plain = fitted(logged, tmp_path, lambda log: log.assign(**times))
    assert fitted(logged, tmp_path, lambda log: log.assign(**times.apply(dated))).text == plain.text


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [("quay_end_s", 0, "row 7: its times are out of order"), ("truck", None, "row 7: its truck")],
)
def test_a_bad_move_is_named(column, value, message, logged, tmp_path):
    with pytest.raises(md.InputError, match=message):
        fitted(
            logged,
            tmp_path,
            lambda log: log.assign(**{column: log[column].mask(log.index == 5, value)}),
        )


def test_fit_works_without_a_scenario_and_keeps_its_earlier_files(
    logged, cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    logged[1].drop(columns=["block_bay", "vessel_bay"]).head(200).to_csv("moves.csv", index=False)
    written = [json.loads(cli("fit", "moves.csv", "--json")[1])["file"] for _ in range(2)]
    assert written[0] != written[1]
    assert (
        cli("evaluate", "dedicated", "--scenario", written[0], "--work-list", "moves.csv")[0] == 0
    )

"""Fitting a terminal to logs of moves, which a known one has made."""

import json

import numpy as np
import pandas as pd
import pytest

import moo_dispatch as md
from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.planning.fitting import fit
from moo_dispatch.planning.template import write_template
from moo_dispatch.reporting.tables import write_spreadsheet
from tests.terminals import play_traced


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    """A log from the template's equipment, and its terminal with the handling times left out."""
    terminal, work = write_template(tmp_path_factory.mktemp("fit"), tasks=900)
    truth = md.scenario(terminal, work_list=work)
    instances = Sample(truth).draw(range(1))
    log, _ = play_traced(md.load_policy("supply-demand"), truth.map.layout, instances)
    lines = terminal.read_text().splitlines()
    terminal.write_text("\n".join(line for line in lines if "_move =" not in line))
    return terminal, log.round()


@pytest.fixture
def fitted(logged, tmp_path):
    def fitted(change=lambda log: log):
        change(logged[1].copy()).to_csv(tmp_path / "moves.csv", index=False)
        return fit(tmp_path / "moves.csv", logged[0])

    return fitted


def dated(log, spelling="%Y-%m-%d %H:%M"):
    start = pd.Timestamp("2027-02-03 22:00")
    times = log.filter(regex="_s$").apply(lambda s: start + pd.to_timedelta(s, "s"))
    return log.assign(**times.apply(lambda column: column.dt.strftime(spelling)))


def as_a_move_history(log):
    log = dated(log)
    loads = log["type"] == "LOAD"
    return pd.DataFrame(
        {
            "Time Completed": log["quay_end_s"].where(loads, log["yard_end_s"]),
            "Move Kind": log["type"].str.title(),
            "Fetch CHE Name": log["block"].where(loads, log["crane"]),
            "Carry CHE Name": log["truck"],
            "Put CHE Name": log["crane"].where(loads, log["block"]),
            "Operator": "jdoe",
            "Time of Fetch": log["yard_end_s"].where(loads, log["quay_end_s"]),
        }
    )


def moves_s(result):
    return [result.equipment[key]["mean_s"] for key in ("quay_move", "yard_move")]


@pytest.mark.parametrize("dropped", [[], ["quay_arrival_s", "yard_arrival_s"]])
def test_known_times_are_recovered_and_the_replay_matches(dropped, fitted, logged, tmp_path):
    (tmp_path / "bare.toml").write_text(logged[0].read_text().partition("[equipment]")[0])
    logged[1].drop(columns=dropped).to_csv(tmp_path / "moves.csv", index=False)
    result = fit(tmp_path / "moves.csv", tmp_path / "bare.toml")
    found = result.scenario.equipment
    paces = [speed.mean_s_per_m for speed in (found.empty, found.loaded, found.gantry)]
    # A speed that is uniform from a to b takes ln(b / a) / (b - a) seconds a metre, on average.
    true_paces = [3.6 * np.log(40 / 30) / 10, 3.6 * np.log(30 / 22) / 8, np.log(2)]
    assert moves_s(result) + paces == pytest.approx([95, 45, *true_paces], rel=0.08)
    assert result.gaps["gap_percent"].abs().lt([5, 5, 35, 5]).all()
    (tmp_path / "fitted.toml").write_text(result.text)
    assert md.scenario(tmp_path / "fitted.toml").equipment == found
    assert "# Trucks start where" in fitted().text


@pytest.mark.parametrize("spelling", ["%d/%m/%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p", "%H:%M:%S"])
def test_clock_times_give_the_fit_that_seconds_do(spelling, fitted):
    assert fitted(lambda log: dated(log, spelling)).text == fitted().text


def test_times_to_the_minute_do_not_widen_the_spreads(fitted):
    result = fitted(dated)
    assert moves_s(result) == pytest.approx([95, 45], rel=0.1)
    assert result.equipment["quay_move"]["sd_s"] == pytest.approx(22, abs=4)
    assert "sd_s" not in result.equipment["yard_move"]


def test_bad_rows_and_a_break_are_listed_and_change_nothing(fitted):
    def spoil(log):
        times = log.filter(regex="_s$")
        log = log.assign(**times + 2400 * (times > 5000)).astype({"truck": str})
        log.loc[5, "yard_end_s"] += 7200
        log.loc[60, "quay_end_s"], log.loc[70, "yard_start_s"] = 0, np.nan
        log.loc[80, "truck"], log.loc[90, "crane"] = "", "#N/A"
        return log

    result = fitted(spoil)
    assert list(result.log.set_aside) == [7, 62, 72, 82, 92]
    assert result.log.breaks.tolist() == [pytest.approx([5000, 7400], abs=30)]
    assert moves_s(result) == pytest.approx(moves_s(fitted()), rel=0.02)


def test_a_move_history_gives_what_its_times_support_and_no_more(fitted):
    def with_gate_moves_and_twins(log):
        history = as_a_move_history(log)
        gate = history[::20].assign(**{"Move Kind": "Receival", "Carry CHE Name": ""})
        return pd.concat([history, gate, history[:3]])

    two = fitted(with_gate_moves_and_twins)
    assert moves_s(two) == pytest.approx([95, 45], abs=8)
    assert "empty_kmh" not in two.equipment
    assert two.equipment["outside_trucks_per_h"] > 0
    assert "'Receival', 3 'second of a twin lift'" in two.log.found
    assert "jdoe" not in two.text + two.log.found
    one = fitted(lambda log: as_a_move_history(log).drop(columns="Time of Fetch"))
    assert list(one.equipment) == ["quay_move"]
    assert one.equipment["quay_move"]["mean_s"] == pytest.approx(95, rel=0.06)
    assert "yard move" in one.assumptions


def test_no_file_is_written_where_the_replay_is_far_off(logged, cli, tmp_path):
    # The log can't tell driving speeds, and the scenario's are far too low.
    (tmp_path / "slow.toml").write_text(logged[0].read_text().replace("[22, 30]", "4"))
    as_a_move_history(logged[1]).to_csv(tmp_path / "moves.csv")
    out = tmp_path / "fitted.toml"
    code, _, message = cli(
        "fit", tmp_path / "moves.csv", "--scenario", tmp_path / "slow.toml", "--out", out
    )
    assert (code, "the fit is bad" in message, out.exists()) == (2, True, False)


def test_a_trace_with_odd_names_fits_and_earlier_files_stay(logged, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log = logged[1].head(200).assign(crane="=" + logged[1]["crane"], block="_" + logged[1]["block"])
    write_spreadsheet(log, tmp_path / "moves.csv")
    written = [json.loads(cli("fit", "moves.csv", "--json")[1])["file"] for _ in range(2)]
    assert written[0] != written[1]
    cranes = md.scenario(written[0], work_list="moves.csv").terminal.cranes
    assert cranes[0].name == "=QC1"


def test_a_scenarios_headings_for_work_lists_do_not_bind_a_log(logged, tmp_path):
    headings = "\n[work_list]\ncolumns = { crane = 'CHE', sequence = 'Order' }"
    (tmp_path / "own.toml").write_text(logged[0].read_text() + headings)
    logged[1].to_csv(tmp_path / "moves.csv")
    assert fit(tmp_path / "moves.csv", tmp_path / "own.toml").fault is None

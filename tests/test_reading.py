"""Scenario files and work lists, as users really write them."""

import json
import re
from importlib.resources import files

import openpyxl
import pandas as pd
import pytest

import moo_dispatch as md
from moo_dispatch.policies.rules import RULES
from moo_dispatch.reading import tables
from moo_dispatch.reading.scenarios import find_scenario
from moo_dispatch.reading.spelling import Spelling

TEMPLATE = (files("moo_dispatch.planning") / "template.toml").read_text()
HEADER = "Id,Source,Destination,Type,Source Bay,Destination Bay"
LIST = f"""{HEADER}
1,QC6,007,DISCHARGE,15,12
2,NA,QC2,LOAD,20,23
3,QC6,G2,DISCHARGE,15,80
4,1E2,QC6,LOAD,3,16
"""
RING = """
format_version = 1
depot = "in"
roads = [
    { name = "in", from = "gate", to = "a", length_m = 100 },
    { name = "quay", from = "a", to = "b", length_m = 300 },
    { name = "yard", from = "b", to = "a", length_m = 500 },
]
cranes = [{ name = "K", road = "quay", first_bay_m = 100, bays = 1 }]
blocks = [{ name = "007", road = "yard", first_bay_m = 250, bays = 1 }]

[equipment]
quay_move = { mean_s = 100, sd_s = 0 }
yard_move = { mean_s = 50, sd_s = 0 }
empty_kmh = 36
loaded_kmh = 18
"""


@pytest.fixture
def write(tmp_path):
    def write(text, name="list.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return tmp_path / name

    return write


def tasks(scenario):
    terminal, work = scenario.terminal, scenario.work
    return [
        (terminal.cranes[crane].name, terminal.blocks[block].name, *rest)
        for crane, block, *rest in zip(
            work.crane, work.block, work.is_load, work.vessel_bay, work.block_bay, strict=True
        )
    ]


CLEAN = [
    ("QC2", "NA", True, 23, 20),
    ("QC6", "007", False, 15, 12),
    ("QC6", "G2", False, 15, 80),
    ("QC6", "1E2", True, 16, 3),
]


def test_a_described_terminal_gives_the_times_worked_out_by_hand(write):
    work = write("crane,block,type\nk,7,DISCHARGE\nK,007,D\n")
    scenario = md.scenario(write(RING, "ring.toml"), work_list=work, trucks=1)
    result = md.evaluate("random", scenario, episodes=1).iloc[0]
    # To the crane 200 m, then 350 m from the block; loaded, 200 m and 250 m on the block's road.
    task_s = 100 + 200 / 5 + 250 / (30 / 3.6) + 50
    assert result["makespan_min"] * 60 == pytest.approx(20 + task_s + 35 + task_s)
    assert result["empty_m_per_task"] == (200 + 350) / 2


@pytest.mark.parametrize(
    "text",
    [
        LIST,
        "\ufeff" + LIST.replace("\n", "\r\n"),
        LIST.replace(",", ";"),
        LIST.replace(",", "\t"),
        "Work list, Monday\n\n" + LIST.replace("\n", "\n,,,,,\n\n"),
        LIST.replace(HEADER, HEADER.upper().replace(" ", "_")).replace("LOAD", " Load "),
        LIST.replace(",15,", ",15.0,").replace("3,QC6", '3,"qc6"'),
        "".join(f"{line},remark\n" for line in LIST.splitlines()),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(text, write):
    assert tasks(md.scenario(work_list=write(text))) == CLEAN


def test_a_workbook_reads_as_the_csv_does(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes only"])
    sheet = book.create_sheet("Tasks")
    for row in [["Monday"], [], *(line.split(",") for line in LIST.splitlines())]:
        sheet.append([float(cell) if re.fullmatch(r"[1-9]\d*", cell) else cell for cell in row])
    book.save(tmp_path / "list.xlsx")
    assert tasks(md.scenario(work_list=tmp_path / "list.xlsx")) == CLEAN


def test_an_export_is_read_through_its_mapping_and_ordered_by_its_sequence(write):
    export = write("Order;CHE;Kind;Pos\n10;B;LD;x\n9;B;DS;y\n1;A;DS;x\n")
    columns = {"sequence": "Order", "crane": "CHE", "type": "Kind", "block": "Pos"}
    scenario = find_scenario(None, export, Spelling(columns, ("LD",), ("DS",)))
    expected = [("A", "x", False), ("B", "y", False), ("B", "x", True)]
    assert [task[:3] for task in tasks(scenario)] == expected
    section = "[work_list]\nload_codes = ['LD']\ndischarge_codes = ['DS']\n[work_list.columns]\n"
    pairs = "".join(f"{field} = '{heading}'\n" for field, heading in columns.items())
    grid = write(f"format_version = 1\n{section}{pairs}", "grid.toml")
    assert tasks(md.scenario(grid, work_list=export)) == tasks(scenario)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("LOAD,20", "SHIFT,20", "row 3: its type 'SHIFT'"),
        ("3,QC6,G2", "3,QC6,", "row 4: its destination is empty"),
        ("15,80", "15,8o", "row 4: its destination bay '8o'"),
        ("15,80", "15,2.5", "row 4: its destination bay must be a whole number"),
        ("4,1E2,QC6", "4,QC6,1E2", "row 5: 'QC6' is a crane in some rows"),
        ("4,1E2", "1,1E2", "row 5: its id '1' is also row 2's"),
        ("3,16\n", "3,16,9\n", "row 5 has more values"),
        ("3,16\n", "3,16\nTotal,4\n", "row 6"),
        (",Type,", ",Kind,", "no header row has the column 'type'"),
        ("Id,", "Type,", "two columns for 'type'"),
        (LIST, HEADER, "from 1 to"),
    ],
)
def test_a_bad_row_is_named(old, new, message, write):
    with pytest.raises(md.InputError, match=f"list.csv: .*{message}"):
        md.scenario(work_list=write(LIST.replace(old, new)))


def test_a_list_past_the_limits_is_refused(write, monkeypatch):
    rows = "".join(f"K{number},A,LOAD\n" for number in range(401))
    with pytest.raises(md.InputError, match="401 cranes"):
        md.scenario(work_list=write(f"crane,block,type\n{rows}"))
    monkeypatch.setattr(tables, "MAX_TASKS", 3)
    with pytest.raises(md.InputError, match="from 1 to 3 rows"):
        md.scenario(work_list=write(LIST))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("trucks = 28", "truks = 28", "truks: Extra inputs"),
        ("trucks = 28", "trucks = 0", "trucks"),
        ("format_version = 1", "format_version = 2", "format_version"),
        ("mean_s = 95", "mean_s = -1", "equipment.quay_move.mean_s"),
        ("sd_s = 22", "sd_s = 200", "equipment.quay_move"),
        ("[30, 40]", "[40, 30]", "equipment.empty_kmh"),
        ('"QC2", road = "west quay"', '"QC2", road = "pier"', "cranes 'QC2': 'pier'"),
        ('name = "A2"', 'name = "a1"', "blocks: two are named 'a1'"),
        ('"A1", road = "front west", bays = 36', '"A1", road = "front west", bays = 99', "'A1'"),
        ('to = "back east" }', 'to = "front" }', "block 'C3' can't be reached from the depot"),
        ('{ from = "quay east", to = "front east" },', "", "can't be reached"),
        ('"front" = [350, 90]', "", "junction in roads.3: 'front'"),
        ("# [grid]", "[grid]", "either a"),
        ("trucks = 28", "trucks = ", "line 6"),
    ],
)
def test_a_bad_scenario_file_names_the_key_or_place(old, new, message, write):
    assert old in TEMPLATE
    with pytest.raises(md.InputError, match=f"bad.toml: .*{message}"):
        md.scenario(write(TEMPLATE.replace(old, new), "bad.toml"))


def test_a_list_must_fit_its_described_terminal(write):
    terminal = write(TEMPLATE, "terminal.toml")
    for row, message in (("QC1,Z9,L,1", "no block 'Z9'"), ("QC1,A1,L,37", "has 36 bays")):
        with pytest.raises(md.InputError, match=f"row 2: .*{message}"):
            md.scenario(terminal, work_list=write(f"crane,block,type,block bay\n{row}"))


@pytest.mark.parametrize("policy", [*RULES, "pamoo", "pamoo-es", "gp-nsga2", "outer-loop"])
def test_every_policy_runs_an_uneven_list_with_idle_cranes(policy, write):
    results = md.evaluate(policy, md.scenario(work_list=write(LIST)), episodes=2)
    assert results.drop(columns="late_min").gt(0).all(axis=None)


@pytest.mark.parametrize("text", [TEMPLATE, RING, "format_version = 1\n[grid]\nberths = 1"])
def test_a_scenario_file_runs_on_generated_lists_too(text, write, cli, tmp_path):
    assert (
        cli("trace", "pamoo-es", "--scenario", write(text, "own.toml"), "--out", tmp_path)[0] == 0
    )
    assert (tmp_path / "terminal.png").exists() == (text != RING)


def test_evaluate_says_that_places_were_laid_on_the_grid(write, cli):
    _, out, err = cli("evaluate", "dedicated", "--work-list", write(LIST), "--json")
    result = json.loads(out)
    assert (result["tasks"], result["trucks"]) == (4, 10)
    assert "laid on a grid" in result["layout"]
    assert "laid on a grid" in err


def test_pareto_and_its_report_run_on_a_work_list(write, cli, tmp_path):
    options = ("--profile", "quick", "--solvers", "rule-sweep,pamoo-es", "--out", tmp_path)
    assert cli("pareto", "--work-list", write(LIST), *options)[0] == 0
    assert pd.read_csv(tmp_path / "summary.csv")["trucks"].tolist() == [10, 10]
    assert cli("report", tmp_path)[0] == 0

"""Whole commands, on a small input and a large one: start-up and reading the files count."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from moo_dispatch.planning.template import work_list_table, write_template
from moo_dispatch.terminal.shapes import pier
from moo_dispatch.terminal.variety import uneven_work

TABLE = "Whole commands (s)"
RECORDS = Path(__file__).parents[2] / "results" / "paper"
POLICY = Path(__file__).parents[2] / "docs" / "examples" / "my_policy.py:balanced"
LARGE = "--cranes 90 --trucks 370 --tasks 9000"
LINES = {
    "`--help`": ("--help", None),
    "`evaluate`, a rule": ("evaluate supply-demand", f"evaluate supply-demand {LARGE}"),
    "`evaluate pamoo-es`": ("evaluate pamoo-es", f"evaluate pamoo-es {LARGE}"),
    "`evaluate pamoo`, 16 episodes": (
        "evaluate pamoo --episodes 16",
        f"evaluate pamoo --episodes 16 {LARGE}",
    ),
    "`trace`": ("trace supply-demand", f"trace supply-demand {LARGE}"),
    "`template`": ("template", "template --tasks 200000"),
    "`suite --published`, your own policy": (
        f"suite --published --solvers {POLICY} --profile quick",
        f"suite --published --solvers {POLICY} --tracks day",
    ),
    "`leaderboard`": (None, "leaderboard --published"),
    "`figures`": (None, f"figures --records {RECORDS}"),
}


@pytest.fixture(scope="module", autouse=True)
def compiled(launch, tmp_path_factory):
    """Fill the cache with the loops that the commands share, so that no timing pays for it."""
    for name in ("evaluate", "trace"):
        launch(name, "supply-demand", cwd=tmp_path_factory.mktemp(name))


def sized(cases):
    return [
        pytest.param(row, size, each, id=f"{row}-{size}")
        for row, pair in cases.items()
        for size, each in zip(("Small", "Large"), pair, strict=True)
        if each
    ]


@pytest.mark.parametrize(("row", "size", "line"), sized(LINES))
def test_command(timed, command, row, size, line, tmp_path):
    rounds = 5 if size == "Small" and row in list(LINES)[:2] else 1
    output = timed(lambda: command(*line.split()), TABLE, row, size, rounds=rounds)
    assert output or any(tmp_path.iterdir())


def test_first_compilation(timed, command, tmp_path):
    cold = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    row = "`evaluate`, a rule, compiling first"
    assert timed(lambda: command("evaluate", "supply-demand", env=cold), TABLE, row, "Small")


def on_the_sample(folder, tasks):
    terminal, work = write_template(folder, tasks)
    return ["--scenario", terminal, "--work-list", work]


def on_36_cranes(folder, tasks):
    """With no scenario file."""
    terminal = pier(np.random.default_rng(0), 36)
    work = uneven_work(np.random.default_rng(0), terminal, tasks / len(terminal.cranes))
    work_list_table(terminal, work).to_csv(folder / "list.csv", index=False)
    return ["--work-list", folder / "list.csv"]


PLANNERS = {
    "`evaluate`, a work list": (
        ("evaluate pamoo-es", on_the_sample, 2_000),
        ("evaluate pamoo-es --episodes 16", on_36_cranes, 200_000),
    ),
}


@pytest.mark.parametrize(("row", "size", "case"), sized(PLANNERS))
def test_planner(timed, command, row, size, case, tmp_path):
    line, inputs, tasks = case
    arguments = [*line.split(), *inputs(tmp_path, tasks)]
    assert "tasks" in timed(lambda: command(*arguments), TABLE, row, size)


@pytest.mark.parametrize(("size", "tasks"), [("Small", 700), ("Large", 12_000)])
def test_fit(timed, command, size, tasks):
    command("trace", "supply-demand", "--tasks", tasks, "--out", ".")
    assert timed(lambda: command("fit", "trace.csv"), TABLE, "`fit`", size)


@pytest.mark.parametrize(("size", "points"), [("Small", 11), ("Large", 1_000_000)])
def test_score(timed, command, size, points, tmp_path):
    values = np.random.default_rng(0).random((points, 2)).round(6)
    pd.DataFrame(values, columns=["a", "b"]).to_csv(tmp_path / "front.csv", index=False)
    assert timed(lambda: command("score", "front.csv"), TABLE, "`score`", size)


@pytest.mark.parametrize("size", ["Small", "Large"])
def test_report(timed, command, size, tmp_path):
    if size == "Small":
        command("pareto", "--solvers", "rule-sweep", "--out", ".")
    else:
        for run in RECORDS.glob("runs/*-trucks120-*"):
            shutil.copytree(run, tmp_path / "runs" / run.name)
    timed(lambda: command("report", "."), TABLE, "`report`", size)
    assert (tmp_path / "report.html").exists()


@pytest.mark.parametrize(
    ("size", "line"),
    [("Small", "evaluate supply-demand --episodes 1000000"), ("Large", "pareto --trucks 97")],
)
def test_ctrl_c(timed, size, line, tmp_path):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    arguments = [sys.executable, "-m", "moo_dispatch", *line.split()]
    with subprocess.Popen(arguments, cwd=tmp_path, start_new_session=True) as process:
        time.sleep(6)

        def interrupt():
            os.killpg(process.pid, signal.SIGINT)
            return process.wait()

        assert timed(interrupt, TABLE, "Ctrl-C", size) == 130

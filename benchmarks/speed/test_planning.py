"""The planner's commands, whole: start-up and reading the files count."""

import subprocess
import sys

import numpy as np
import pytest

from moo_dispatch.planning.template import work_list_table, write_template
from moo_dispatch.terminal.seeds import Stream
from moo_dispatch.terminal.variety import uneven_work, varied_scenario


def sample(folder, tasks):
    terminal, work = write_template(folder, tasks)
    return ["--scenario", terminal, "--work-list", work]


def large(folder, tasks):
    """36 cranes, with no scenario file."""
    terminal = varied_scenario(Stream.VALIDATION, 7).terminal
    work = uneven_work(np.random.default_rng(0), terminal, tasks / len(terminal.cranes))
    work_list_table(terminal, work).to_csv(folder / "list.csv", index=False)
    return ["--work-list", folder / "list.csv"]


@pytest.mark.parametrize("inputs", [sample, large])
@pytest.mark.parametrize(("command", "tasks"), [("plan", 2_000), ("evaluate pamoo-es", 20_000)])
def test_planner(benchmark, command, tasks, inputs, tmp_path):
    arguments = [sys.executable, "-m", "moo_dispatch", *command.split(), *inputs(tmp_path, tasks)]
    benchmark.group = f"{command}, {tasks:,} tasks, {inputs.__name__}"
    output = benchmark.pedantic(subprocess.check_output, [arguments], {"cwd": tmp_path}, rounds=1)
    assert b"tasks" in output

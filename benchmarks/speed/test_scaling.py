"""How time and memory grow with the work, and how time falls with the workers."""

import sys
import time

import psutil
import pytest

import moo_dispatch as md

POLICIES = {"A rule": ("supply-demand", 600), "`pamoo`": ("pamoo", 8)}


@pytest.mark.parametrize("factor", [1, 10])
@pytest.mark.parametrize("grown", ["episodes", "tasks"])
@pytest.mark.parametrize("row", POLICIES)
def test_ten_times_the_work(timed, row, grown, factor):
    name, episodes = POLICIES[row]
    sizes = {"episodes": episodes, "tasks": 700}
    sizes[grown] *= factor
    scenario, policy = md.scenario(tasks=sizes["tasks"]), md.load_policy(name)
    md.evaluate(policy, episodes=1)

    def run():
        return md.evaluate(policy, scenario, episodes=sizes["episodes"], workers=1)

    table = "`md.evaluate` (s), against x1"
    assert len(timed(run, table, f"{row}, {grown}", f"x{factor}")) == sizes["episodes"]


@pytest.mark.parametrize("episodes", [3_000, 30_000])
def test_memory(timed, benchmark, episodes):
    def run():
        line = f"evaluate shortest-distance --scenario config-2 --episodes {episodes}".split()
        process, peak = psutil.Popen([sys.executable, "-m", "moo_dispatch", *line]), 0
        while process.poll() is None:  # the system's own peak would include this process's memory
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        return process.returncode, peak

    status, peak = timed(run, "Peak memory (MB)", "`evaluate`", f"{episodes:,} episodes")
    benchmark.extra_info["value"] = peak / 2**20
    assert status == 0


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("row", "line"),
    [
        ("`evaluate`", "evaluate supply-demand --episodes 36000"),
        ("`pareto`", "pareto --solvers pamoo-es --repeats 2 --profile quick --budget 16000"),
    ],
)
def test_workers(timed, command, row, line, workers):
    table, column = "Commands an hour, against one worker", ("one worker", "two")[workers - 1]
    assert timed(lambda: command(*line.split(), "--workers", workers), table, row, column, 3600)

"""Planning a day of calls, as a whole command."""

import json
import os

import pytest

from benchmarks.planner import write_day

TABLE = "Planning a day (s)"


@pytest.mark.parametrize("clock", ["Elapsed", "Processor"])
@pytest.mark.parametrize(("moves", "vessels"), [(2_000, 3), (10_000, 6)])
def test_plan(timed, benchmark, command, moves, vessels, clock, tmp_path):
    terminal, work = write_day(tmp_path, moves, vessels, seed=0)
    inputs = ("--scenario", terminal, "--work-list", work)
    command("evaluate", "pamoo-es", *inputs, "--episodes", 1)  # so that no timing pays to compile
    before, row = os.times(), f"{moves:,} moves, {vessels} vessels"
    output = timed(lambda: command("plan", *inputs, "--workers", 2, "--json"), TABLE, row, clock)
    if clock == "Processor":
        benchmark.extra_info["value"] = sum(os.times()[2:4]) - sum(before[2:4])
    assert json.loads(output)["recommended_trucks"]

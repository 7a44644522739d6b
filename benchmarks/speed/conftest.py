"""Prints the results as the Markdown tables of docs/speed.md."""

import subprocess
import sys
from functools import partial

import pandas as pd
import pytest


@pytest.fixture
def timed(benchmark):
    """Time `run` for a cell of a table. With `count`, the cell is that many per second."""

    def time(run, table, row, column, count=None, rounds=1, warm_up=False, setup=None):
        benchmark.extra_info.update(table=table, row=row, column=column, count=count)
        return benchmark.pedantic(run, setup=setup, rounds=rounds, warmup_rounds=int(warm_up))

    return time


@pytest.fixture(scope="session")
def launch():
    """Run a whole command in a process of its own, for its output."""

    def run(*arguments, **options):
        line = [sys.executable, "-m", "moo_dispatch", *map(str, arguments)]
        return subprocess.check_output(line, text=True, **options)

    return run


@pytest.fixture
def command(launch, tmp_path):
    return partial(launch, cwd=tmp_path)


def _with_ratios(table, cells):
    """A table's title says which column the others are measured against."""
    base = table.partition(", against ")[2]
    for column in cells.columns.drop(base) if base in cells else []:
        cells.insert(
            cells.columns.get_loc(column) + 1, f"{column} ratio", cells[column] / cells[base]
        )
    return cells


def pytest_terminal_summary(terminalreporter, config):
    tables = {}
    for result in config._benchmarksession.benchmarks:
        info, seconds = result.extra_info, result.stats.median
        value = info.get("value", info["count"] / seconds if info["count"] else seconds)
        tables.setdefault(info["table"], {}).setdefault(info["row"], {})[info["column"]] = value
    for table, rows in tables.items():
        cells = _with_ratios(table, pd.DataFrame.from_dict(rows, orient="index"))
        text = cells.map(lambda x: f"{x:,.0f}" if x >= 100 else f"{x:.3g}", na_action="ignore")
        page = text.fillna("").rename_axis(table).to_markdown(disable_numparse=True)
        terminalreporter.write_line(f"\n{page}")

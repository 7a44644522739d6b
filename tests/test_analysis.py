from dataclasses import replace

import pandas as pd
import pytest

from moo_dispatch.analysis.leads import cost_to_reach
from moo_dispatch.analysis.report import SOLVERS, write_report
from moo_dispatch.experiments.jobs import plan_job
from moo_dispatch.experiments.profiles import PROFILES, Sizes
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.workers.scheduling import Resources
from tests.running import run_here
from tests.terminals import SMALL


@pytest.mark.parametrize(
    ("hypervolume", "seconds"), [(0.4, 1), (0.6, 6), (0.75, 35), (0.9, float("inf"))]
)
def test_the_cost_to_reach_a_hypervolume_is_read_off_the_curve(hypervolume, seconds):
    curve = pd.DataFrame({"seconds": [1, 11, 30, 40], "hypervolume": [0.5, 0.7, 0.65, 0.8]})
    assert cost_to_reach(curve, "seconds", hypervolume) == pytest.approx(seconds)


def test_the_report_has_every_section_and_is_rebuilt_from_what_was_kept(tmp_path):
    jobs = [
        replace(plan_job(name, PROFILES["quick"], SMALL, "extended", 0), sizes=Sizes(16, 8, 4))
        for name in SOLVERS
    ]
    for job in jobs:
        run_here(job, RunStore(tmp_path / "runs"))
    report = write_report(jobs, tmp_path, futures=4, resources=Resources(2))
    assert report.count("\n## ") == 5
    assert (tmp_path / "anytime.png").read_bytes().startswith(b"\x89PNG")
    looked = pd.read_csv(tmp_path / "lookahead.csv")
    assert looked.groupby(["solver", "decides"]).size().tolist() == [5 * 2] * 4
    assert write_report(jobs, tmp_path, futures=4, resources=Resources(1)) == report
    assert pd.read_csv(tmp_path / "lookahead.csv").equals(
        looked
    )  # timings too: nothing was replayed

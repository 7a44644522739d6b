"""The head-to-head report: a comparison's tables, and the measurements that follow from it."""

from collections.abc import Sequence
from pathlib import Path

from moo_dispatch.analysis.calibration import calibration, calibration_table
from moo_dispatch.analysis.follow_ups import FollowUp, carry_out, gather
from moo_dispatch.analysis.leads import GPS, leads_table, shapes_table
from moo_dispatch.analysis.lookahead import lookahead_follow_ups, lookahead_table
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.files import turn_to_write, write_output
from moo_dispatch.reporting.comparison import Comparison
from moo_dispatch.reporting.tables import to_markdown, write_spreadsheet
from moo_dispatch.workers.scheduling import Resources

SOLVERS = ("rule-sweep", *GPS, "pamoo", "pamoo-es")


def write_report(jobs: Sequence[Job], folder: Path, futures: int, resources: Resources) -> str:
    """`jobs` are finished. Look-ahead uses the largest fleet's first seed, and its better GP."""
    store = RunStore(folder / "runs")
    runs = [store.get(job.key) for job in jobs]
    comparison, test_episodes = Comparison(runs), jobs[0].sizes.test_episodes
    calibration_episodes, lookahead_episodes = test_episodes // 4, max(2, test_episodes // 8)
    trucks, seed = max(run.trucks for run in runs), jobs[0].seed
    first = {job.name: job for job in jobs if (job.scenario.trucks, job.seed) == (trucks, seed)}
    rival = max((first[name] for name in GPS), key=lambda job: store.get(job.key).hypervolume)
    looking = [
        each
        for job in (first["pamoo-es"], rival)
        for each in lookahead_follow_ups(job, lookahead_episodes, futures)
    ]
    calibrating = [
        FollowUp(calibration, job, (calibration_episodes,))
        for job in jobs
        if job.name in ("pamoo", "pamoo-es")
    ]
    carry_out([*looking, *calibrating], store, resources)
    looked, calibrated = gather(looking, store), gather(calibrating, store)
    sections = {
        f"Solvers, on {test_episodes} test instances": repr(comparison),
        "Leads": to_markdown(leads_table(runs)),
        "Fronts, as means over seeds": to_markdown(shapes_table(runs)),
        f"Calibration, on {calibration_episodes} validation and test instances": to_markdown(
            calibration_table(calibrated)
        ),
        f"Look-ahead with {futures} futures, at {trucks} trucks, on {lookahead_episodes} test "
        "instances": to_markdown(lookahead_table(looked, store.get(rival.key).box)),
    }
    report = "# Head to head\n\nWritten by `moo-dispatch head-to-head`. Intervals are 95%.\n"
    report += "".join(f"\n## {heading}\n\n{table}" for heading, table in sections.items())
    with turn_to_write(folder):
        comparison.write(folder)
        write_spreadsheet(looked, folder / "lookahead.csv")
        write_spreadsheet(calibrated, folder / "calibration.csv")
        write_output(folder / "report.md", report)
    return report

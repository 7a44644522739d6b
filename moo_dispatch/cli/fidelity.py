"""The commands that fit the model and check it."""

from dataclasses import asdict
from pathlib import Path

from moo_dispatch.cli.options import Count, Workers, note, print_json, progress_bars
lazy from moo_dispatch.fidelity import fitting
lazy from moo_dispatch.fidelity.report import write_report
lazy from moo_dispatch.files import claim
lazy from moo_dispatch.workers.local import available_cores, worker_pool


def fit_model(*, generations: Count = 40, episodes: Count = 24, workers: Workers = None) -> None:
    """Fit the model's open parameters to the thesis's figures, and print them as JSON.

    With the defaults, this gives the values that the built-in scenarios use.

    Parameters
    ----------
    generations
        Of differential evolution.
    episodes
        Per scenario, for each trial.
    """
    with progress_bars() as progress, worker_pool(workers or available_cores()) as pool:
        bar = progress.add_task("fitting", total=generations)
        model = fitting.fit_model(generations, episodes, pool, lambda: progress.advance(bar))
    print_json(asdict(model))


def check_model(*, episodes: Count = 256, out: Path = Path("results/local/fidelity")) -> None:
    """Set the model's results beside the thesis's Tables 4.3 and 4.4, on test instances.

    Parameters
    ----------
    episodes
        Per scenario.
    out
        Folder for the report and its tables as CSV.
    """
    claim(out, ("report.md", "table_4_3.csv", "table_4_4.csv", "bounds.csv"))
    print(write_report(episodes, out), end="")
    note(f"The report and its tables are in {out}")

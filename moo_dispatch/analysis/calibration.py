"""What calibration does to a conditioned policy's front, at 11 and 21 preferences."""

from collections.abc import Sequence
from typing import get_args

import pandas as pd

from moo_dispatch.analysis.follow_ups import Rows
from moo_dispatch.experiments.box import fixed_box
from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.metrics.fronts import Box, Points
from moo_dispatch.metrics.indicators import hypervolume, sparsity
from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.policies.playing import play_members
from moo_dispatch.reporting.tables import with_interval
from moo_dispatch.solvers.calibration import Spacing, calibrate
from moo_dispatch.terminal.seeds import Stream


def calibration(job: Job, members: Sequence[Member], episodes: int) -> Rows:
    """`episodes` instances to calibrate on, and as many test instances to score on."""

    def front(weights: Sequence[float], stream: Stream) -> Points:
        instances = Sample(job.scenario, stream=stream).draw(range(episodes))
        played = play_members([Member(members[0].policy, w) for w in weights], instances)
        return played.mean_objectives

    even = even_preferences(21)
    probed = front(even, Stream.VALIDATION)
    grids = {"even": even} | {by: calibrate(even, probed, even, by) for by in get_args(Spacing)}
    fronts = {name: front(weights, Stream.TEST) for name, weights in grids.items()}
    box, min_max = fixed_box(job.scenario), Box.min_max(list(fronts.values()))
    return [
        {
            "preferences": len(points),
            "spacing": name,
            "hypervolume": hypervolume(box.normalise(points)),
            "sparsity": sparsity(min_max.normalise(points)),
        }
        for name, dense in fronts.items()
        for points in (dense[::2], dense)
    ]


def calibration_table(measured: pd.DataFrame) -> pd.DataFrame:
    """Changes from even preferences, paired by run, over all fleets and seeds."""
    rows = []
    for (solver, count), runs in measured.groupby(["solver", "preferences"]):
        wide = runs.pivot(index=["trucks", "seed"], columns="spacing")
        for by in get_args(Spacing):
            sparser, larger = (
                100 * (wide[name, by] / wide[name, "even"] - 1)
                for name in ("sparsity", "hypervolume")
            )
            rows.append(
                {
                    "Solver": solver,
                    "Preferences": count,
                    "Calibrated by": by,
                    "Sparsity change (%)": with_interval(sparser, ".0f"),
                    "Runs where it fell": f"{(sparser < 0).sum()} of {len(sparser)}",
                    "HV change (%)": with_interval(larger, ".2f"),
                }
            )
    return pd.DataFrame(rows)

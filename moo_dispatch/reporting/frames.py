"""Stored runs as tidy tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from moo_dispatch.experiments.records import Run
from moo_dispatch.metrics.fronts import Box, nondominated
from moo_dispatch.metrics.indicators import expected_utility, hypervolume, igd_plus, sparsity
from moo_dispatch.metrics.intervals import half_width


def _labels(run: Run) -> dict[str, object]:
    return {"solver": run.label, "trucks": run.trucks, "seed": run.seed}


def summary_frame(runs: Sequence[Run]) -> pd.DataFrame:
    """A row per run. Runs of one fleet and seed are the fronts "being compared" in Eq. 5.12."""
    rows = []
    for run in runs:
        peers = [peer.front for peer in runs if (peer.trucks, peer.seed) == (run.trucks, run.seed)]
        min_max, boxed = Box.min_max(peers).normalise(run.front), run.box.normalise(run.front)
        rows.append(
            {
                **_labels(run),
                "hypervolume": run.hypervolume,
                "hypervolume_minmax": hypervolume(min_max),
                "sparsity": sparsity(min_max),
                "points": len(nondominated(run.front)),
                "episodes": run.episodes,
                "seconds": round(run.seconds, 2),
                "expected_utility": expected_utility(boxed),
                "igd_plus": igd_plus(boxed, run.box.normalise(np.vstack(peers))),
                "outside_box": run.box.outside(run.front),
                "features": run.job["features"],
                "model_version": run.job["model_version"],
            }
        )
    return pd.DataFrame(rows)


def fronts_frame(runs: Sequence[Run], store_name: str = "runs") -> pd.DataFrame:
    """A row per policy. `policy` is its file, relative to the folder that holds the store."""
    return pd.DataFrame(
        {
            **_labels(run),
            "policy": point.policy and f"{store_name}/{run.key}/{point.policy}",
            "preference": point.preference,
            "idle_min_per_qc": np.mean(point.idle_min_per_qc),
            "empty_m_per_task": np.mean(point.empty_m_per_task),
            "idle_min_per_qc_ci95": half_width(point.idle_min_per_qc),
            "empty_m_per_task_ci95": half_width(point.empty_m_per_task),
        }
        for run in runs
        for point in run.points
    )


def curves_frame(runs: Sequence[Run]) -> pd.DataFrame:
    return pd.DataFrame(
        _labels(run) | {"stage": number} | stage.model_dump()
        for run in runs
        for number, stage in enumerate(run.curve)
    )

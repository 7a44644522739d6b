"""Results as numbers, from which every table and plot of fronts is made."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from moo_dispatch.experiments.records import Run, Stage
from moo_dispatch.metrics.fronts import Box, Points, nondominated
from moo_dispatch.metrics.indicators import expected_utility, hypervolume, igd_plus, sparsity
from moo_dispatch.metrics.intervals import half_width
from moo_dispatch.metrics.significance import behind_best
from moo_dispatch.objectives import Objectives, Weights
from moo_dispatch.reporting.cells import Number, mean


class Front(NamedTuple):
    """What one row of a table stands for at one fleet and seed: a run's front, or part of it."""

    row: int
    label: str
    run: Run
    points: Points
    preferences: list[Weights | None]
    episodes: float  # NaN if it is unknown, as may be the seconds
    seconds: float

    @classmethod
    def of(cls, run: Run, row: int = 0) -> Self:
        preferences = [point.preference for point in run.points]
        cost = run.cost if run.declared else (run.episodes, run.seconds)
        return cls(row, run.label, run, run.front, preferences, *cost)

    @property
    def labels(self) -> dict[str, Any]:
        return {"solver": self.label, "trucks": self.run.trucks, "seed": self.run.seed}


def results(fronts: Sequence[Front]) -> pd.DataFrame:
    """A line per front, indexed by its row. All the fronts of one fleet share one scale."""
    lines = {}
    for trucks in sorted({front.run.trucks for front in fronts}):
        fleet = [front for front in fronts if front.run.trucks == trucks]
        min_max = Box.min_max([front.points for front in fleet])
        joint = nondominated(np.vstack([front.points for front in fleet]))
        for front in fleet:
            run, points = front.run, front.points
            scaled, boxed = min_max.normalise(points), run.box.normalise(points)
            lines[trucks, front.row, run.seed, run.key] = {
                "row": front.row,
                **front.labels,
                "hypervolume": hypervolume(boxed),
                "hypervolume_minmax": hypervolume(scaled),
                "sparsity": sparsity(scaled),
                "points": len(nondominated(points)),
                "episodes": front.episodes,
                "seconds": round(front.seconds, 2),
                "expected_utility": expected_utility(boxed),
                "igd_plus": igd_plus(boxed, run.box.normalise(joint)),
                "outside_box": run.box.outside(points),
                "features": run.job.features,
                "model_version": run.job.model_version,
                **{
                    f"least_{c}": least for c, least in zip(run.columns, points.min(0), strict=True)
                },
            }
    return pd.DataFrame(lines.values()).set_index("row")


class Column(NamedTuple):
    """A measure's mean over training seeds."""

    measure: str
    spec: str
    interval: bool = False
    factor: float = 1.0


def over_seeds(measured: pd.DataFrame, columns: Mapping[str, Column]) -> tuple[pd.DataFrame, str]:
    """A line per fleet and row of `results`, and a note on its marks of significance."""
    lines, verdicts = dict[Any, dict[str, Any]](), []
    for trucks, fleet in measured.groupby("trucks"):
        rows = list(fleet.groupby("row"))
        volumes = [seeds["hypervolume"].tolist() for _, seeds in rows]
        best, marks = max(map(np.mean, volumes)), behind_best(volumes)
        for (row, seeds), own, mark in zip(rows, volumes, marks, strict=True):
            gap = 100 * float(1 - np.mean(own) / best) if best else 0.0
            lines[trucks, row] = {
                "Solver": seeds["solver"].iloc[0],
                "Trucks": trucks,
                "Features": seeds["features"].iloc[0],
                "Seeds": len(seeds),
                "Gap (%)": Number(gap, "z.1f", significant=bool(mark)),
            } | {
                heading: mean(factor * seeds[measure], f"z{spec}", interval)
                for heading, (measure, spec, interval, factor) in columns.items()
            }
        verdicts += marks
    note = "Intervals are 95%, over training seeds. " * any(v["Seeds"] > 1 for v in lines.values())
    return pd.DataFrame(lines.values(), list(lines), dtype=object), note + _marks_note(verdicts)


def _marks_note(verdicts: Sequence[bool | None]) -> str:
    if set(verdicts) == {None}:
        return "No test of significance was made: that takes several seeds of the best and a rival."
    return (
        "* marks a hypervolume significantly below the best (Welch's t-test, with Holm's "
        "correction over all pairs, at 5%)."
    ) + " No test was made of a row with one seed, or where the best has one." * (None in verdicts)


def paired_gain(before: Points, after: Points, box: Box) -> Number:
    """Of hypervolume, in percent, with a 95% interval from resampling the paired instances.

    Both fronts have the shape (points, instances, objectives).
    """
    count = before.shape[1]
    samples = [np.arange(count), *np.random.default_rng(0).integers(count, size=(1000, count))]
    old, new = (
        np.array([hypervolume(box.normalise(front[:, at].mean(axis=1))) for at in samples])
        for front in (before, after)
    )
    if not old.all():
        return Number(np.nan, ".1f")
    gains = 100 * (new / old - 1)
    return Number(gains[0], ".1f", between=tuple(np.percentile(gains[1:], [2.5, 97.5])))


def as_option(preference: Weights | None, objectives: Objectives) -> float | str | None:
    """What `--preference` takes: for two objectives the first one's weight, and for more, all."""
    if preference is None:
        return None
    weights = objectives.weights(preference).round(15).tolist()
    if len(weights) < 3:
        return float(weights[0])
    return ",".join(f"{name}={w:.10g}" for name, w in zip(objectives, weights, strict=True))


def points_frame(fronts: Iterable[Front]) -> pd.DataFrame:
    """A line per policy, for plots. `solver` gives its look, and `label` its name."""
    return pd.DataFrame(
        front.labels
        | {"label": front.label, "solver": front.run.solver}
        | dict(zip(front.run.columns, point, strict=True))
        for front in fronts
        for point in front.points
    )


def policies_frame(fronts: Iterable[Front]) -> pd.DataFrame:
    """A line per policy of whole runs. `policy` is its file, from the folder that holds `runs`."""
    return pd.DataFrame(
        {
            **front.labels,
            "policy": point.policy and f"runs/{front.run.key}/{point.policy}",
            "preference": as_option(point.preference, front.run.minimised),
            **{column: np.mean(getattr(point, column)) for column in front.run.columns},
            **{
                f"{column}_ci95": half_width(getattr(point, column)) for column in front.run.columns
            },
        }
        for front in fronts
        for point in front.run.points
    )


def curves_frame(fronts: Iterable[Front], or_end: bool = False) -> pd.DataFrame:
    """A line per stage of each anytime curve. With `or_end`, a run without one gives its result."""

    def end(run: Run) -> Stage:
        stage = Stage(episodes=run.episodes, seconds=run.seconds, hypervolume=run.hypervolume)
        if len(run.points) == 1 and "idle" in run.minimised:
            idle_min = run.front[0, run.minimised.index("idle")]
            stage.idle_total_s = 60 * idle_min * run.job.scenario.working_cranes
        return stage.model_copy(update={"share": 1.0})

    return pd.DataFrame(
        front.labels | {"stage": number} | stage.model_dump()
        for front in fronts
        for number, stage in enumerate(front.run.curve or [end(front.run)] * or_end)
    )

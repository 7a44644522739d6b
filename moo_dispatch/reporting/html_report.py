"""A comparison as one HTML file that needs no network."""

import base64
import html
import zlib
from collections.abc import Iterator
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from plotly.offline import get_plotlyjs

from moo_dispatch.experiments.comparisons import read_comparison
from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.experiments.records import Run
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.files import write_output
from moo_dispatch.objectives import Objectives, Weights, stacked
from moo_dispatch.policies.playing import DEFAULT_PREFERENCE, steps
from moo_dispatch.reporting.comparison import Comparison
from moo_dispatch.reporting.replay import Replay, replay
from moo_dispatch.reporting.style import COLOURS, solver_looks
from moo_dispatch.terminal.routes import Routes

REPLAY_BYTES = 4_000_000  # beside Plotly's 5 MB, this keeps the file under 10
REPLAYS_PER_FRONT = 11
MAX_REPLAYED_TASKS = 20_000


def _packed(episode: Replay) -> dict[str, Any]:
    """Whole seconds and metres, as differences column by column, which compress well."""
    rows = np.vstack([track for tracks in episode for track in tracks]).round()
    changes = np.diff(rows, axis=0, prepend=0).T.astype("<i4")
    lengths = {kind: list(map(len, tracks)) for kind, tracks in episode._asdict().items()}
    return {"rows": base64.b64encode(zlib.compress(changes.tobytes())).decode(), **lengths}


def _replays(run: Run, store: RunStore) -> Iterator[dict[str, Any]]:
    """The first test instance, under each policy."""
    scenario, members = run.job.scenario, store.members(run)
    layout, instance = scenario.map.layout, Sample(scenario).draw(range(1))
    if not layout.can_be_drawn or scenario.tasks > MAX_REPLAYED_TASKS:
        return
    routes = Routes(layout)
    for _, same in groupby(members, key=lambda member: id(member.policy)):
        # One batch for all of a policy's preferences, since a network costs mostly by the call.
        (policy, *_), weights = zip(*same, strict=True)
        asked = [DEFAULT_PREFERENCE if weight is None else weight for weight in weights]
        *_, batch = steps(policy, instance.take(np.zeros(len(asked), int)), stacked(asked))
        for episode, outcome in enumerate(run.minimised.of(batch.outcomes).tolist()):
            yield _packed(replay(batch, layout, routes, episode)) | {"outcome": outcome}


def _weight_text(preference: Weights | None, objectives: Objectives) -> str:
    if preference is None:
        return ""
    weights = list(zip(objectives, objectives.weights(preference), strict=True))
    shown = weights[:1] if len(weights) == 2 else weights
    return ", ".join(f"{name} weight {weight:.3g}" for name, weight in shown) + ": "


def _fronts(comparison: Comparison, store: RunStore) -> list[dict[str, Any]]:
    """Points go by the first objective's rising weight. The best solvers get replays first."""
    looks, fronts, room, shown = solver_looks(comparison.fronts), [], REPLAY_BYTES, set()
    volumes = comparison.summary.groupby(["trucks", "solver"])["hypervolume"].mean()
    places = volumes.groupby("trucks").rank(ascending=False)
    for run in sorted(comparison.runs, key=lambda run: (places[run.trucks, run.label], run.seed)):
        points: list[dict[str, Any]] = [
            {"weight": _weight_text(point.preference, run.minimised), "values": values}
            for point, values in zip(run.points, run.front.round(3).tolist(), strict=True)
        ]
        first = (run.trucks, run.label) not in shown
        shown.add((run.trucks, run.label))
        saved = all(point.policy for point in run.points)
        if first and saved and len(points) <= REPLAYS_PER_FRONT and room > 0:
            for index, packed in enumerate(_replays(run, store)):
                if (room := room - len(str(packed))) < 0:
                    break
                points[index]["replay"] = packed
        order = [
            -values[0] if point.preference is None else run.minimised.weights(point.preference)[0]
            for point, values in zip(run.points, run.front, strict=True)
        ]
        points = [points[index] for index in np.argsort(order, kind="stable")]
        fronts.append(
            {
                "name": run.label,
                "markup": html.escape(run.label, quote=False),  # Plotly reads tags in names
                "colour": looks[run.label]["color"],
                "trucks": run.trucks,
                "seed": run.seed,
                "first": first,
                "saved": saved,
                "points": points,
                "curve": [
                    [stage.episodes, stage.seconds, stage.hypervolume] for stage in run.curve
                ],
            }
        )
    return fronts


def write_html_report(folder: Path, path: Path, scenario: str | None = None) -> None:
    comparison = Comparison(read_comparison(folder, scenario))
    first = comparison.runs[0]
    layout = first.job.scenario.map.layout
    roads: Any = (*layout.stops, *layout.links) if layout.can_be_drawn else ()
    data = {
        "fronts": _fronts(comparison, RunStore(folder / "runs")),
        "roads": [[*road.start, *road.end] for road in roads],
        "objectives": [each._asdict() for each in first.minimised.each],
        "colours": COLOURS,
    }
    sources = files("moo_dispatch.reporting") / "page"
    template = jinja2.Template((sources / "report.html").read_text("utf-8"), autoescape=True)
    page = template.render(
        title=f"{folder.resolve().name}, {first.job.scenario.name} scenario",
        comparison=comparison,
        instances=first.objectives.shape[1],
        data=data,
        scripts=[
            get_plotlyjs(),
            *((sources / n).read_text("utf-8") for n in ("replay.js", "report.js")),
        ],
    )
    write_output(path, page.encode())

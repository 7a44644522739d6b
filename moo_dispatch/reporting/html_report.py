"""A comparison as one HTML file that needs no network."""

import html
from collections.abc import Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from plotly.offline import get_plotlyjs

from moo_dispatch.experiments.comparisons import read_comparison
from moo_dispatch.experiments.entries import MANIFEST, read_entries
from moo_dispatch.experiments.records import Run
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.files import write_output
from moo_dispatch.metrics.fronts import on_front
from moo_dispatch.objectives import Objectives, Weights
from moo_dispatch.reporting.answer import Seeds, ranked, reach_and_cost, verdict
from moo_dispatch.reporting.comparison import Comparison
from moo_dispatch.reporting.headings import LEADERBOARD_MEANINGS, MEANINGS
from moo_dispatch.reporting.leaderboard import Leaderboard
from moo_dispatch.reporting.packed_replays import add_replays, terminal, why_no_replay
from moo_dispatch.reporting.ranking import Standing, profile
from moo_dispatch.reporting.style import distinct_colours
from moo_dispatch.reporting.suite_plots import names_frame
from moo_dispatch.reporting.tables import spreadsheet_text

MAX_BYTES = 9_800_000
SCRIPTS = ("replay.js", "map.js", "plots.js", "report.js")


def _named_apart(runs: Sequence[Run]) -> list[Run]:
    """The page knows a solver by its label, and a study may run one on two sets of features."""
    kinds = pd.Series([label for label, _ in {(run.label, run.job.features) for run in runs}])
    twice = set(kinds[kinds.duplicated()])
    return [
        run.model_copy(update={"shown_as": f"{run.label} ({run.job.features} features)"})
        if run.label in twice
        else run
        for run in runs
    ]


def _weight_text(preference: Weights | None, objectives: Objectives) -> str:
    if preference is None or len(objectives) == 1:
        return ""
    weights = zip(objectives, objectives.weights(preference), strict=True)
    return "Weights: " + ", ".join(f"{name} {weight:.2g}" for name, weight in weights)


def _slider(objectives: Objectives) -> tuple[str, int, int]:
    """What it weighs; and an objective, with the sign that its weight takes along it."""
    if len(objectives) < 3:
        return objectives.each[0].label, 0, 1
    return "Time", objectives.index("empty"), -1


def _front(run: Run) -> dict[str, Any]:
    """Its points go in the slider's order."""
    values, (_, at, sign) = run.front, _slider(run.minimised)
    order = [
        sign * (-own if point.preference is None else run.minimised.weights(point.preference)[at])
        for point, own in zip(run.points, values[:, at], strict=True)
    ]
    unbeaten = values[on_front(values)].tolist()
    points = [
        {
            "index": index,
            "weights": _weight_text(run.points[index].preference, run.minimised),
            "values": values[index].round(3).tolist(),
            "dominated": values[index].tolist() not in unbeaten,
        }
        for index in np.argsort(order, kind="stable").tolist()
    ]
    good = [at for at, point in enumerate(points) if not point["dominated"]]
    return {
        "seed": run.seed,
        "points": points,
        "opening": good[len(good) // 2],
        "noReplay": why_no_replay(run),
        "curve": [[stage.episodes, stage.seconds, stage.hypervolume] for stage in run.curve],
        "curveInstances": run.job.sizes["curve_episodes"] or run.objectives.shape[1],
        "result": [run.episodes, run.seconds, run.hypervolume],
    }


def _looks(label: str, colours: dict[str, str]) -> dict[str, Any]:
    markup = html.escape(label, quote=False)  # Plotly reads tags
    shape = list(colours).index(label)
    return {"name": label, "markup": markup, "colour": colours[label], "shape": shape}


def _profile(standing: Standing, colours: dict[str, str]) -> dict[str, Any]:
    shares, parts = profile(standing)
    return _looks(standing.name, colours) | {"shares": shares, "parts": parts}


def _table(comparison: Comparison, fleets: dict[int, list[Seeds]]) -> pd.DataFrame:
    """Each fleet's solvers, best first."""
    seeds = {(runs[0].label, str(n)): len(runs) for n, fleet in fleets.items() for runs in fleet}
    table = comparison.table.set_index(["Solver", "Trucks"]).loc[list(seeds)]
    features = table.pop("Features")
    return table.assign(Seeds=list(seeds.values()), Features=features).reset_index()


def write_html_report(folder: Path, path: Path, scenario: str | None = None) -> None:
    runs = _named_apart(read_comparison(folder, scenario))
    comparison, first = Comparison(runs), runs[0]
    fleets = {
        trucks: ranked([run for run in runs if run.trucks == trucks])
        for trucks in sorted({run.trucks for run in runs}, reverse=True)
    }
    fronts, table = {id(run): _front(run) for run in runs}, _table(comparison, fleets)
    colours = distinct_colours(comparison.fronts)
    sheets = {
        "table": table,
        "seeds": comparison.summary,
        "fronts": comparison.fronts,
        "curves": comparison.curves,
    }
    board = None
    if (folder / MANIFEST).exists():
        board = Leaderboard([each.run for each in read_entries(folder)])
        sheets |= {"leaderboard": board.scores, "pairs": board.pairs}
        colours |= distinct_colours(names_frame(board.standings))
    data = {
        "profile": board and [_profile(each, colours) for each in board.standings],
        "name": f"{folder.resolve().name}-{first.job.scenario.name}",
        "objectives": [each._asdict() for each in first.minimised.each],
        "terminal": terminal(first.job.scenario),
        "csv": {
            name: sheet.map(spreadsheet_text).to_csv(index=False, lineterminator="\n")
            for name, sheet in sheets.items()
        },
        "fleets": [
            {
                "trucks": trucks,
                "verdict": f"With {trucks} trucks, {verdict(solvers)}",
                "cost": reach_and_cost(solvers),
                "solvers": [
                    _looks(seeds[0].label, colours) | {"fronts": [fronts[id(r)] for r in seeds]}
                    for seeds in solvers
                ],
            }
            for trucks, solvers in fleets.items()
        ],
    }
    sources = files("moo_dispatch.reporting") / "page"
    template = jinja2.Template((sources / "report.html").read_text("utf-8"), autoescape=True)
    page = partial(
        template.render,
        folder=folder.resolve().name,
        scenario=first.job.scenario,
        instances=" or ".join(map(str, sorted({run.objectives.shape[1] for run in runs}))),
        slider=_slider(first.minimised)[0],
        table=table,
        meanings={heading: MEANINGS[heading] for heading in table.columns.drop("Trucks")},
        footnote=comparison.footnote,
        board=board,
        board_meanings=LEADERBOARD_MEANINGS,
        data=data,
        style=(sources / "report.css").read_text("utf-8"),
        scripts=[get_plotlyjs(), *((sources / name).read_text("utf-8") for name in SCRIPTS)],
    )
    places = [(place, s[0]) for solvers in fleets.values() for place, s in enumerate(solvers)]
    best_first = [(run, fronts[id(run)]) for _, run in sorted(places, key=lambda pair: pair[0])]
    add_replays(best_first, RunStore(folder / "runs"), MAX_BYTES - len(page().encode()))
    write_output(path, page().encode())

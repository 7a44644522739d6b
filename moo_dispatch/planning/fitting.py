"""Fitting a scenario file to a log of moves, and checking the fit by replaying the log."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import tomlkit

from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.planning.estimating import estimate_equipment
from moo_dispatch.reading.move_logs import read_move_log
from moo_dispatch.reading.rows import naming
from moo_dispatch.reading.scenario_files import ScenarioFile, build_scenario
from moo_dispatch.reading.scenarios import base_scenario, is_file
from moo_dispatch.reading.spelling import Spelling
from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream

REPLAYED_TASKS = 200_000  # in all; a long log needs fewer replays for the same accuracy


class Fit(NamedTuple):
    text: str  # of the scenario file
    equipment: dict[str, Any]
    scenario: Scenario  # with the logged tasks
    gaps: pd.DataFrame


def replay_order(scenario: Scenario, dispatched_s: "pd.Series[float]") -> Batch:
    """Each free truck takes the next task of the logged order. All times are drawn afresh."""
    episodes = int(np.clip(REPLAYED_TASKS // scenario.tasks, 2, 32))
    batch = Batch(Sample(scenario, stream=Stream.FITTING).draw(range(episodes)), ())
    heads = np.tile(batch.instances.site.first_task[:-1], (episodes, 1))
    order, every = np.append(dispatched_s, np.inf), np.arange(episodes)
    while batch.decisions_left:
        heads[every, batch.step(order[heads])] += 1
    return batch


def _measures(times: Any, crane: Any) -> dict[str, float]:
    """`times` maps a column of the log to its values."""
    quay_s, yard_s = (times(f"{side}_end") - times(f"{side}_start") for side in ("quay", "yard"))
    lasts = np.flatnonzero(np.diff(crane, append=-1))
    ends_s = np.maximum(times("quay_end"), times("yard_end"))
    return {
        "finish_min": ends_s.max(axis=-1).mean() / 60,
        "idle_min_per_qc": (times("quay_end")[..., lasts].sum(-1) - quay_s.sum(-1)).mean()
        / 60
        / len(lasts),
        "quay_move_s": quay_s.mean(),
        "yard_move_s": yard_s.mean(),
        "task_s": (ends_s - times("dispatched")).mean(),
    }


def _document(name: str | Path | None, base: Scenario) -> tomlkit.TOMLDocument:
    if name and is_file(name):  # its comments stay
        return tomlkit.parse(Path(name).read_text(encoding="utf-8-sig"))
    document = tomlkit.parse("format_version = 1\n")
    document["grid"] = {"berths": base.grid.berths, "cranes": base.cranes}
    return document


def fit(log: Path, name: str | Path | None = None, spelling: Spelling = Spelling()) -> Fit:
    base, spelling, _ = base_scenario(name, spelling)
    logged, times = read_move_log(log, base, spelling)
    document = _document(name, base)
    with naming(log):
        equipment = estimate_equipment(logged, times)
        table = document.setdefault("equipment", tomlkit.table())
        for key, value in equipment.items():
            table[key] = tomlkit.inline_table() if isinstance(value, dict) else value
            if isinstance(value, dict):
                table[key].update(value)
        fitted = build_scenario(ScenarioFile.model_validate(document.unwrap()), log.stem)
    scenario = replace(logged, equipment=fitted.equipment, storage=fitted.storage, road_noise=True)
    batch = replay_order(scenario, times["dispatched"])
    crane = batch.instances.tasks[0]["crane"].astype(int)
    gaps = pd.DataFrame(
        {
            "logged": _measures(lambda column: times[column].to_numpy(), crane),
            "simulated": _measures(lambda column: batch.state.log[f"{column}_s"], crane),
        }
    )
    gaps["gap_percent"] = 100 * (gaps["simulated"] / gaps["logged"] - 1)
    return Fit(tomlkit.dumps(document), equipment, scenario, gaps)

"""Fitting a scenario file to a log of moves."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import tomlkit

from moo_dispatch.errors import InputError
from moo_dispatch.planning.courses import courses_of
from moo_dispatch.planning.documents import open_document
from moo_dispatch.planning.estimating import ENOUGH, estimate_equipment
from moo_dispatch.planning.replaying import replay
from moo_dispatch.reading.days import with_equipment_of
from moo_dispatch.reading.move_logs import MoveLog, read_move_log
from moo_dispatch.reading.rows import naming
from moo_dispatch.reading.spelling import Spelling
from moo_dispatch.terminal.scenario import Scenario

ESTIMATES = (
    "quay_move",
    "yard_move",
    "relocations_per_load",
    "gantry_mps",
    "empty_kmh",
    "loaded_kmh",
)
TOLERANCES_PERCENT = {"moves_per_crane_hour": 10, "task_s": 15}


class Fit(NamedTuple):
    text: str  # of the scenario file
    equipment: dict[str, Any]  # what was estimated
    assumptions: str
    scenario: Scenario  # with the logged tasks
    log: MoveLog
    gaps: pd.DataFrame

    @property
    def fault(self) -> str | None:
        """Why the fit is bad, if it is."""
        for measure, most in TOLERANCES_PERCENT.items():
            if not abs(gap := self.gaps["gap_percent"][measure]) <= most:
                return (
                    f"the replay's {measure} is {gap:+.0f}% off the log's, and {most}% is the most"
                )
        return None


def _with_spreads(equipment: dict[str, Any], old: dict[str, Any]) -> dict[str, Any]:
    """A move whose spread the log can't tell keeps the proportion that it had."""
    return equipment | {
        key: new | {"sd_s": round(new["mean_s"] * old[key]["sd_s"] / old[key]["mean_s"], 2)}
        for key, new in equipment.items()
        if isinstance(new, dict) and "sd_s" not in new and "sd_s" in old[key]
    }


def _outside_trucks(log: MoveLog) -> dict[str, float]:
    """Gate, rail and yard moves all take a yard crane's time as an outside truck does."""
    span_s = log.times["dropoff_end"].max()
    count = int(log.other_work["end"].between(0, span_s).sum())
    return {"outside_trucks_per_h": round(3600 * count / span_s, 1)} if count >= ENOUGH else {}


def fit(path: Path, name: str | Path | None = None, spelling: Spelling = Spelling()) -> Fit:
    document = open_document(name)
    base, file = document.build()
    log = read_move_log(path, base, spelling.over(file.work_list))
    with naming(path):
        if log.scenario.tasks < ENOUGH:
            raise InputError(f"a fit needs at least {ENOUGH} moves")
        log = replace(log, scenario=with_equipment_of(log.scenario, file.day))
        courses = courses_of(log)
        equipment, traffic = estimate_equipment(log, courses), _outside_trucks(log)
        if not equipment:
            raise InputError(
                "its times support no estimate: too few quay moves are timed with a truck waiting"
            )
        if equipment.get("quay_move", {}).get("mean_s", 10) < 10:
            raise InputError("quay moves take under 10 s; times must be seconds, or clock times")
        document.enter("equipment", _with_spreads(equipment, document.toml.unwrap()["equipment"]))
        if traffic:
            document.enter("day", traffic)
        fitted, file = document.build()
        scenario = replace(log.scenario, equipment=fitted.equipment, storage=fitted.storage)
        scenario = with_equipment_of(scenario, file.day)
        gaps = replay(scenario, courses)
    unknown = document._replace(assumed=[key for key in document.assumed if key not in equipment])
    text = tomlkit.dumps(document.toml)
    return Fit(text, equipment | traffic, unknown.assumptions, scenario, log, gaps)

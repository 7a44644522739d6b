"""The folder that `plan` writes."""

from base64 import b64encode
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

import jinja2
import pandas as pd
import tomlkit

from moo_dispatch.files import remove_output, write_output
from moo_dispatch.planning import figures, plots
from moo_dispatch.planning.advice import Section
from moo_dispatch.planning.figures import Record
from moo_dispatch.planning.fleets import FleetPlan
from moo_dispatch.reading.spelling import Spelling
from moo_dispatch.reporting.style import save_figure
from moo_dispatch.reporting.tables import write_spreadsheet

PAGE, SCENARIO = "plan.html", "planned.toml"
_TABLES = ("schedule.csv", "sweep.csv", "vessels.csv", "shifts.csv", "gangs.csv")
_PICTURES = {"curves": "curves.png", "gantt": "gantt.png", "map": "map.png"}
NAMES = (PAGE, SCENARIO, *_TABLES, *_PICTURES.values(), "curves.pdf")


def _planned_scenario(plan: FleetPlan, spelling: Spelling) -> str:
    """With the recommended trucks, the assumed equipment, and how the work list is spelt."""
    document, roster, start_s = plan.brief.document, plan.chosen.roster, plan.brief.start_s
    assert document
    document = document._replace(toml=tomlkit.parse(tomlkit.dumps(document.toml)))
    document.enter("", {"trucks": max(roster)})
    if len(roster) > 1 or plan.brief.day.shifts:
        shifts = plan.shifts.as_written(roster, start_s)
        document.enter("day", {"shifts": shifts, "shifts_repeat": False})
    if given := {key: value for key, value in asdict(spelling).items() if value}:
        usual = document.toml.unwrap().get("work_list", {}).get("columns", {})
        document.enter("work_list", given | {"columns": usual | (spelling.columns or {})})
    return tomlkit.dumps(document.toml)


def _write_tables(plan: FleetPlan, record: Record, schedule: pd.DataFrame, folder: Path) -> None:
    options, labels = (*plan.sweep, *plan.fleets), ["trucks", "policy", "preference", "truck_hours"]
    vessels = [
        {label: row[label] for label in labels} | {"vessel": vessel.pop("name")} | vessel
        for option, row in zip(options, record["sweep"], strict=True)
        for vessel in figures.vessels(plan, option.trial)
    ]
    gangs = [
        (figures.when(plan, deal["from_min"]), deal["from_min"], deal["vessel"], crane, trucks)
        for deal in (record["gangs"]["sizes"] if plan.gangs else ())
        for crane, trucks in deal["trucks"].items()
    ]
    sweep = pd.DataFrame(record["sweep"])
    tables = (
        schedule.sort_values("decision").round(1),
        sweep.assign(trucks_by_shift=[" ".join(map(str, each.roster)) for each in options]),
        pd.DataFrame(vessels),
        pd.DataFrame(record["shifts"]),
        pd.DataFrame(gangs, columns=["from", "from_min", "vessel", "crane", "trucks"]),
    )
    for name, table in zip(_TABLES, tables, strict=True):
        write_spreadsheet(table.round(3), folder / name)


def _draw(plan: FleetPlan, record: Record, schedule: pd.DataFrame, folder: Path) -> list[str]:
    curves, gantt, terminal = (folder / name for name in _PICTURES.values())
    both = [curves, curves.with_suffix(".pdf")]
    save_figure(both, lambda axes: plots.plot_curves(plan, record, axes), (1, 2), (4.5, 3))
    inches = (9, min(1 + 0.2 * plots.gantt_rows(schedule), 60))
    save_figure(
        [gantt], lambda ax: plots.plot_vessels(plan, record, schedule, ax[0]), inches=inches
    )
    layout = plan.days.scenario.map.layout
    if not layout.can_be_drawn:
        remove_output(terminal)  # it would be another terminal's
        return ["curves", "gantt"]
    low, high = plots.map_bounds(layout, schedule)
    inches = (9, min(1.6 + 8 * (high - low).imag / (high - low).real, 6.5))
    save_figure([terminal], lambda axes: plots.plot_map(layout, schedule, axes[0]), inches=inches)
    return list(_PICTURES)


def write_plan(
    plan: FleetPlan, record: Record, sections: list[Section], spelling: Spelling, folder: Path
) -> None:
    schedule = figures.typical_day(plan, plan.chosen)
    write_output(folder / SCENARIO, _planned_scenario(plan, spelling))
    _write_tables(plan, record, schedule, folder)
    pictures = {
        name: b64encode((folder / _PICTURES[name]).read_bytes()).decode()
        for name in _draw(plan, record, schedule, folder)
    }
    source = (files("moo_dispatch.planning") / "page.html").read_text(encoding="utf-8")
    page = jinja2.Environment(autoescape=True).from_string(source)
    text = page.render(name=record["scenario"], sections=sections, pictures=pictures)
    write_output(folder / PAGE, text)

"""From a scenario's name or file, and perhaps a work list, to the scenario to simulate."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from moo_dispatch.errors import InputError
from moo_dispatch.reading.calls import with_calls
from moo_dispatch.reading.day_files import Day
from moo_dispatch.reading.days import with_day
from moo_dispatch.reading.rows import naming
from moo_dispatch.reading.scenario_files import (
    DEFAULT,
    TRUCKS_PER_CRANE,
    ScenarioFile,
    read_scenario,
)
from moo_dispatch.reading.spelling import Spelling
from moo_dispatch.reading.work_lists import with_work_list
from moo_dispatch.reading.written_times import clock_time
from moo_dispatch.terminal.model import SCENARIOS, get_scenario
from moo_dispatch.terminal.scenario import Scenario


class Reading(NamedTuple):
    scenario: Scenario
    found: str  # in words, for the user to check
    start_s: float | None = None  # the time of day at which the episode starts, if anything says


def is_file(name: str | Path | None) -> bool:
    return bool(name and name not in SCENARIOS and (Path(name).suffix or Path(name).is_file()))


def _calls_in_words(scenario: Scenario, start_s: float | None) -> str:
    calls = scenario.operations.calls
    if start_s is None or not calls:
        return ""
    spans = [
        f"{call.name!r} {clock_time(start_s + 60 * call.arrival_min)}"
        + (f" to {clock_time(start_s + 60 * call.deadline_min)}" if call.deadline_min else "")
        for call in calls[:12]
    ]
    return f" Calls, as each crane takes them: {', '.join(spans)}{', ...' * (len(calls) > 12)}."


def with_list(
    scenario: Scenario, file: ScenarioFile | None, work_list: Path, spelling: Spelling
) -> Reading:
    """`file` is the one that `scenario` was built from, if it has one."""
    day = file.day if file else Day()
    listed = with_work_list(
        scenario, work_list, spelling.over(file.work_list) if file else spelling
    )
    with naming(work_list):
        scenario, start_s = with_calls(listed.scenario, day, listed.facts)
        if file and not file.trucks:
            scenario = scenario.resized(TRUCKS_PER_CRANE * scenario.working_cranes)
        if file:
            scenario = with_day(scenario, day, start_s)
    return Reading(scenario, listed.found + _calls_in_words(scenario, start_s), start_s)


def _generated(scenario: Scenario, file: ScenarioFile) -> Reading:
    scenario, start_s = with_calls(scenario, file.day, None)
    scenario = with_day(scenario.resized(tasks=file.tasks), file.day, start_s)
    return Reading(scenario, "", start_s)


def read_inputs(
    name: str | Path | None, work_list: str | Path | None, spelling: Spelling = Spelling()
) -> Reading:
    if name and is_file(name):
        scenario, file = read_scenario(Path(name))
    else:
        scenario, file = get_scenario(str(name or DEFAULT.name)), None
    if work_list is None:
        for option in (option for option, value in vars(spelling).items() if value):
            raise InputError(f"--{option.replace('_', '-')} is for a --work-list; none is given")
        with naming(Path(name)) if name and file else nullcontext():
            return _generated(scenario, file) if file else Reading(scenario, "")
    reading = with_list(scenario, file, Path(work_list), spelling)
    title = f"{Path(work_list).name} on {scenario.name}" if name else Path(work_list).name
    trucks = None if name else TRUCKS_PER_CRANE * reading.scenario.working_cranes
    return reading._replace(scenario=replace(reading.scenario, name=title).resized(trucks))


def find_scenario(
    name: str | Path | None, work_list: str | Path | None, spelling: Spelling = Spelling()
) -> Scenario:
    return read_inputs(name, work_list, spelling).scenario

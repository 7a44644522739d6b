"""From a scenario's name or file, and perhaps a work list, to the scenario to simulate."""

from dataclasses import replace
from pathlib import Path

from moo_dispatch.errors import InputError
from moo_dispatch.reading.scenario_files import DEFAULT, TRUCKS_PER_CRANE, read_scenario
from moo_dispatch.reading.spelling import Spelling
from moo_dispatch.reading.work_lists import Reading, with_work_list
from moo_dispatch.terminal.model import SCENARIOS, get_scenario
from moo_dispatch.terminal.scenario import Scenario


def is_file(name: str | Path | None) -> bool:
    return bool(name and name not in SCENARIOS and (Path(name).suffix or Path(name).is_file()))


def base_scenario(name: str | Path | None, spelling: Spelling) -> tuple[Scenario, Spelling, bool]:
    """Also how its files are spelt, where `spelling` doesn't say; and whether it has a fleet."""
    if not (name and is_file(name)):
        return get_scenario(str(name or DEFAULT.name)), spelling, bool(name)
    scenario, file = read_scenario(Path(name))
    return scenario, spelling.over(file.work_list), file.trucks is not None


def read_inputs(
    name: str | Path | None, work_list: str | Path | None, spelling: Spelling = Spelling()
) -> Reading:
    if work_list is None:
        for option in (option for option, value in vars(spelling).items() if value):
            raise InputError(f"--{option.replace('_', '-')} is for a --work-list; none is given")
    scenario, spelling, has_fleet = base_scenario(name, spelling)
    if work_list is None:
        return Reading(scenario, "")
    scenario, found = with_work_list(scenario, Path(work_list), spelling)
    scenario = replace(
        scenario,
        name=f"{Path(work_list).name} on {scenario.name}" if name else Path(work_list).name,
    )
    trucks = None if has_fleet else TRUCKS_PER_CRANE * scenario.working_cranes
    return Reading(scenario.resized(trucks), found)


def find_scenario(
    name: str | Path | None, work_list: str | Path | None, spelling: Spelling = Spelling()
) -> Scenario:
    return read_inputs(name, work_list, spelling).scenario

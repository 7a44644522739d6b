"""From a scenario's name or file, and perhaps a work list, to the scenario to simulate."""

from dataclasses import replace
from pathlib import Path

from moo_dispatch.reading.scenario_files import DEFAULT, TRUCKS_PER_CRANE, read_scenario
from moo_dispatch.reading.work_lists import Spelling, with_work_list
from moo_dispatch.terminal.model import SCENARIOS, get_scenario
from moo_dispatch.terminal.scenario import Scenario


def is_file(name: str | Path | None) -> bool:
    return bool(name and name not in SCENARIOS and (Path(name).suffix or Path(name).is_file()))


def base_scenario(name: str | Path | None, spelling: Spelling) -> tuple[Scenario, Spelling, bool]:
    """Also how its files are spelt, where `spelling` doesn't say; and whether it has a fleet."""
    if not (name and is_file(name)):
        return get_scenario(str(name or DEFAULT.name)), spelling, bool(name)
    scenario, file = read_scenario(Path(name))
    merged = Spelling(
        (file.work_list.columns or {}) | (spelling.columns or {}),
        spelling.load_codes or file.work_list.load_codes,
        spelling.discharge_codes or file.work_list.discharge_codes,
    )
    return scenario, merged, file.trucks is not None


def find_scenario(
    name: str | Path | None, work_list: str | Path | None, spelling: Spelling = Spelling()
) -> Scenario:
    scenario, spelling, has_fleet = base_scenario(name, spelling)
    if work_list is None:
        return scenario
    scenario = with_work_list(scenario, Path(work_list), spelling)
    scenario = replace(
        scenario,
        name=f"{Path(work_list).name} on {scenario.name}" if name else Path(work_list).name,
    )
    return scenario if has_fleet else scenario.resized(TRUCKS_PER_CRANE * scenario.working_cranes)

"""The options that say which terminal and which work."""

from dataclasses import dataclass
from pathlib import Path

from cyclopts import Parameter

from moo_dispatch.cli.options import comma_list, note
from moo_dispatch.errors import InputError
lazy from moo_dispatch.reading.scenarios import read_inputs
lazy from moo_dispatch.reading.spelling import Spelling
lazy from moo_dispatch.terminal.scenario import Scenario


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Export:
    """
    Parameters
    ----------
    columns
        A file's own headings, as FIELD=HEADING pairs: crane=CHE,block=Yard,sequence=Order.
    load_codes
        Its own words for LOAD, with commas between.
    discharge_codes
        And for DISCHARGE.
    skip_codes
        Other kinds of move, such as RESTOW,GATE. Their rows are counted and left out.
    positions
        How a yard position holds its block and bay: block-bay for A1-16-3, block2bay2 for A1163.
    stowage_bays
        Vessel bays are stowage numbers: odd for 20 feet, even for 40.
    """

    columns: str | None = None
    load_codes: str | None = None
    discharge_codes: str | None = None
    skip_codes: str | None = None
    positions: str | None = None
    stowage_bays: bool = False

    @property
    def spelling(self) -> Spelling:
        pairs, loads, discharges, skips = (
            tuple(comma_list("", text, str)) if text else ()
            for text in (self.columns, self.load_codes, self.discharge_codes, self.skip_codes)
        )
        if not all("=" in pair for pair in pairs):
            raise InputError(f"--columns looks like crane=CHE,block=Yard, not {self.columns!r}")
        columns = dict(pair.split("=", 1) for pair in pairs)
        return Spelling(columns, loads, discharges, skips, self.positions, self.stowage_bays)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Where(Export):
    """
    Parameters
    ----------
    scenario
        pareto (the default), config-1 to config-6, a scenario file, or a table of places.
    work_list
        A CSV file or workbook of tasks, in place of generated ones.
    """

    scenario: str | None = None
    work_list: Path | None = None

    def find(self) -> Scenario:
        scenario, found, _ = read_inputs(self.scenario, self.work_list, self.spelling)
        if found:
            note(found)
        if scenario.terminal and scenario.terminal.laid_out:
            note(f"Layout: {scenario.layout_origin}")
        return scenario
